import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import type { Project } from "../project/project";
import { journalFile } from "../settings/journal";
import { isGenerated } from "../skills/generated";
import { MAX_SKILL_BYTES } from "../skills/read";
import { OWN_SKILL_NAME } from "../skills/skill";
import { readTextIfPresent, retryWhileBusy, sha256 } from "../system/disk";
import { toPosix } from "../system/paths";
import { copyOwnSkill, ownSkillIn, placeServer, serverFolder } from "./launcher";

export type Mode = "copy" | "link";

export interface Copy {
  mode: Mode;
  /** "edited" also covers a folder of that name that Skilldeck never wrote. */
  state: "current" | "outdated" | "edited";
}

/** What lies at `path`, where a copy of Skilldeck's own skill belongs. */
export function copyAt(project: Project, path: string): Copy | undefined {
  const { host } = project;
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const mode = stats.isSymbolicLink() ? "link" : "copy";
  if (mode === "link" && resolve(dirname(path), readlinkSync(path)) !== ownSkillIn(serverFolder(host)))
    return { mode, state: "edited" };
  const digest = digestOf(project, path);
  if (digest === digestOf(project, ownSkillIn(host.installFolder))) return { mode, state: "current" };
  return { mode, state: mode === "link" || digest === journalFile(host).read().copies[path] ? "outdated" : "edited" };
}

/** The new copy is whole before the old one goes, and a failure leaves nothing behind. */
export async function placeCopy(project: Project, path: string, mode: Mode): Promise<void> {
  const { host } = project;
  if (mode === "link") await placeServer(host);
  await journalFile(host).update(async ({ copies }) => {
    mkdirSync(dirname(path), { recursive: true });
    const staging = mkdtempSync(join(dirname(path), ".skilldeck-"));
    try {
      const staged = join(staging, OWN_SKILL_NAME);
      if (mode === "link") symlinkSync(ownSkillIn(serverFolder(host)), staged, "junction");
      else copyOwnSkill(host.installFolder, staged);
      rmSync(path, { recursive: true, force: true });
      await retryWhileBusy(() => renameSync(staged, path));
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
    copies[path] = digestOf(project, path);
  });
  project.changed(path);
}

export async function removeCopy(project: Project, path: string): Promise<void> {
  await journalFile(project.host).update(({ copies }) => {
    rmSync(path, { recursive: true, force: true });
    Reflect.deleteProperty(copies, path);
  });
  project.changed(path);
}

/** Of the text, so that a checkout with other line ends is the same skill. Generated pages are no edit. */
function digestOf(project: Project, folder: string): string {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return "";
  const isShipped = folder.endsWith(join(sep, "skill", OWN_SKILL_NAME));
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map(toPosix)
    .filter((name) => !name.endsWith(".DS_Store") && !(isShipped && /^evals(?:\/|$)/.test(name)))
    .filter((name) => ![name, name.split("/")[0]!].some((path) => isGenerated(folder, path, project.registry())))
    .filter((name) => existsSync(join(folder, name)) && statSync(join(folder, name)).isFile())
    .sort();
  return sha256(files.map((name) => `${name}\0${readTextIfPresent(join(folder, name), MAX_SKILL_BYTES)}`).join("\0"));
}

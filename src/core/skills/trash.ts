import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { hasCode, UserError } from "../system/errors";
import { type Host, stateFolder } from "../system/host";
import { isInside, realPath } from "../system/paths";
import { StoredFile } from "../system/stored";
import type { Skill, SkillRoot } from "./skill";

const schema = z.object({
  name: z.string().default(""),
  /** Where the folder was. Null if only links were removed. */
  folder: z.string().nullable().default(null),
  /** Link → its target, as it was written. */
  links: z.record(z.string(), z.string()).default(() => ({})),
  /** Its entry in a lock file, which leaves and returns with it. */
  lock: z.object({ file: z.string(), key: z.string(), entry: z.unknown() }).optional(),
});

export type Removal = z.output<typeof schema>;

/** What removing `skill` takes: the links to it, and its folder unless that lives outside every skills folder. */
export function planRemoval(skill: Skill, roots: readonly SkillRoot[]): Removal {
  if (skill.root.plugin) {
    throw new UserError(
      "read-only",
      `"${skill.name}" belongs to the plugin ${skill.root.plugin}. Turn it off instead.`,
    );
  }
  const names = [basename(skill.path), basename(skill.realPath)];
  const links = [skill.path, ...roots.flatMap(({ path }) => names.map((name) => join(path, name)))]
    .filter((path) => isLink(path) && realPath(path) === skill.realPath)
    .map((path) => join(realPath(dirname(path)), basename(path)));
  const isOurs =
    !isLink(skill.path) || roots.some(({ path, plugin }) => !plugin && isInside(realPath(path), skill.realPath));
  return {
    name: skill.name,
    folder: isOurs ? skill.realPath : null,
    links: Object.fromEntries(links.map((link) => [link, readlinkSync(link)])),
  };
}

/** Returns the folder in the trash. Its record is written first, so that a kill halfway leaves it restorable. */
export async function moveToTrash(host: Host, removal: Removal, from = removal.folder): Promise<string> {
  mkdirSync(trashFolder(host), { recursive: true });
  const entry = mkdtempSync(join(trashFolder(host), `${host.now().toISOString().replace(/[:.]/g, "-")}-`));
  await recordIn(entry).update((record) => Object.assign(record, removal));
  if (removal.folder && from) move(from, keptFolder(entry, removal.folder));
  for (const link of Object.keys(removal.links)) unlinkSync(link);
  return entry;
}

/** The latest removal of a skill called `name`. Throws if there is none, or if its place has been taken since. */
export function findInTrash(host: Host, name: string): { entry: string; removal: Removal } {
  const entries = existsSync(trashFolder(host)) ? readdirSync(trashFolder(host)).sort().reverse() : [];
  for (const entry of entries.map((folder) => join(trashFolder(host), folder))) {
    const removal = recordIn(entry).read();
    if (removal.name !== name || (removal.folder && !existsSync(keptFolder(entry, removal.folder)))) continue;
    if (removal.folder && lstatSync(removal.folder, { throwIfNoEntry: false })) {
      throw new UserError("exists", `${removal.folder} exists again. The removed copy stays in ${entry}.`);
    }
    return { entry, removal };
  }
  throw new UserError("unknown-skill", `The trash holds no skill named "${name}".`);
}

export function restoreFromTrash(entry: string, { folder, links }: Removal): void {
  if (folder) move(keptFolder(entry, folder), folder);
  for (const [link, target] of Object.entries(links)) {
    mkdirSync(dirname(link), { recursive: true });
    if (!lstatSync(link, { throwIfNoEntry: false })) symlinkSync(target, link, "junction");
  }
  rmSync(entry, { recursive: true });
}

function trashFolder(host: Host): string {
  return join(stateFolder(host), "trash");
}

function recordIn(entry: string): StoredFile<typeof schema> {
  return new StoredFile(join(entry, "removed.json"), 1, schema);
}

function keptFolder(entry: string, folder: string): string {
  return join(entry, "skill", basename(folder));
}

function isLink(path: string): boolean {
  return existsSync(path) && lstatSync(path).isSymbolicLink();
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
  } catch (error) {
    if (!hasCode(error, "EXDEV")) throw error;
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    rmSync(from, { recursive: true });
  }
}

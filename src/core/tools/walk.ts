import { type Dirent, readdirSync, readlinkSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { mayFollow, type SearchPlan } from "../skills/roots";
import type { Skill } from "../skills/skill";
import { quietly } from "../system/errors";
import { isInside, realPath } from "../system/paths";
import { compareText } from "../system/text";

/** Links can give one folder millions of paths. Its files are the same under each, so a few of them are enough. */
const MAX_VISITS_THROUGH_LINKS = 8;
const MAX_WATCHED_FOLDERS = 2000;

/** A skill, or a folder that is about to become one. */
export type SkillFolder = Pick<Skill, "name" | "realPath" | "file"> & Partial<Pick<Skill, "scope">>;

/** `path` is relative to the skill, with `/`. `real` has every link resolved. */
export type WalkedEntry =
  | { kind: "file"; path: string; real: string; stats: Stats }
  | { kind: "link"; path: string; real: string; link: string; text: string; followed: boolean }
  | { kind: "unreadable"; path: string; real: string };

/**
 * All that a skill's scripts can reach through its folder. A link is reported, and then followed if it may be. What
 * `skip` accepts is neither reported nor entered, and neither is `.git`.
 */
export function* walkSkill(
  skill: SkillFolder,
  plan: SearchPlan | undefined,
  skip: (path: string, entry: Dirent) => boolean,
): Generator<WalkedEntry> {
  const folders = [{ prefix: "", folder: skill.realPath, above: [skill.realPath] }];
  const visits = new Map<string, number>();
  for (const { prefix, folder, above } of folders) {
    const entries = quietly(() => readdirSync(folder, { withFileTypes: true }));
    if (!entries) yield { kind: "unreadable", path: prefix, real: folder };
    for (const entry of entries?.sort((left, right) => compareText(left.name, right.name)) ?? []) {
      const [path, here] = [prefix + entry.name, join(folder, entry.name)];
      if (entry.name === ".git" || skip(path, entry)) continue;
      const real = entry.isSymbolicLink() ? realPath(here) : here;
      const stats = quietly(() => statSync(real));
      if (entry.isSymbolicLink()) {
        const followed =
          skill.scope === "global" ||
          isInside(skill.realPath, real) ||
          (plan !== undefined && mayFollow(plan, here, real));
        yield { kind: "link", path, real, link: here, text: readlinkSync(here), followed };
        if (!followed) continue;
      }
      if (stats?.isFile()) yield { kind: "file", path, real, stats };
      if (!stats?.isDirectory() || above.includes(real)) continue;
      const isOwnPath = real === join(skill.realPath, path);
      if (!isOwnPath) visits.set(real, (visits.get(real) ?? 0) + 1);
      if (isOwnPath || visits.get(real)! <= MAX_VISITS_THROUGH_LINKS)
        folders.push({ prefix: `${path}/`, folder: real, above: [...above, real] });
    }
  }
}

/** The real folders whose content an approval binds, empty ones too. Watch these to learn of any change to the skill. */
export function foldersOf(skill: SkillFolder, plan: SearchPlan | undefined): string[] {
  const folders = new Set([skill.realPath]);
  const skip = (_path: string, entry: Dirent): boolean => {
    if (entry.isDirectory()) folders.add(join(entry.parentPath, entry.name));
    return entry.name === "node_modules" || folders.size > MAX_WATCHED_FOLDERS;
  };
  for (const entry of walkSkill(skill, plan, skip)) {
    if (entry.kind === "link" && entry.followed)
      folders.add(quietly(() => statSync(entry.real))?.isDirectory() ? entry.real : dirname(entry.real));
  }
  return [...folders];
}

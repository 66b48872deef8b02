import { type Dirent, readdirSync, readlinkSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { mayFollow, type SearchPlan } from "../skills/roots";
import type { Skill } from "../skills/skill";
import { isInside, realPath } from "../system/paths";
import { compareText } from "../system/text";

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
  for (const { prefix, folder, above } of folders) {
    const entries = entriesOf(folder);
    if (!entries) yield { kind: "unreadable", path: prefix, real: folder };
    for (const entry of entries ?? []) {
      const [path, here] = [prefix + entry.name, join(folder, entry.name)];
      if (entry.name === ".git" || skip(path, entry)) continue;
      const real = entry.isSymbolicLink() ? realPath(here) : here;
      const stats = statsOf(real);
      if (entry.isSymbolicLink()) {
        const followed =
          skill.scope === "global" ||
          isInside(skill.realPath, real) ||
          (plan !== undefined && mayFollow(plan, here, real));
        yield { kind: "link", path, real, link: here, text: readlinkSync(here), followed };
        if (!followed) continue;
      }
      if (stats?.isFile()) yield { kind: "file", path, real, stats };
      else if (stats?.isDirectory() && !above.includes(real))
        folders.push({ prefix: `${path}/`, folder: real, above: [...above, real] });
    }
  }
}

function entriesOf(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((left, right) => compareText(left.name, right.name));
  } catch {
    return undefined;
  }
}

/** Undefined for a link that dangles or leads to itself. */
function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

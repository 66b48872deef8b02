import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { type Zippable, zipSync } from "fflate";
import { isNeverServed } from "../skills/files";
import { isGenerated } from "../skills/generated";
import type { Skill } from "../skills/skill";
import { compareText } from "../system/text";
import { filesIn, type FoundFile } from "./files";

const CLUTTER = /^(?:__pycache__|node_modules|\.DS_Store)$|\.pyc$/;
/** An atomic write first makes `<file>.<number>`, which stays behind if the process is killed. */
const UNFINISHED_WRITE = /^SKILL\.md(?:\.\d+)+$/i;
// Zip keeps local time, so a date without a zone gives the same bytes everywhere.
const FIXED_TIME = "2000-01-01T00:00:00";
const UNIX = 3;

export interface Contents {
  files: FoundFile[];
  /** What skill-creator would have packed, and we do not. */
  leftOut: { path: string; reason: string }[];
}

/** What a skill ships: neither its tests, nor clutter, nor anything that is private or lies elsewhere. */
export function contentsOf(skill: Skill, registry: string): Contents {
  const leftOut = existsSync(join(skill.realPath, ".git")) ? [{ path: ".git", reason: "repository data" }] : [];
  const files = filesIn(skill.realPath, (path, entry) => {
    // SKILL.md is added below, since a skill is nothing without it even where it is a link.
    if (path === basename(skill.file) || path === "evals" || CLUTTER.test(entry.name)) return true;
    const reason = [
      isGenerated(skill.realPath, path, registry) && "made by Skilldeck",
      entry.isSymbolicLink() && "a link",
      isNeverServed(path) && "may hold secrets",
      UNFINISHED_WRITE.test(path) && "left by an interrupted write",
      path === `${basename(skill.path)}.skill` && "an earlier package",
    ].find(Boolean);
    if (reason) leftOut.push({ path, reason });
    return Boolean(reason);
  });
  files.push({ path: basename(skill.file), real: skill.file, stats: statSync(skill.file) });
  return { files: files.sort((left, right) => compareText(left.path, right.path)), leftOut };
}

/** The same files always give the same bytes. */
export function zipFiles(folderName: string, files: readonly FoundFile[]): Buffer {
  const entries: Zippable = {};
  for (const { path, real, stats } of files) {
    const mode = stats.mode & 0o111 ? 0o100755 : 0o100644;
    entries[`${folderName}/${path}`] = [readFileSync(real), { os: UNIX, attrs: mode * 0x10000, mtime: FIXED_TIME }];
  }
  return Buffer.from(zipSync(entries));
}

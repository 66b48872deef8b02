/** Compares the copies of one skill. Line ends and a byte order mark make no difference, since checkouts change them. */
import { basename, join } from "node:path";
import { readBytes } from "../system/disk";
import { compareText, decodeText } from "../system/text";
import { bundledFiles } from "./files";
import type { SkillFile } from "./skill";

const MAX_COMPARED_BYTES = 64 * 1024 * 1024;

export function instructionsDiffer(first: SkillFile, second: SkillFile): boolean {
  return !haveSameContent(first.file, second.file);
}

/** The files that differ or that only one of the two has, relative to the skill's folder and with SKILL.md first. */
export function differingFiles(first: SkillFile, second: SkillFile): string[] {
  const paths = [first, second].flatMap((skill) => bundledFiles(skill).map(({ path }) => path));
  const inBoth = (path: string): boolean => paths.indexOf(path) !== paths.lastIndexOf(path);
  const others = [...new Set(paths)].filter(
    (path) => !inBoth(path) || !haveSameContent(join(first.realPath, path), join(second.realPath, path)),
  );
  return [...(instructionsDiffer(first, second) ? [basename(first.file)] : []), ...others.sort(compareText)];
}

/** A file that cannot be read counts as different. */
function haveSameContent(firstFile: string, secondFile: string): boolean {
  try {
    const [first, second] = [readBytes(firstFile, MAX_COMPARED_BYTES), readBytes(secondFile, MAX_COMPARED_BYTES)];
    return first.equals(second) || (!first.includes(0) && decodeText(first) === decodeText(second));
  } catch {
    return false;
  }
}

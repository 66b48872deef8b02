import type { Dirent, Stats } from "node:fs";
import { UserError } from "../system/errors";
import { compareText, formatNumber } from "../system/text";
import { walkSkill } from "../tools/walk";

export const MAX_FOLDER_BYTES = 200 * 1024 * 1024;
const MAX_FILES = 10_000;

export interface FoundFile {
  /** Relative to the folder, with `/`. */
  path: string;
  real: string;
  stats: Stats;
}

/** A folder's regular files, by path. Links, `.git` and whatever `skip` accepts are left out. */
export function filesIn(folder: string, skip: (path: string, entry: Dirent) => boolean = () => false): FoundFile[] {
  const files: FoundFile[] = [];
  let bytes = 0;
  const root = { name: "", realPath: folder, file: "" };
  for (const found of walkSkill(root, undefined, (path, entry) => skip(path, entry) || entry.isSymbolicLink())) {
    if (found.kind === "unreadable") throw new UserError("unreadable", `${found.real} cannot be read.`, 2);
    if (found.kind !== "file") continue;
    bytes += found.stats.size;
    if (files.push(found) > MAX_FILES || bytes > MAX_FOLDER_BYTES) {
      const limits = `${formatNumber(MAX_FILES)} files or ${MAX_FOLDER_BYTES / 1024 / 1024} MB`;
      throw new UserError("too-large", `${folder} holds over ${limits}.`, 2);
    }
  }
  return files.sort((left, right) => compareText(left.path, right.path));
}

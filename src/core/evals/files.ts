import { type Dirent, type Stats } from "node:fs";
import type { Project } from "../project/project";
import { editUserFile } from "../project/user-files";
import { rewriteText } from "../settings/file";
import { UserError } from "../system/errors";
import { compareText, decodeText, formatNumber } from "../system/text";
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

/**
 * Edits a file that a person owns, as text with `\n`, and keeps its encoding and line ends. One that is missing
 * starts as `initial`.
 */
export async function editText(
  project: Project,
  file: string,
  initial: string,
  change: (text: string) => string,
): Promise<void> {
  const edit = (before: Buffer = Buffer.from(initial)): Promise<Buffer> =>
    rewriteText(file, before, (_, newline) => change(decodeText(before)).replaceAll("\n", newline));
  await editUserFile(project, file, edit, { fsync: false });
}

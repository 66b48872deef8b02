import { sha256 } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { checkSize, type Content, holdsSecrets, isClutter } from "./content";
import { childOf, readAll, type Tree, type TreeFile } from "./tree";

const LFS_POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:.*\r?\n)*?oid sha256:([\da-f]{64})\r?\nsize (\d+)/;
const MAX_POINTER_BYTES = 1024;

export interface FolderContent {
  /** What is installed. */
  content: Content;
  /** The folder as other tools hash it: with its `.env` files, and with git-lfs pointers in place of large files. */
  stored: Content;
  /** What was left out, and why. */
  warnings: string[];
}

/** Reads one folder or file of a source. A link is replaced by what it leads to, or left out if that is not in the source. */
export async function readFolder(tree: Tree, top: string): Promise<FolderContent> {
  const files = new Map<string, TreeFile>();
  const secrets = new Set<string>();
  const warnings: string[] = [];
  let [entries, total] = [0, 0];

  function visit(real: string, path: string, above: string[]): void {
    const found = tree.resolve(real);
    if ("fault" in found) return void warnings.push(`${path} was left out: it is a link that ${found.fault}.`);
    const { entry } = found;
    checkSize(++entries, (total += entry.kind === "file" ? entry.size : 0));
    if (entry.kind === "submodule")
      throw new UserError("git-failed", `Its submodule ${path} was not fetched: ${entry.reason}`);
    if (entry.kind === "file") {
      files.set(path, entry);
      if (holdsSecrets(path) || holdsSecrets(found.path)) secrets.add(path);
    } else if (above.some((folder) => folder === found.path || folder.startsWith(childOf(found.path, "")))) {
      warnings.push(`${path} was left out: it is a link that leads in a circle.`);
    } else {
      for (const name of tree.namesIn(found.path))
        if (!isClutter(name)) visit(childOf(found.path, name), childOf(path, name), [...above, found.path]);
    }
  }
  visit(top, "", []);

  const bytes = await readAll([...files.values()]);
  const [content, stored]: [Content, Content] = [new Map(), new Map()];
  for (const [path, file] of files) {
    const asStored = { bytes: bytes.get(file)!, executable: file.executable };
    stored.set(path, asStored);
    if (secrets.has(path)) {
      warnings.push(`${path} was left out: such a file holds somebody's keys.`);
      continue;
    }
    content.set(path, asStored);
    const pointer = file.size <= MAX_POINTER_BYTES && LFS_POINTER.exec(String(asStored.bytes));
    if (!pointer) continue;
    checkSize(entries, (total += Number(pointer[2])));
    try {
      const large = await file.fetchLarge?.(asStored.bytes);
      if (!large || sha256(large) !== pointer[1]) throw new Error("git-lfs did not give the file.");
      content.set(path, { ...asStored, bytes: large });
    } catch (error) {
      const cause = /is not a git command/.test(messageOf(error)) ? "git-lfs is not installed." : messageOf(error);
      warnings.push(`${path} is only a pointer to a file in git-lfs: ${cause}`);
    }
  }
  return { content, stored, warnings };
}

import { posix } from "node:path";
import { compareText } from "../system/text";

const MAX_LINK_HOPS = 40;

/** Gives the bytes of several files at once, in the order of their ids. */
export type ReadFiles = (ids: string[]) => Promise<Buffer[]>;

export interface TreeFile {
  kind: "file";
  size: number;
  executable: boolean;
  /** What `read` knows the file by. */
  id: string;
  read: ReadFiles;
  /** Fetches the real file, given the pointer that git-lfs stores in its place. */
  fetchLarge?(pointer: Buffer): Promise<Buffer>;
}

export type TreeEntry =
  | TreeFile
  | { kind: "link"; target: string }
  /** `id` is git's id of the folder. */
  | { kind: "folder"; id?: string }
  /** A submodule that was not fetched. */
  | { kind: "submodule"; reason: string };

export type Resolved = { path: string; entry: Exclude<TreeEntry, { kind: "link" }> } | { fault: string };

/**
 * The files of a source, by their paths with `/`; the top is "". A source is never checked out, so what is installed
 * does not depend on the user's git settings or file system, and a link can only ever lead to another entry.
 */
export class Tree {
  private readonly entries = new Map<string, TreeEntry>([["", { kind: "folder" }]]);
  private readonly names = new Map<string, string[]>();

  /** Passes over a path that would not be safe to write on some system. */
  add(path: string, entry: TreeEntry): void {
    if (!path.split("/").every(isPlainName)) return;
    if (!this.entries.has(path)) {
      const parent = parentOf(path);
      if (!this.entries.has(parent)) this.add(parent, { kind: "folder" });
      if (!this.names.has(parent)) this.names.set(parent, []);
      this.names.get(parent)!.push(posix.basename(path));
    }
    this.entries.set(path, entry);
  }

  addBytes(path: string, bytes: Buffer, executable = false): void {
    this.add(path, {
      kind: "file",
      size: bytes.length,
      executable,
      id: path,
      read: async (ids) => ids.map(() => bytes),
    });
  }

  namesIn(folder: string): string[] {
    return (this.names.get(folder) ?? []).toSorted(compareText);
  }

  /** Follows every link on the way. A fault completes the sentence "It is a link that…". */
  resolve(path: string): Resolved {
    const pending = path.split("/").reverse();
    let [current, hops] = ["", 0];
    while (pending.length > 0) {
      const name = pending.pop()!;
      if (name === "" || name === ".") continue;
      if (name === ".." && current === "") return { fault: "leads outside the source" };
      const next = name === ".." ? parentOf(current) : childOf(current, name);
      const entry = this.entries.get(next);
      if (!entry) return { fault: "leads nowhere" };
      if (entry.kind !== "link") current = next;
      else if (/^(?:[\\/]|\w:)/.test(entry.target)) return { fault: "leads outside the source" };
      else if (++hops > MAX_LINK_HOPS) return { fault: "leads in a circle" };
      else pending.push(...entry.target.split(/[\\/]/).reverse());
    }
    return { path: current, entry: this.entries.get(current) as Exclude<TreeEntry, { kind: "link" }> };
  }

  fileAt(path: string): TreeFile | undefined {
    const found = this.resolve(path);
    return "entry" in found && found.entry.kind === "file" ? found.entry : undefined;
  }

  /** The real path of a folder. */
  folderAt(path: string): string | undefined {
    const found = this.resolve(path);
    return "entry" in found && found.entry.kind === "folder" ? found.path : undefined;
  }
}

/** Reads with one request for each repository that the files come from. */
export async function readAll(files: TreeFile[]): Promise<Map<TreeFile, Buffer>> {
  const groups = new Map<ReadFiles, TreeFile[]>();
  for (const file of new Set(files)) {
    if (!groups.has(file.read)) groups.set(file.read, []);
    groups.get(file.read)!.push(file);
  }
  const result = new Map<TreeFile, Buffer>();
  for (const [read, group] of groups)
    (await read(group.map(({ id }) => id))).forEach((bytes, position) => result.set(group[position]!, bytes));
  return result;
}

export function childOf(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** Whether `path` is `folder` or lies under it. */
export function isWithin(folder: string, path: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** Windows and macOS take several other spellings for `.git`. */
function isPlainName(name: string): boolean {
  return !/^[. ]*$|[\\\0]|^(?:\.git|git~1)[. ]*(?::|$)/i.test(name.replace(/\p{Cf}/gu, ""));
}

import { existsSync, type FSWatcher, watch } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { isMissing } from "./errors";
import { realPath } from "./paths";

/** macOS collects changes for 50 ms before it reports them. */
const MACOS_DELAY_MS = 60;

/** A folder whose changes are wanted. */
interface Watched {
  /** Undefined where the recursive watch of a tree covers the folder. */
  handle: FSWatcher | undefined;
  /** The names of the entries that matter, or undefined if all do. */
  only: Set<string> | undefined;
}

/**
 * Reports changes in folders. A scan asks for each folder just before it reads it, so no change is missed, and links
 * are covered by their real paths. On Linux each folder has its own watch. On Windows and macOS, the folders in one
 * `tree` share a recursive watch: Windows cannot rename a folder while one inside it is watched, and macOS fails past
 * 4,096 watches.
 */
export class Watcher {
  /** False once the system has refused a watch. From then on, silence does not mean that nothing changed. */
  reliable = true;
  private readonly folders = new Map<string, Watched>();
  private readonly trees = new Map<string, FSWatcher>();

  /** `changed` gets the path of the entry that was written, made, renamed or removed. */
  constructor(
    private readonly changed: (path: string) => void,
    private readonly platform = process.platform,
  ) {}

  /** Announces that many folders under `root` are about to be asked for. By itself it makes no change count. */
  tree(root: string): void {
    // Elsewhere Node imitates a recursive watch, with one watch for every file.
    if (this.platform !== "win32" && this.platform !== "darwin") return;
    const real = realPath(root);
    if (this.isInTree(real)) return;
    const handle = this.open(real, true, (kind, path) => {
      if (path === real || (kind === "rename" && this.folders.has(path))) this.report("rename", path);
      else if (this.matters(path)) this.report(kind, path);
    });
    if (handle) this.trees.set(real, handle);
  }

  /** Reports changes to the entries of `folder`. */
  folder(folder: string): void {
    const watched = this.folders.get(folder);
    if (watched) watched.only = undefined;
    else this.add(folder, undefined);
  }

  /** Reports when `path` changes or appears, however many of its parents are still missing. */
  entry(path: string): void {
    const parent = dirname(path);
    if (parent === path) return;
    if (!existsSync(parent)) return this.entry(parent);
    if (!this.folders.has(parent)) this.add(parent, new Set());
    this.folders.get(parent)?.only?.add(basename(path));
  }

  /** Resolves once the changes that were made before this call have been reported. */
  async caughtUp(): Promise<void> {
    if (this.platform === "darwin") await setTimeout(MACOS_DELAY_MS);
    // Two turns of the event loop always hold one poll, which delivers the file events that are already queued.
    await setImmediate();
    await setImmediate();
  }

  close(): void {
    for (const { handle } of this.folders.values()) handle?.close();
    for (const handle of this.trees.values()) handle.close();
    this.folders.clear();
    this.trees.clear();
  }

  private add(folder: string, only: Set<string> | undefined): void {
    // A recursive watch does not follow links.
    if (this.isInTree(folder) && realPath(folder) === folder) {
      this.folders.set(folder, { handle: undefined, only });
      return;
    }
    const handle = this.open(folder, false, (kind, path) => {
      // On Linux, when the watched folder itself moves or goes, the event carries its own name.
      if (path === folder || (kind === "rename" && basename(path) === basename(folder))) this.report("rename", folder);
      else if (this.matters(path)) this.report(kind, path);
    });
    if (handle) this.folders.set(folder, { handle, only });
  }

  /** `listener` gets `folder` as the path if the folder is gone, or if the system cannot say what has changed. */
  private open(
    folder: string,
    recursive: boolean,
    listener: (kind: string, path: string) => void,
  ): FSWatcher | undefined {
    try {
      // Windows reports a deleted folder by its full path, again and again until the watch is closed.
      return watch(folder, { persistent: false, recursive }, (kind, name) =>
        listener(kind, !name || name.startsWith("\\\\?\\") ? folder : join(folder, name)),
      ).on("error", () => listener("rename", folder));
    } catch (error) {
      if (!isMissing(error)) this.reliable = false;
      return undefined;
    }
  }

  private isInTree(folder: string): boolean {
    for (const root of this.trees.keys()) if (isAtOrUnder(root, folder)) return true;
    return false;
  }

  private matters(path: string): boolean {
    const watched = this.folders.get(dirname(path));
    return watched !== undefined && (watched.only?.has(basename(path)) ?? true);
  }

  private report(kind: string, path: string): void {
    if (kind === "rename") this.release(path);
    this.changed(path);
  }

  /** A watch follows its folder to wherever it is moved, so one whose path was renamed must be made anew. */
  private release(path: string): void {
    for (const [root, handle] of this.trees) {
      if (!isAtOrUnder(path, root)) continue;
      handle.close();
      this.trees.delete(root);
      this.releaseFolders(root);
    }
    if (this.folders.has(path)) this.releaseFolders(path);
  }

  private releaseFolders(path: string): void {
    for (const [folder, { handle }] of this.folders) {
      if (!isAtOrUnder(path, folder)) continue;
      handle?.close();
      this.folders.delete(folder);
    }
  }
}

function isAtOrUnder(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

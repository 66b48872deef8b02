import { existsSync, type FSWatcher, watch } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { isMissing } from "./errors";

/**
 * Watches single folders, and no files. A scan asks for each folder just before it reads it, so no change is missed,
 * links are covered by their real paths, and a library costs one watch per skill instead of one per file.
 */
export class Watcher {
  /** False once the system has refused a watch. From then on, silence does not mean that nothing changed. */
  reliable = true;
  private readonly folders = new Map<string, { handle: FSWatcher; only: Set<string> | undefined }>();

  /** `changed` gets the path of the entry that was written, made, renamed or removed. */
  constructor(private readonly changed: (path: string) => void) {}

  /** Reports changes to the entries of `folder`. */
  folder(folder: string): void {
    const watched = this.folders.get(folder);
    if (watched) watched.only = undefined;
    else this.open(folder, undefined);
  }

  /** Reports when `path` changes or appears, however many of its parents are still missing. */
  entry(path: string): void {
    const parent = dirname(path);
    if (parent === path) return;
    if (!existsSync(parent)) return this.entry(parent);
    if (!this.folders.has(parent)) this.open(parent, new Set());
    this.folders.get(parent)?.only?.add(basename(path));
  }

  close(): void {
    for (const { handle } of this.folders.values()) handle.close();
    this.folders.clear();
  }

  private open(folder: string, only: Set<string> | undefined): void {
    try {
      const handle = watch(folder, { persistent: false }, (kind, name) => this.report(folder, kind, name));
      handle.on("error", () => this.report(folder, "rename", null));
      this.folders.set(folder, { handle, only });
    } catch (error) {
      if (!isMissing(error)) this.reliable = false;
    }
  }

  private report(folder: string, kind: string, name: string | null): void {
    // When the watched folder itself moves or goes, the event carries its own name.
    const itself = name === null || (kind === "rename" && name === basename(folder));
    if (!itself && this.folders.get(folder)?.only?.has(name) === false) return;
    const path = itself ? folder : join(folder, name);
    if (kind === "rename") this.release(path);
    this.changed(path);
  }

  /** A watch follows its folder to wherever it is moved, so one whose path was renamed must be made anew. */
  private release(path: string): void {
    if (!this.folders.has(path)) return;
    for (const [folder, { handle }] of this.folders) {
      if (folder !== path && !folder.startsWith(path + sep)) continue;
      handle.close();
      this.folders.delete(folder);
    }
  }
}

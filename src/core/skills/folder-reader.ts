import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { hasCode, messageOf } from "../system/errors";
import { compareText } from "../system/text";
import type { Watcher } from "../system/watcher";

export interface FolderContents {
  /** `file` is its path, and `target` is set where the file is a link. */
  skillFile?: { name: string; file: string; stamp: string; target?: string };
  /** Folders first, then links. Empty for a skill's folder, whose entries are its own files. */
  children: { name: string; isLink: boolean }[];
  error?: string;
}

const NO_CHILDREN: FolderContents["children"] = [];

/** Reads folders for the walk. With a watcher it remembers each one until something in it changes. */
export class FolderReader {
  private readonly known = new Map<string, FolderContents>();
  /** By the number of the device that holds a file system. */
  private readonly ignoresCase = new Map<number, boolean>();

  constructor(private readonly watcher: Watcher | undefined) {}

  /** `folder` is a real path. `listAlways` gives the children of a folder that has a SKILL.md, too. */
  read(folder: string, listAlways: boolean): FolderContents {
    const known = listAlways ? undefined : this.known.get(folder);
    if (known) return known;
    this.watcher?.folder(folder);
    const contents = this.inspect(folder, listAlways);
    // A linked file changes in another folder, so it is looked at every time.
    if (this.watcher?.reliable && !listAlways && !contents.skillFile?.target) this.known.set(folder, contents);
    return contents;
  }

  /** Where a link leads, or undefined if nothing is there. */
  resolve(link: string): string | undefined {
    try {
      const target = realpathSync.native(link);
      this.watcher?.entry(target);
      return target;
    } catch {
      this.watchMissingTarget(link);
      return undefined;
    }
  }

  /** Forgets what was known about `path`, the folder that holds it and everything under it. */
  forget(path: string): void {
    this.known.delete(dirname(path));
    if (this.known.get(path)?.skillFile) this.known.delete(path);
    else if (!/\.md$/i.test(path)) {
      for (const folder of this.known.keys())
        if (folder === path || folder.startsWith(path + sep)) this.known.delete(folder);
    }
  }

  forgetAll(): void {
    this.known.clear();
  }

  private watchMissingTarget(link: string): void {
    if (this.watcher && lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) {
      this.watcher.entry(resolve(dirname(link), readlinkSync(link)));
    }
  }

  private inspect(folder: string, listAlways: boolean): FolderContents {
    try {
      // One system call settles the usual case, which is most of the cost of a command on a large library.
      const stats = listAlways ? undefined : lstatIn(folder, "SKILL.md");
      const usual = stats && this.skillFile(folder, this.spellingIn(folder, stats), stats);
      if (usual) return { skillFile: usual, children: NO_CHILDREN };
      const entries = readdirSync(folder, { withFileTypes: true });
      const spelled = entries.find(({ name }) => isSkillFileName(name));
      const skillFile = spelled && this.skillFile(folder, spelled.name, lstatIn(folder, spelled.name));
      const children = entries
        .filter((entry) => entry.isDirectory() || entry.isSymbolicLink())
        .map((entry) => ({ name: entry.name, isLink: entry.isSymbolicLink() }))
        .sort((left, right) => Number(left.isLink) - Number(right.isLink) || compareText(left.name, right.name));
      return { skillFile, children };
    } catch (error) {
      return { children: NO_CHILDREN, error: hasCode(error, "ENOTDIR") ? undefined : messageOf(error) };
    }
  }

  /** The name on disk of the file that answered to "SKILL.md". Where case is ignored, only a listing tells it. */
  private spellingIn(folder: string, { dev, ino }: Stats): string {
    if (!this.ignoresCase.has(dev)) this.ignoresCase.set(dev, lstatIn(folder, "skill.MD")?.ino === ino);
    return (this.ignoresCase.get(dev) && readdirSync(folder).find(isSkillFileName)) || "SKILL.md";
  }

  private skillFile(folder: string, name: string, stats: Stats | undefined): FolderContents["skillFile"] {
    const file = folder + sep + name;
    if (!stats || stats.isDirectory()) return undefined;
    if (!stats.isSymbolicLink()) return { name, file, stamp: stampOf(stats) };
    const target = this.resolve(file);
    return { name, file, stamp: target ? stampOf(statSync(target)) : "dangling", target: target ?? file };
  }
}

function lstatIn(folder: string, name: string): Stats | undefined {
  return lstatSync(folder + sep + name, { throwIfNoEntry: false });
}

function isSkillFileName(name: string): boolean {
  return name.length === "skill.md".length && name.toLowerCase() === "skill.md";
}

/** ctime catches an edit that kept the size and put the modification time back. One sum is quicker to print. */
export function stampOf({ size, mtimeMs, ctimeMs }: Stats): string {
  return `${size}:${Math.round((mtimeMs + ctimeMs) * 1000)}`;
}

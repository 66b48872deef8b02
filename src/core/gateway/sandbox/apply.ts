import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  cpSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  renameSync,
  rmdirSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { entriesOf } from "../../system/disk";
import { hasCode, messageOf } from "../../system/errors";
import { isInside, realPath } from "../../system/paths";
import { stampOf } from "../../tools/content";
import { isInsideAny } from "./confinement";
import { hasGuardedName } from "./guarded";
import type { Stage } from "./staging";

const MAX_PREVIEWED_ENTRIES = 500;
const MAX_PREVIEWED_BYTES = 1024 * 1024;

/** A change that the script made, and that did not reach the real folder. */
export interface Withheld {
  path: string;
  /** "conflict" means that someone else changed the file while the script ran. */
  why: "guarded" | "conflict" | { error: string };
  /** Where the script's version is. A deletion has none. */
  keptAt?: string;
}

type Obstacle = Withheld["why"] | undefined;

/** Moves a stage's changes to the real folder. It follows no link there, and leaves what others did meanwhile alone. */
export class StageApplier {
  /** Whatever has changed in the real folder since then, and is not in `previewed`, is someone else's. */
  private readonly startedMs = Date.now() + 1;
  private readonly guarded: string[];
  private readonly withheld: Withheld[] = [];
  /** What `preview` has put in the real folder. A file has the stamps of the script's version and of the copy. */
  private readonly previewed = new Map<string, { source?: string; copy?: string }>();

  /** Make it just before the script starts. `keepIn` is the folder that takes what is withheld. */
  constructor(
    readonly stage: Stage,
    guarded: readonly string[],
    private readonly keepIn: string,
  ) {
    this.guarded = guarded.filter((path) => isInside(stage.folder, path));
  }

  /** While the script runs, copies its small new files, such as a log, so that the user can follow them. */
  preview(): void {
    const { folder, written } = this.stage;
    const paths = this.stage.changed();
    for (const [index, path] of paths.entries()) {
      if (index === MAX_PREVIEWED_ENTRIES) return;
      try {
        const [source, target] = [join(written, path), join(folder, path)];
        const [ours, theirs] = [lstatSync(source), statsOf(target)];
        if (this.isGuarded(path) || this.leadsToGuarded(path) || hasLinkAbove(target)) continue;
        if (ours.isDirectory() && (theirs?.isDirectory() ?? true)) {
          if (mkdirSync(target, { recursive: true, mode: ours.mode | 0o700 })) this.previewed.set(path, {});
          for (const { name } of entriesOf(source).slice(0, MAX_PREVIEWED_ENTRIES)) paths.push(join(path, name));
        } else if (
          ours.isFile() &&
          (!theirs || this.isPreview(path, theirs)) &&
          this.previewed.get(path)?.source !== stampOf(ours)
        ) {
          if (copyLiveFile(source, target))
            this.previewed.set(path, { source: stampOf(ours), copy: stampOf(lstatSync(target)) });
        }
      } catch {
        // The script has just changed it. `apply` deals with what is there at the end.
      }
    }
  }

  /** To call once, when the script has ended. */
  async apply(): Promise<Withheld[]> {
    const { folder, written } = this.stage;
    const deleted = await this.stage.deleted();
    const dropped = [...this.previewed.keys()].filter((path) => {
      const stats = hasLinkAbove(join(written, path)) ? undefined : statsOf(join(written, path));
      return !stats?.isFile() && !stats?.isDirectory();
    });
    for (const path of new Set([...deleted, ...dropped])) {
      const why = this.attempt(path, () => this.remove(path));
      if (why) this.withheld.push({ path: join(folder, path), why });
    }
    for (const name of this.stage.changed()) this.writeOrKeep(name);
    return this.withheld;
  }

  private writeOrKeep(path: string): void {
    const why = this.attempt(path, () => this.write(path));
    if (!why) return;
    const keptAt = join(this.keepIn, `${this.withheld.length + 1}.withheld`);
    move(join(this.stage.written, path), keptAt);
    this.withheld.push({ path: join(this.stage.folder, path), why, keptAt });
  }

  private write(path: string): Obstacle {
    const [source, target] = [join(this.stage.written, path), join(this.stage.folder, path)];
    const [ours, theirs] = [lstatSync(source), statsOf(target)];
    // The rest are sockets, pipes and the overlay's marks for deleted files.
    if (!ours.isDirectory() && !ours.isFile() && !ours.isSymbolicLink()) return undefined;
    if (this.isGuarded(path) || (!ours.isDirectory() && this.leadsToGuarded(path))) return "guarded";
    const obstacle = theirs && theirs.isDirectory() !== ours.isDirectory() ? this.remove(path) : undefined;
    if (obstacle) return obstacle;
    if (ours.isDirectory()) {
      mkdirSync(target, { recursive: true, mode: ours.mode | 0o700 });
      for (const name of readdirSync(source)) this.writeOrKeep(join(path, name));
    } else {
      if (theirs && !theirs.isDirectory() && this.isAnothers(path, theirs)) return "conflict";
      move(source, target);
    }
    return undefined;
  }

  private remove(path: string): Obstacle {
    const target = join(this.stage.folder, path);
    const stats = statsOf(target);
    if (!stats) return undefined;
    if (this.isGuarded(path) || (!stats.isDirectory() && this.leadsToGuarded(path))) return "guarded";
    if (this.isAnothers(path, stats)) return "conflict";
    const obstacle = stats.isDirectory()
      ? readdirSync(target)
          .map((name) => this.remove(join(path, name)))
          .find(Boolean)
      : undefined;
    if (!obstacle) (stats.isDirectory() ? rmdirSync : unlinkSync)(target);
    return obstacle;
  }

  private attempt(path: string, change: () => Obstacle): Obstacle {
    try {
      return hasLinkAbove(join(this.stage.folder, path)) ? "conflict" : change();
    } catch (error) {
      return { error: messageOf(error) };
    }
  }

  private isAnothers(path: string, stats: Stats): boolean {
    return (stats.isDirectory() ? stats.birthtimeMs : stats.ctimeMs) > this.startedMs && !this.isPreview(path, stats);
  }

  private isPreview(path: string, stats: Stats): boolean {
    return stats.isDirectory() ? this.previewed.has(path) : this.previewed.get(path)?.copy === stampOf(stats);
  }

  private isGuarded(path: string): boolean {
    return hasGuardedName(path) || isInsideAny(this.guarded, join(this.stage.folder, path));
  }

  private leadsToGuarded(path: string): boolean {
    return this.guarded.some((guarded) => isInside(join(this.stage.folder, path), guarded));
  }
}

/** The script could put a link in the file's way at any moment, so this checks which file it has really opened. */
function copyLiveFile(source: string, target: string): boolean {
  const descriptor = openSync(source, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.size > MAX_PREVIEWED_BYTES || readlinkSync(`/proc/self/fd/${descriptor}`) !== source)
      return false;
    const bytes = Buffer.alloc(stats.size);
    const flag = constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | constants.O_NOFOLLOW;
    const copy = openSync(target, flag, stats.mode & 0o777);
    try {
      writeFileSync(copy, bytes.subarray(0, readSync(descriptor, bytes)));
    } finally {
      closeSync(copy);
    }
    return true;
  } finally {
    closeSync(descriptor);
  }
}

/** Replaces `target` in one step, also on another disk. */
function move(source: string, target: string): void {
  mkdirSync(dirname(target), { recursive: true });
  try {
    renameSync(source, target);
  } catch (error) {
    if (!hasCode(error, "EXDEV")) throw error;
    const beside = join(dirname(target), `.${randomUUID()}.tmp`);
    cpSync(source, beside, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    renameSync(beside, target);
  }
}

function hasLinkAbove(path: string): boolean {
  return realPath(dirname(path)) !== dirname(path);
}

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, "ENOTDIR")) return undefined;
    throw error;
  }
}

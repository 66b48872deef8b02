/**
 * A mount cannot protect a file that does not exist yet, and after a run nobody can tell whether the script or the user
 * made a new one. So on Linux a script writes to a stage, a folder of the run's own, and its changes are applied to the
 * real folder. Everything in a stage is the script's, so Skilldeck never has to undo anything in a project.
 */
import { constants, cpSync, existsSync, lstatSync, mkdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { entriesOf } from "../../system/disk";
import { stampOf } from "../../tools/content";
import { capture } from "../programs";
import { bubblewrapArguments, type Mount } from "./bubblewrap";

const MAX_COPIED_BYTES = 32 * 1024 * 1024;
const FOLDERS_PER_LISTING = 500;

export interface Stage {
  /** The real folder. */
  folder: string;
  /** Where the script's writes go, under the same relative paths. */
  written: string;
  mounts: Mount[];
  /** The names at the top of `written` that hold changes. */
  changed(): string[];
  /** After the run, the relative paths that the script has deleted. */
  deleted(): Promise<string[]>;
}

const takesOverlay = new Map<string, Promise<boolean>>();

/** `scratch` is an empty folder for the stage's own files. */
export async function stageFolder(bwrap: string, folder: string, scratch: string): Promise<Stage> {
  const key = [bwrap, folder, dirname(dirname(scratch))].join("\n");
  if (!takesOverlay.has(key)) takesOverlay.set(key, tryOverlay(bwrap, folder, join(scratch, "trial")));
  return (await takesOverlay.get(key)) ? overlayStage(bwrap, folder, scratch) : copiedStage(folder, scratch);
}

/** For a granted file, or a granted path that does not exist yet. `written` stands in for its parent folder. */
export function stagePath(path: string, written: string): Stage {
  const name = basename(path);
  mkdirSync(written, { recursive: true });
  const { changed, deleted } = copyInto(written, dirname(path), existsSync(path) ? [name] : []);
  return {
    folder: dirname(path),
    written,
    mounts: [],
    changed: () => changed().filter((other) => other === name),
    deleted,
  };
}

/** An overlay needs bubblewrap 0.11, Linux 5.11, a file system that supports it, and a folder that is the user's own. */
async function tryOverlay(bwrap: string, folder: string, scratch: string): Promise<boolean> {
  const { uid, gid } = statSync(folder);
  if (uid !== process.getuid?.() || gid !== process.getgid?.()) return false;
  return (await listThrough(bwrap, overlayStage(bwrap, folder, scratch).mounts, [folder])) !== undefined;
}

/** The script sees the real folder with its own changes on top, at every depth. */
function overlayStage(bwrap: string, folder: string, scratch: string): Stage {
  const written = join(scratch, "written");
  mkdirSync(written, { recursive: true });
  const mountsWith = (work: string): Mount[] => {
    mkdirSync(join(scratch, work), { recursive: true });
    return [[folder, ["--overlay-src", folder, "--overlay", written, join(scratch, work)]]];
  };
  return {
    folder,
    written,
    mounts: mountsWith("work"),
    changed: () => entriesOf(written).map(({ name }) => name),
    // The kernel marks a folder that was deleted and made anew with an extended attribute, which Node cannot read.
    // So what was deleted is found by comparing each changed folder with the overlay's own listing of it.
    async deleted() {
      const changed = entriesOf(written).length > 0 ? [""] : [];
      for (const path of changed) {
        for (const entry of entriesOf(join(written, path))) {
          const child = join(path, entry.name);
          if (entry.isDirectory() && lstatSync(join(folder, child), { throwIfNoEntry: false })?.isDirectory())
            changed.push(child);
        }
      }
      const deleted: string[] = [];
      for (let start = 0; start < changed.length; start += FOLDERS_PER_LISTING) {
        const some = changed.slice(start, start + FOLDERS_PER_LISTING);
        const real = some.flatMap((path) => entriesOf(join(folder, path)).map(({ name }) => join(path, name)));
        const seen = await listThrough(
          bwrap,
          mountsWith(`work-${start}`),
          some.map((path) => join(folder, path)),
        );
        if (!seen) throw new Error("the folders that it changed could not be listed");
        for (const path of real) if (!seen.has(join(folder, path))) deleted.push(path);
      }
      return deleted;
    },
  };
}

/** The paths of the entries of `folders`, as a script would see them. */
async function listThrough(bwrap: string, staged: Mount[], folders: string[]): Promise<Set<string> | undefined> {
  const options = bubblewrapArguments(
    { cwd: "/", network: false, readable: [], writable: [], guarded: [] },
    { empty: [], staged },
  );
  const list = `for d; do cd "$d" || exit; for f in * .*; do [ -e "./$f" ] || [ -L "./$f" ] && printf '%s\\0' "$d/$f"; done; done; :`;
  const { ok, stdout } = await capture(bwrap, [...options, "/bin/sh", "-c", list, "sh", ...folders], {});
  return ok ? new Set(stdout.split("\0")) : undefined;
}

/** Where no overlay works, only the top of the folder is staged. Its subfolders and large files are written directly. */
function copiedStage(folder: string, scratch: string): Stage {
  const written = join(scratch, "written");
  mkdirSync(written, { recursive: true });
  let room = MAX_COPIED_BYTES;
  const [copied, direct]: [string[], string[]] = [[], []];
  for (const entry of entriesOf(folder)) {
    const size = entry.isFile() ? lstatSync(join(folder, entry.name)).size : Infinity;
    if (size <= room) room -= size;
    else if (!entry.isSymbolicLink()) {
      direct.push(entry.name);
      continue;
    }
    copied.push(entry.name);
  }
  const { changed, deleted } = copyInto(written, folder, copied);
  return {
    folder,
    written,
    mounts: [
      [folder, ["--bind", written]],
      ...direct.map((name): Mount => [join(folder, name), ["--bind-try", join(folder, name)]]),
    ],
    changed: () => changed().filter((name) => !direct.includes(name)),
    deleted,
  };
}

/** Copies files and links, and tells later what has become of the folder since. */
function copyInto(written: string, folder: string, names: string[]): Pick<Stage, "changed" | "deleted"> {
  const stamp = (name: string): string | undefined => {
    const stats = lstatSync(join(written, name), { throwIfNoEntry: false });
    return stats && stampOf(stats);
  };
  const options = { preserveTimestamps: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };
  for (const name of names) cpSync(join(folder, name), join(written, name), options);
  const stamps = new Map(names.map((name) => [name, stamp(name)]));
  return {
    changed: () => entriesOf(written).flatMap(({ name }) => (stamp(name) === stamps.get(name) ? [] : name)),
    deleted: async () => names.filter((name) => stamp(name) === undefined),
  };
}

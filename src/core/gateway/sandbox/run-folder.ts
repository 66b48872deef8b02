import { chmodSync, lstatSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { entriesOf } from "../../system/disk";
import { type Host, stateFolder } from "../../system/host";
import { realPath } from "../../system/paths";

const KEPT_MS = 7 * 24 * 60 * 60 * 1000;
const MAX_LISTED_ENTRIES = 5000;

/** A new folder for one run's stages, home and temporary files. It also clears what runs left over a week ago. */
export function makeRunFolder(host: Host): string {
  const parent = join(stateFolder(host), "sandbox");
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  for (const { name } of entriesOf(parent)) {
    const stats = lstatSync(join(parent, name), { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > KEPT_MS) removeRunFolder(join(parent, name));
  }
  return realPath(mkdtempSync(join(parent, "run-")));
}

export function removeRunFolder(folder: string): void {
  try {
    makeAccessible(folder);
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // A later run tries again.
  }
}

/** The overlay, and some scripts, make folders that even their owner may not read or empty. */
export function makeAccessible(folder: string): void {
  chmodSync(folder, (lstatSync(folder).mode & 0o777) | 0o700);
  for (const entry of entriesOf(folder)) if (entry.isDirectory()) makeAccessible(join(folder, entry.name));
}

/** The regular files under `folder`, as paths that start with `/` there. */
export function filesUnder(folder: string): string[] {
  const [files, folders]: [string[], string[]] = [[], ["/"]];
  for (const path of folders) {
    if (files.length + folders.length > MAX_LISTED_ENTRIES) break;
    for (const entry of entriesOf(join(folder, path))) {
      if (entry.isDirectory()) folders.push(join(path, entry.name));
      else if (entry.isFile()) files.push(join(path, entry.name));
    }
  }
  return files;
}

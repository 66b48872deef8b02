/** The copies of payloads and plans that the command line leaves in the registry. They quote the user's requests. */
import { chmodSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { entriesOf, writeAtomically } from "../system/disk";
import { quietly } from "../system/errors";

const MAX_COPIES = 20;

/** The registry can be any folder, so only files with these endings count. A plan is two files with one stem. */
const ENDINGS = { payload: /\.json$/, plan: /-(?:plan\.md|payload\.json)$/ };

interface Copy {
  files: string[];
  time: number;
}

/** Writes one copy, whose `files` map paths in the registry to their text, and removes the oldest beyond the limit. */
export async function saveCopy(registry: string, files: Record<string, string>): Promise<void> {
  const written = Object.keys(files).map((path) => join(registry, path));
  for (const [path, text] of Object.entries(files))
    await writeAtomically(join(registry, path), text, { fsync: false, mode: 0o600 });
  // The new copy is set apart by its name, since a wrong clock can make another seem newer.
  const others = copiesIn(registry).filter((copy) => !copy.files.includes(written[0]!));
  others.sort((left, right) => right.time - left.time);
  others.splice(MAX_COPIES - 1).forEach(remove);
  // Earlier releases left their copies readable by everyone. Another command may be removing the same copies.
  for (const file of others.flatMap((copy) => copy.files)) quietly(() => chmodSync(file, 0o600));
}

/** Removes every copy, and returns how many there were. */
export function clearCopies(registry: string, { dryRun }: { dryRun: boolean }): number {
  const copies = copiesIn(registry);
  if (!dryRun) copies.forEach(remove);
  return copies.length;
}

function copiesIn(registry: string): Copy[] {
  const copies = new Map<string, Copy>();
  for (const [folder, ending] of Object.entries(ENDINGS)) {
    for (const entry of entriesOf(join(registry, folder))) {
      if (!entry.isFile() || !ending.test(entry.name)) continue;
      const file = join(registry, folder, entry.name);
      const stem = file.replace(ending, "");
      const time = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      copies.set(stem, { files: [...(copies.get(stem)?.files ?? []), file], time });
    }
  }
  return [...copies.values()];
}

function remove({ files }: Copy): void {
  for (const file of files) rmSync(file, { force: true });
}

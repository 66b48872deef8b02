/** Reads an installed skill, and tells the user's edits from changes that nobody meant as one. */
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { lintFile } from "../lint/lint";
import { repairText } from "../lint/repair";
import { isGenerated } from "../skills/generated";
import { entriesOf } from "../system/disk";
import {
  checkSize,
  type Content,
  type ContentFile,
  holdsSecrets,
  isClutter,
  isSameText,
  pathsIn,
  skillFileIn,
  withUnixLines,
} from "./content";
import { type LockEntry, matchesLock } from "./lock-file";
import { childOf } from "./tree";

/** Skilldeck rewrites this file after each run of a skill's tests. A source may have one too. */
const EVAL_RECORD = "evals/EVALS.md";

export interface Installed {
  folder: string;
  content: Content;
  /**
   * What is in the folder and came from no source: links, virtual environments, `.env` files, and the files that
   * Skilldeck generates. These are no edit, and they move into each new version.
   */
  extras: string[];
}

export interface Edit {
  path: string;
  kind: "added" | "changed" | "deleted";
}

/** False too for what git leaves when it removes a skill: empty folders, and ignored ones such as `__pycache__`. */
export function isOccupied(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats !== undefined;
  return readdirSync(path).some((name) => name === ".git" || (!isClutter(name) && isOccupied(join(path, name))));
}

export function readInstalled(folder: string, registry: string): Installed {
  const installed: Installed = { folder, content: new Map(), extras: [] };
  let total = 0;
  const folders = [""];
  for (const parent of folders) {
    for (const entry of entriesOf(join(folder, parent))) {
      const path = childOf(parent, entry.name);
      const file = join(folder, path);
      if (isClutter(entry.name) || holdsSecrets(path) || isGenerated(folder, path, registry))
        installed.extras.push(path);
      else if (entry.isDirectory() && !existsSync(join(file, "pyvenv.cfg"))) folders.push(path);
      else if (!entry.isFile()) installed.extras.push(path);
      else {
        const { size, mode } = lstatSync(file);
        checkSize(installed.content.size + folders.length, (total += size));
        installed.content.set(path, { bytes: readFileSync(file), executable: (mode & 0o100) !== 0 });
      }
    }
  }
  return installed;
}

/** The locked content, if the installed copy alone is enough to tell it. Nothing has to be fetched then. */
export function lockedContentOf(entry: LockEntry, { content }: Installed): Content | undefined {
  const unix: Content = new Map(
    [...content].map(([path, file]) => [path, { ...file, bytes: withUnixLines(file.bytes) }]),
  );
  const withoutRecord = (files: Content): Content => new Map([...files].filter(([path]) => path !== EVAL_RECORD));
  return [content, withoutRecord(content), unix, withoutRecord(unix)].find((files) => matchesLock(entry, files));
}

/** How the installed copy differs from `base`, apart from line endings, the record of test runs and quick fixes. */
export function editsOf(installed: Installed, base: Content): Edit[] {
  const fixed = quickFixesOf(installed, base)(base);
  return pathsIn(fixed, installed.content).flatMap((path): Edit[] => {
    const [before, after] = [fixed.get(path), installed.content.get(path)];
    if (isChangedByTools(path, after) || isSameText(before, after)) return [];
    return [{ path, kind: !before ? "added" : after ? "changed" : "deleted" }];
  });
}

/** Whether the copy has each file of `version` to the byte, line endings included. */
export function hasExactBytes({ content }: Installed, version: Content): boolean {
  return [...version].every(
    ([path, { bytes }]) => isChangedByTools(path, content.get(path)) || content.get(path)?.bytes.equals(bytes),
  );
}

/** Skilldeck rewrites the record of test runs, and `npx skills` leaves `metadata.json` out of the copy that it installs. */
export function isChangedByTools(path: string, installed: ContentFile | undefined): boolean {
  return path === EVAL_RECORD || (!installed && /(?:^|\/)metadata\.json$/.test(path));
}

export function describeEdits(edits: Edit[]): string {
  return edits.map(({ path, kind }) => `${path} was ${kind}`).join(", ");
}

/** Works out which quick fixes led from `base` to the installed copy, and returns a way to apply them to any version. */
export function quickFixesOf({ folder, content }: Installed, base: Content): (version: Content) => Content {
  const [baseName, name] = [skillFileIn(base.keys()), skillFileIn(content.keys())];
  if (!baseName || !name || (baseName === name && isSameText(base.get(name), content.get(name))))
    return (version) => version;
  const place = { realPath: folder, file: join(folder, name) };
  const remaining = lintFile(place, content.get(name)!.bytes).findings.map(({ code }) => code);
  const { repairs } = repairText(place, base.get(baseName)!.bytes);
  const codes = repairs.map(({ code }) => code).filter((code) => !remaining.includes(code));
  // A problem that the user mended in some other way is an edit like any other.
  const isQuickFix =
    codes.length > 0 &&
    holdsLinesOf(
      content.get(name)!.bytes,
      repairText(place, base.get(baseName)!.bytes, codes).bytes,
      base.get(baseName)!.bytes,
    );
  return (version) => {
    const ownName = skillFileIn(version.keys())!;
    const file = version.get(ownName)!;
    const bytes = isQuickFix ? repairText(place, file.bytes, codes).bytes : file.bytes;
    return new Map([...version].filter(([path]) => path !== ownName)).set(name, { ...file, bytes });
  };
}

/** Whether `installed` has every line that the fix wrote. */
function holdsLinesOf(installed: Buffer, fixed: Buffer, original: Buffer): boolean {
  const linesOf = (bytes: Buffer): Set<string> => new Set(String(withUnixLines(bytes)).split("\n"));
  const [present, old] = [linesOf(installed), linesOf(original)];
  return [...linesOf(fixed)].every((line) => old.has(line) || present.has(line));
}

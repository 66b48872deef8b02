import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../system/git";
import { type Content, type ContentFile, isBinary, isSameText, pathsIn, skillFileIn, withUnixLines } from "./content";
import { type Installed, isChangedByTools, quickFixesOf } from "./installed";

const MARKED_REGION = /^<{7} installed\n[^]*?^>{7} source$/gm;

export interface Conflict {
  path: string;
  /** The clashing lines between git's conflict markers, or a sentence where there are no lines to show. */
  text: string;
}

/** Carries the user's edits since `base` over to `next`. `git` runs in a temporary folder. */
export async function mergeEdits(
  git: Git,
  base: Content,
  installed: Installed,
  next: Content,
): Promise<{ content: Content; conflicts: Conflict[] }> {
  const applyQuickFixes = quickFixesOf(installed, base);
  const [old, ours, theirs] = [applyQuickFixes(base), installed.content, applyQuickFixes(next)];
  const content: Content = new Map();
  const conflicts: Conflict[] = [];
  for (const path of pathsIn(old, ours, theirs)) {
    const merged = await mergeFile(git, path, old.get(path), ours.get(path), theirs.get(path));
    if (typeof merged === "string") conflicts.push({ path, text: merged });
    else if (merged) content.set(path, merged);
  }
  if (conflicts.length === 0 && !skillFileIn(content.keys()))
    conflicts.push({ path: skillFileIn(theirs.keys())!, text: "You deleted it, and a skill must have it." });
  for (const path of content.keys()) {
    const parents = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
    for (const parent of parents.filter((folder) => content.has(folder)))
      conflicts.push({ path: parent, text: "It is a file on one side and a folder on the other." });
  }
  return { content, conflicts };
}

/** The merged file, undefined if it is deleted, or the text of the conflict. */
async function mergeFile(
  git: Git,
  path: string,
  base: ContentFile | undefined,
  ours: ContentFile | undefined,
  theirs: ContentFile | undefined,
): Promise<ContentFile | string | undefined> {
  if (isSameText(base, ours) || isSameText(ours, theirs)) return theirs;
  if (isSameText(base, theirs)) return ours;
  if (isChangedByTools(path, ours)) return theirs ?? ours;
  if (!ours) return "You deleted it, and the source changed it.";
  if (!theirs) return "You changed it, and the source deleted it.";
  const sides = [ours.bytes, base?.bytes ?? Buffer.alloc(0), theirs.bytes];
  if (sides.some(isBinary)) return "Both you and the source changed it, and it is not text.";
  const folder = mkdtempSync(join(git.folder, "merge-"));
  const names = ["installed", "locked", "source"];
  names.forEach((name, side) => writeFileSync(join(folder, name), withUnixLines(sides[side]!)));
  // git writes the result into the first file, and fails if it had to mark a conflict there.
  const isClean = (await git.with({}, folder).ask(["merge-file", "--quiet", ...names])) !== undefined;
  const bytes = readFileSync(join(folder, "installed"));
  return isClean
    ? { bytes, executable: theirs.executable }
    : (String(bytes).match(MARKED_REGION)?.join("\n") ?? "git could not merge it.");
}

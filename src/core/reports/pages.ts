import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../project/project";
import { refuseUnwritable, writeUserFile } from "../project/user-files";
import { isSignedPage, signPage } from "../skills/generated";
import { readTextIfPresent, sha256 } from "../system/disk";
import { UserError } from "../system/errors";
import { stateFolder } from "../system/host";
import { isInside } from "../system/paths";
import { slug } from "../system/text";

const MAX_PAGE_BYTES = 256 * 1024 * 1024;

/** How each report that carries no checksum begins, in this release and the earlier ones. */
const UNSIGNED_REPORTS = [
  /^# Skill inventory\n\n[\d,]+ skills?, [\d,]+ tools?, [\d,]+ sets? and [\d,]+ profiles?\.\n/,
  /^# Tools\n\n[\d,]+ tools? that the policy allows\. /,
  /^\{\n {2}"kind": "parasite-skill-ecosystem(?:-graph)?",\n/,
  /^digraph skills \{\n {2}rankdir=LR;\n(?: {2}"(?:skill|tool|set|agent):|\}\n$)/,
  /^flowchart LR\n(?: {2}n0[[({>]+"|$)/,
];

/** By path, with `/`. */
export type Pages = Map<string, string>;

/** A name as one harmless part of a path or a link. */
export function pageName(name: string): string {
  return /^[a-z0-9][\w-]{0,99}$/i.test(name) ? name : `${slug(name)}-${sha256(name).slice(0, 8)}`;
}

/**
 * Writes each text to its file. Outside the state folder, only a report that Skilldeck generated is replaced. If any of
 * the files is something else, none is written.
 */
export async function writeReports(project: Project, reports: Map<string, string>, dryRun: boolean): Promise<void> {
  const changed = [...reports].filter(([file, text]) => {
    refuseUnwritable(project, file);
    const old = readTextIfPresent(file, MAX_PAGE_BYTES);
    if (old && !isInside(stateFolder(project.host), file) && !isReport(old)) {
      const advice = "Move it away, or choose another place for the report.";
      throw new UserError("exists", `${file} is not as Skilldeck generated it, so nothing was written. ${advice}`, 2);
    }
    return old !== text;
  });
  if (!dryRun) for (const [file, text] of changed) await writeUserFile(project, file, text, { fsync: false });
}

function isReport(text: string): boolean {
  return isSignedPage(text) || UNSIGNED_REPORTS.some((opening) => opening.test(text));
}

/** Writes a folder of pages, and removes the generated pages of what is gone. A page that was edited is not removed. */
export async function writePages(project: Project, folder: string, pages: Pages, dryRun: boolean): Promise<void> {
  const signed = [...pages].map(
    ([path, text]) => [join(folder, path), path.endsWith(".md") ? signPage(text) : text] as const,
  );
  await writeReports(project, new Map(signed), dryRun);
  if (dryRun) return;
  for (const path of pagesUnder(folder, "", 3)) {
    const file = join(folder, path);
    if (pages.has(path) || !isSignedPage(readTextIfPresent(file, MAX_PAGE_BYTES) ?? "")) continue;
    rmSync(file);
    if (readdirSync(dirname(file)).length === 0) rmdirSync(dirname(file));
  }
}

/** Only the places where reports put pages, since `--out` may name a folder that holds other things. */
function pagesUnder(folder: string, prefix: string, depth: number): string[] {
  if (depth === 0 || !existsSync(join(folder, prefix))) return [];
  return readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) => {
    const path = prefix + entry.name;
    if (entry.isDirectory()) return pagesUnder(folder, `${path}/`, depth - 1);
    return entry.isFile() && /^(?:(?:skills\/)?[^/]+\/index|agents\/[^/]+)\.md$/.test(path) ? [path] : [];
  });
}

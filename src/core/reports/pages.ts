import { readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../project/project";
import { refuseUnwritable, writeUserFile } from "../project/user-files";
import { isSignedPage, signPage } from "../skills/generated";
import { entriesOf, readTextIfPresent, sha256 } from "../system/disk";
import { UserError } from "../system/errors";
import { stateFolder } from "../system/host";
import { isInside } from "../system/paths";
import { slug } from "../system/text";

const MAX_PAGE_BYTES = 256 * 1024 * 1024;

/** How the reports begin that carry no checksum: the graphs, the JSON files, and two pages that 0.1.0 wrote. */
const UNSIGNED_REPORTS = [
  /^# Skill inventory\n\n[\d,]+ skills?, [\d,]+ tools?, [\d,]+ sets? and [\d,]+ profiles?\.\n/,
  /^# Tools\n\n[\d,]+ tools? that the policy allows\. /,
  /^\{\n {2}"kind": "parasite-skill-ecosystem(?:-graph)?",\n/,
  /^digraph skills \{\n {2}rankdir=LR;\n(?: {2}"(?:skill|tool|set|agent):|\}\n$)/,
  /^flowchart LR\n(?: {2}n0[[({>]+"|$)/,
];

/** For each folder of pages, the paths of those that belong to one skill or profile. Two reports may share a folder. */
const ITEM_PAGES = { refs: /^[^/]+\/index\.md$/, wikis: /^(?:skills\/[^/]+\/index|agents\/[^/]+)\.md$/ };

/** Each page's text by its path, with `/`. */
export type Pages = Map<string, string>;

/** A name as one harmless part of a path or a link. */
export function pageName(name: string): string {
  return /^[a-z0-9][\w-]{0,99}$/i.test(name) ? name : `${slug(name)}-${sha256(name).slice(0, 8)}`;
}

/**
 * Writes each text to its file, and signs those in Markdown. Outside the state folder, only a report that is as Skilldeck
 * generated it is replaced. If any of the files is something else, none is written.
 */
export async function writeReports(project: Project, reports: Map<string, string>, dryRun: boolean): Promise<void> {
  const signed = [...reports].map(([file, text]) => [file, file.endsWith(".md") ? signPage(text) : text] as const);
  const changed = signed.filter(([file, text]) => {
    refuseUnwritable(project, file);
    const old = readReport(file);
    const isGenerated = !old || isSignedPage(old) || UNSIGNED_REPORTS.some((opening) => opening.test(old));
    if (!isGenerated && !isInside(stateFolder(project.host), file)) {
      const advice = "Move it away, or choose another place for the report.";
      throw new UserError("exists", `${file} is not as Skilldeck generated it, so nothing was written. ${advice}`, 2);
    }
    return old !== text;
  });
  if (!dryRun) for (const [file, text] of changed) await writeUserFile(project, file, text, { fsync: false });
}

/**
 * Writes a folder of pages, by default in the registry, and returns it. Removes the pages of skills and profiles that
 * are gone, unless somebody has edited them.
 */
export async function writePages(
  project: Project,
  kind: keyof typeof ITEM_PAGES,
  pages: Pages,
  { out: folder = join(project.registry(), kind), dryRun = false }: { out?: string; dryRun?: boolean } = {},
): Promise<string> {
  await writeReports(project, new Map([...pages].map(([path, text]) => [join(folder, path), text])), dryRun);
  for (const path of dryRun ? [] : filesUnder(folder, 3)) {
    const file = join(folder, path);
    if (pages.has(path) || !ITEM_PAGES[kind].test(path) || !isSignedPage(readReport(file))) continue;
    rmSync(file);
    if (readdirSync(dirname(file)).length === 0) rmdirSync(dirname(file));
  }
  return folder;
}

/** Empty for a missing file. Git on Windows changes the line ends of a committed report, which is not an edit. */
function readReport(file: string): string {
  return readTextIfPresent(file, MAX_PAGE_BYTES)?.replaceAll("\r\n", "\n") ?? "";
}

function filesUnder(folder: string, depth: number): string[] {
  return (depth > 0 ? entriesOf(folder) : []).flatMap((entry) => {
    if (entry.isFile()) return entry.name;
    const inner = entry.isDirectory() ? filesUnder(join(folder, entry.name), depth - 1) : [];
    return inner.map((path) => `${entry.name}/${path}`);
  });
}

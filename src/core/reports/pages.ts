import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readTextIfPresent, sha256, writeAtomically } from "../system/disk";
import { Pace } from "../system/progress";
import { slug } from "../system/text";
import { isSignedPage, signPage } from "./generated";

const MAX_PAGE_BYTES = 256 * 1024 * 1024;

/** By path, with `/`. */
export type Pages = Map<string, string>;

/** A name as one harmless part of a path or a link. */
export function pageName(name: string): string {
  return /^[a-z0-9][\w-]{0,99}$/i.test(name) ? name : `${slug(name)}-${sha256(name).slice(0, 8)}`;
}

/** Writes what has changed, and removes the generated pages of what is gone. A page that was edited is not removed. */
export async function writePages(folder: string, pages: Pages): Promise<void> {
  const pace = new Pace();
  for (const [path, content] of pages) {
    const [file, text] = [join(folder, path), path.endsWith(".md") ? signPage(content) : content];
    if (readTextIfPresent(file, MAX_PAGE_BYTES) !== text) await writeAtomically(file, text, { fsync: false });
    if (pace.due()) await pace.rest();
  }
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

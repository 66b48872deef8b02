/** What is kept of a fetched source, so that it can be searched and read offline: a list, and each SKILL.md. */
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { entriesOf, readTextIfPresent, sha256, withLock, writeAtomically } from "../system/disk";
import { quietly } from "../system/errors";
import { type Host, stateFolder } from "../system/host";

const VERSION = 1;
const CATALOG_FILE = "catalog.json";
const MAX_CATALOG_BYTES = 256 * 1024 * 1024;

const entrySchema = z.object({
  /** What selects the skill in its source. */
  id: z.string(),
  name: z.string(),
  description: z.string(),
  license: z.string().optional(),
  plugin: z.string().optional(),
  /** The name of the kept SKILL.md. It follows from the text, so a kept file never changes. */
  kept: z.string().regex(/^[\da-f]+\.md$/),
  /** The paths of the skill's files, relative to its folder. */
  files: z.array(z.string()),
});

const catalogSchema = z.object({
  version: z.literal(VERSION),
  fetchedAt: z.string(),
  commit: z.string().optional(),
  notes: z.array(z.string()),
  entries: z.array(entrySchema),
});

export type CatalogEntry = z.output<typeof entrySchema>;
export type Catalog = Omit<z.output<typeof catalogSchema>, "version">;

export function sourcesCache(host: Host): string {
  return join(stateFolder(host), "cache", "sources");
}

export function catalogFolder(host: Host, address: string): string {
  return join(sourcesCache(host), sha256(address.toLowerCase()).slice(0, 16));
}

export function catalogFile(host: Host, address: string): string {
  return join(catalogFolder(host, address), CATALOG_FILE);
}

/** A catalog is a cache, so a damaged one counts as missing. */
export function readCatalog(host: Host, address: string): Catalog | undefined {
  return quietly(() =>
    catalogSchema.parse(JSON.parse(readTextIfPresent(catalogFile(host, address), MAX_CATALOG_BYTES) ?? "")),
  );
}

/** The list is replaced after its texts are written and before the old ones go, so a kill leaves a whole catalog. */
export function writeCatalog(host: Host, address: string, catalog: Catalog, texts: Map<string, Buffer>): Promise<void> {
  const folder = catalogFolder(host, address);
  mkdirSync(folder, { recursive: true });
  return withLock(folder, async () => {
    for (const [name, bytes] of texts)
      if (!existsSync(join(folder, name))) await writeAtomically(join(folder, name), bytes);
    await writeAtomically(catalogFile(host, address), JSON.stringify({ version: VERSION, ...catalog }));
    for (const { name } of entriesOf(folder))
      if (name !== CATALOG_FILE && !texts.has(name)) rmSync(join(folder, name), { recursive: true, force: true });
  });
}

export function deleteCatalog(host: Host, address: string): void {
  rmSync(catalogFolder(host, address), { recursive: true, force: true });
}

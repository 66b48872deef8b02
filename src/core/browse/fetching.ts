/** The only part of browsing that contacts a source. */
import { isClutter } from "../install/content";
import { Downloads } from "../install/fetch";
import type { Collection } from "../install/offers";
import { parseSource } from "../install/source";
import { childOf, readAll, type Tree } from "../install/tree";
import type { Caller } from "../system/caller";
import { sha256 } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { type Host, stateFolder } from "../system/host";
import { compareText, count } from "../system/text";
import { type CatalogEntry, readCatalog, writeCatalog } from "./catalog";
import { Shelf } from "./shelf";
import { isSameAddress, sourcesFile } from "./sources";

const PARALLEL_FETCHES = 4;
const MAX_LISTED_FILES = 500;

export interface Fetched {
  address: string;
  /** How many skills can now be searched. After a failure, these are the skills of the last fetch that worked. */
  skills: number;
  /** The skills that the source did not have at the previous fetch. */
  new_skills: string[];
  problem: string | null;
}

/**
 * Fetches each source, and puts it on the user's list. One that fails holds back no other, and keeps its old catalog.
 * A failed source stays off the list unless `keepsFailed`, so that a mistyped address leaves nothing behind.
 */
export async function fetchSources(
  host: Host,
  addresses: string[],
  keepsFailed: (address: string) => boolean,
  caller: Caller,
): Promise<Fetched[]> {
  const results: Fetched[] = [];
  const queue = addresses.entries();
  let done = 0;
  async function work(): Promise<void> {
    for (const [position, address] of queue) {
      caller.progress?.({ message: `Fetching ${address}`, done, total: addresses.length });
      const result = (results[position] = await fetchOne(host, address, caller));
      if (!result.problem || keepsFailed(address)) await record(host, result);
      done++;
    }
  }
  // Git asks for a password on the terminal, where two questions at once would garble each other.
  const workers = Array.from({ length: caller.terminal ? 1 : PARALLEL_FETCHES }, work);
  // After a cancellation, every fetch must have cleaned up before the error is passed on.
  await Promise.allSettled(workers);
  await Promise.all(workers);
  await Shelf.open(host).prepare(caller.progress);
  return results;
}

async function fetchOne(host: Host, address: string, caller: Caller): Promise<Fetched> {
  const before = readCatalog(host, address)?.entries;
  try {
    const entries = await Downloads.use(host, { ...caller, progress: undefined }, async (downloads) => {
      // The address is not read from the project's folder, where a folder named like a repository would stand in for it.
      const source = parseSource(address, stateFolder(host), host.home);
      return keep(host, address, await downloads.open(source));
    });
    const known = new Set((before ?? entries).map(({ name }) => name));
    const new_skills = entries.map(({ name }) => name).filter((name) => !known.has(name));
    return { address, skills: entries.length, new_skills, problem: null };
  } catch (error) {
    caller.signal?.throwIfAborted();
    return { address, skills: before?.length ?? 0, new_skills: [], problem: messageOf(error) };
  }
}

async function keep(host: Host, address: string, collection: Collection): Promise<CatalogEntry[]> {
  const { tree, commit, elsewhere, refused } = collection;
  const offers = collection.offers.filter(({ listed, document }) => listed && !document.refused);
  const notes = [...collection.notes, ...refused.map(({ name, reason }) => `${name} is left out. ${reason}`)];
  if (elsewhere.length > 0)
    notes.push(`Its marketplace lists ${count(elsewhere.length, "plugin")} kept elsewhere, which were not fetched.`);
  if (offers.length === 0) throw new UserError("no-skills", ["It holds no skills.", ...notes].join(" "));

  const bytes = await readAll(offers.map(({ skillPath }) => tree.fileAt(skillPath)!));
  const texts = new Map<string, Buffer>();
  const entries = offers.map(({ id, name, description, license, plugin, folder, skillPath, digest }) => {
    const kept = `${sha256(name + digest).slice(0, 32)}.md`;
    texts.set(kept, bytes.get(tree.fileAt(skillPath)!)!);
    return { id, name, description, license, plugin: plugin?.name, kept, files: filesIn(tree, folder) };
  });
  await writeCatalog(host, address, { fetchedAt: host.now().toISOString(), commit, notes, entries }, texts);
  return entries;
}

/** A link to a folder is not followed, since it may lead in a circle. */
function filesIn(tree: Tree, top: string): string[] {
  const [files, folders]: [string[], string[]] = [[], [""]];
  for (const folder of folders) {
    for (const name of tree.namesIn(folder ? childOf(top, folder) : top).filter((name) => !isClutter(name))) {
      const path = childOf(top, childOf(folder, name));
      if (tree.fileAt(path)) files.push(childOf(folder, name));
      else if (tree.folderAt(path) === path) folders.push(childOf(folder, name));
    }
    if (files.length >= MAX_LISTED_FILES) break;
  }
  return files.slice(0, MAX_LISTED_FILES);
}

function record(host: Host, { address, problem }: Fetched): Promise<void> {
  return sourcesFile(host).update((stored) => {
    const known = stored.sources.find((source) => isSameAddress(source.address, address));
    if (known) known.problem = problem ?? undefined;
    else stored.sources.push({ address, problem: problem ?? undefined });
    stored.sources.sort((left, right) => compareText(left.address, right.address));
    stored.removed = stored.removed.filter((other) => !isSameAddress(other, address));
  });
}

/** Reads one version of a skill from its source, and finds the version that a lock file means. */
import { posix } from "node:path";
import { UserError } from "../system/errors";
import { isSameContent } from "./content";
import type { Downloads } from "./fetch";
import { type FolderContent, readFolder } from "./folder-content";
import { folderNameOf, type Lockable, lockedHash, type LockEntry, matchesLock } from "./lock-file";
import { type Needs, needsOf, withNeededFiles } from "./needs";
import { type Collection, type Offer, wholeOf } from "./offers";
import { publicLocation, type Source } from "./source";
import { childOf, parentOf } from "./tree";

/** How many of the commits that changed a skill are tried, when the lock file does not name the right one. */
const MAX_SEARCHED_COMMITS = 100;

/** A skill as one state of its source has it. */
export interface Version extends Lockable, FolderContent {
  needs: Needs;
}

/** A skill that a lock file lists. */
export interface Locked {
  name: string;
  entry: LockEntry;
  source: Source;
}

export async function readVersion(from: Collection, wanted: Offer, withNeeded: boolean): Promise<Version> {
  const collection = await wholeOf(from);
  const offer = collection.offers.find(({ folder }) => folder === wanted.folder) ?? wanted;
  const plain = await readFolder(collection.tree, offer.folder);
  const needs = needsOf(collection, offer, plain.content);
  const content = withNeeded ? await withNeededFiles(collection, offer, plain.content, needs) : plain.content;
  const isChanged = withNeeded && !isSameContent(content, plain.content);
  return { ...plain, content, collection, offer, needs, withNeeded: isChanged, commit: collection.commit };
}

/** A local folder is read from the disk. If its last commit holds the same, that commit can give it again later. */
export async function withCommit(downloads: Downloads, version: Version): Promise<Version> {
  const { collection, offer, withNeeded } = version;
  if (version.commit || collection.source.type !== "local") return version;
  const committed = await downloads.open(collection.source, "HEAD").catch(() => undefined);
  const same = committed?.offers.find(({ folder }) => folder === offer.folder);
  const other = same && (await readVersion(committed!, same, withNeeded).catch(() => undefined));
  return other && isSameContent(other.content, version.content) ? { ...version, commit: other.commit } : version;
}

export function isLockedVersion(entry: LockEntry, { content, stored, collection, offer }: Version): boolean {
  const folder = collection.tree.resolve(offer.folder);
  const treeId = "entry" in folder && folder.entry.kind === "folder" ? folder.entry.id : undefined;
  return (
    matchesLock(entry, content) || matchesLock(entry, stored) || (treeId !== undefined && treeId === lockedHash(entry))
  );
}

/** The skill as its source has it now. It is followed if it has moved to another folder. */
export async function newestVersion(downloads: Downloads, locked: Locked): Promise<Version> {
  const { name, entry, source } = locked;
  const collection = await openFor(downloads, locked);
  const refusal = collection.refused.find((refused) => refused.name === name);
  if (refusal) throw new UserError("refused", refusal.reason);
  const offer = await findOffer(collection, locked, async () =>
    entry.commit ? openFor(downloads, locked, entry.commit).catch(() => undefined) : undefined,
  );
  if (!offer) throw new UserError("gone", `${publicLocation(source)} no longer has this skill.`);
  return withCommit(downloads, await readVersion(collection, offer, entry.withNeeded === true));
}

/** The version whose hash the lock file has: at the recorded commit, or else wherever the source's history has it. */
export async function lockedVersion(downloads: Downloads, locked: Locked): Promise<Version> {
  const { entry, source } = locked;
  for await (const version of versionsOf(downloads, locked))
    if (!lockedHash(entry) || isLockedVersion(entry, version)) return withCommit(downloads, version);
  const { warnings } = await newestVersion(downloads, locked);
  const pointer = warnings.find((warning) => warning.includes("git-lfs"));
  throw new UserError(
    "not-locked",
    pointer ?? `${publicLocation(source)} no longer has the locked version, so nothing was installed.`,
  );
}

/** The skill at the recorded commit, then as it is now, and then at each commit that changed it. It fetches as it goes. */
export async function* versionsOf(downloads: Downloads, locked: Locked): AsyncGenerator<Version> {
  const { name, entry, source } = locked;
  async function* versionsIn(collection: Collection | undefined): AsyncGenerator<Version> {
    const offers =
      collection?.offers.filter((offer) => offer.name === name || offer.skillPath === entry.skillPath) ?? [];
    for (const offer of offers) {
      // Another tool may have dropped `withNeeded` from the entry.
      for (const withNeeded of [entry.withNeeded === true, entry.withNeeded !== true]) {
        const version = await readVersion(collection!, offer, withNeeded).catch(() => undefined);
        if (version) yield version;
        if (version?.needs.references.length === 0) break;
      }
    }
  }
  const at = (commit: string): Promise<Collection | undefined> =>
    openFor(downloads, locked, commit).catch(() => undefined);

  if (entry.commit) yield* versionsIn(await at(entry.commit));
  const newest = await openFor(downloads, locked);
  yield* versionsIn(newest);
  const repository = await downloads.repositoryOf(source);
  const to = newest.commit ?? (await repository?.commitOf().catch(() => undefined));
  if (!repository || !to) return;
  const folders = [
    ...newest.offers.filter((offer) => offer.name === name).map(({ folder }) => folder),
    ...lockedFolder(entry),
  ];
  const pathspecs = [...pathspecsOf(folders), `:(glob)**/${folderNameOf(name)}/**`];
  for (const { id } of await repository.log({ to }, pathspecs, MAX_SEARCHED_COMMITS)) yield* versionsIn(await at(id));
}

export function lockedFolder({ skillPath }: LockEntry): string[] {
  return skillPath ? [parentOf(posix.normalize(skillPath))] : [];
}

export function pathspecsOf(folders: string[]): string[] {
  return folders.map((folder) => (folder === "" ? "." : `:(literal)${folder}`));
}

/** The whole source, together with the submodule that the skill is in, if it is in one. */
export async function openFor(downloads: Downloads, { source, entry }: Locked, commit?: string): Promise<Collection> {
  const collection = await downloads.open(source, commit);
  let subpath = "";
  for (const name of lockedFolder(entry)[0]?.split("/") ?? []) {
    const found = collection.tree.resolve((subpath = childOf(subpath, name)));
    if ("entry" in found && found.entry.kind === "submodule")
      return wholeOf(await downloads.open({ ...source, subpath }, commit));
  }
  return collection;
}

/** A different skill that had this name all along, as in another plugin, is not where this one has moved to. */
async function findOffer(
  { offers }: Collection,
  { name, entry }: Locked,
  before: () => Promise<Collection | undefined>,
): Promise<Offer | undefined> {
  const named = offers.filter((offer) => offer.name === name);
  const inPlace = offers.find(({ skillPath }) => skillPath === entry.skillPath);
  if (inPlace?.name === name || named.length === 0) return inPlace;
  const earlier = entry.skillPath ? ((await before())?.offers.filter((offer) => offer.name === name) ?? []) : [];
  const own = earlier.find(({ skillPath }) => skillPath === entry.skillPath);
  return named.find(({ folder }) => !earlier.some((other) => other.folder === folder && other.digest !== own?.digest));
}

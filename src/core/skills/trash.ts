import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { entriesOf, retryWhileBusy } from "../system/disk";
import { hasCode, quietly, UserError } from "../system/errors";
import { type Host, stateFolder } from "../system/host";
import { exists, isInside, isLink, realPath } from "../system/paths";
import { StoredFile } from "../system/stored";
import type { Skill, SkillRoot } from "./skill";

const schema = z.object({
  name: z.string().default(""),
  /** Where the folder was. Null if only links were removed. */
  folder: z.string().nullable().default(null),
  /** Link → its target, as it was written. */
  links: z.record(z.string(), z.string()).default(() => ({})),
  /** Its entry in a lock file, which leaves and returns with it. */
  lock: z.object({ file: z.string(), key: z.string(), entry: z.unknown() }).optional(),
  /** An update put another version in its place. */
  replaced: z.boolean().optional(),
});

export type Removal = z.output<typeof schema>;

/** What removing `skill` takes: the links to it, and its folder unless that lives outside every skills folder. */
export function planRemoval(skill: Skill, roots: readonly SkillRoot[]): Removal {
  if (skill.root.plugin) {
    throw new UserError(
      "read-only",
      `"${skill.name}" belongs to the plugin ${skill.root.plugin}. Turn it off instead.`,
    );
  }
  const names = [basename(skill.path), basename(skill.realPath)];
  const links = [skill.path, ...roots.flatMap(({ path }) => names.map((name) => join(path, name)))]
    .filter((path) => isLink(path) && realPath(path) === skill.realPath)
    .map((path) => join(realPath(dirname(path)), basename(path)));
  const isOurs =
    !isLink(skill.path) || roots.some(({ path, plugin }) => !plugin && isInside(realPath(path), skill.realPath));
  return {
    name: skill.name,
    folder: isOurs ? skill.realPath : null,
    links: Object.fromEntries(links.map((link) => [link, readlinkSync(link)])),
  };
}

/** Returns the folder in the trash. Its record is written first, so that a kill halfway leaves it restorable. */
export async function moveToTrash(host: Host, removal: Removal, from = removal.folder): Promise<string> {
  mkdirSync(trashFolder(host), { recursive: true });
  const entry = mkdtempSync(join(trashFolder(host), `${host.now().toISOString().replace(/[:.]/g, "-")}-`));
  await recordIn(entry).update((record) => Object.assign(record, removal));
  if (removal.folder && from) await move(from, keptFolder(entry, removal.folder));
  for (const link of Object.keys(removal.links)) unlinkSync(link);
  return entry;
}

export interface Trashed {
  /** Its folder in the trash. */
  entry: string;
  removal: Removal;
}

/**
 * The latest removal of a skill called `name` from one of `places`, which are the folders that concern this project.
 * Throws if there is none, or if its place has been taken since.
 */
export function findInTrash(host: Host, name: string, places: string[]): Trashed {
  const named = trashed(host).filter(({ removal }) => removal.name === name);
  const found = named.find(({ removal }) => cameFrom(places, removal));
  if (!found) {
    const other =
      named[0] && ` from this project. It holds one from ${pathsOf(named[0].removal)[0]}; restore it from there`;
    throw new UserError("unknown-skill", `The trash holds no skill named "${name}"${other ?? ""}.`);
  }
  const { folder } = found.removal;
  if (folder && exists(folder))
    throw new UserError("exists", `${folder} exists again. The removed copy stays in ${found.entry}.`);
  return found;
}

/** The skills folders that concern a project: its own and the user's. */
export function placesOf(roots: readonly SkillRoot[]): string[] {
  return roots.flatMap(({ path }) => [path, realPath(path)]);
}

/** For each name, the removal that `findInTrash` would find, unless its place has been taken since. Newest first. */
export function restorable(host: Host, places: string[]): Removal[] {
  const removals = trashed(host).flatMap(({ removal }) => (cameFrom(places, removal) ? removal : []));
  return removals
    .filter(({ name }, index) => removals.findIndex((other) => other.name === name) === index)
    .filter(({ folder }) => !folder || !exists(folder));
}

/** The folder and the links that a removal takes away. */
export function pathsOf({ folder, links }: Removal): string[] {
  return [...(folder ? [folder] : []), ...Object.keys(links)];
}

function cameFrom(places: string[], removal: Removal): boolean {
  return pathsOf(removal).some((path) => places.some((place) => isInside(place, path)));
}

/** The copies that updates replaced, newest first, each with the folder that holds its files. */
export function replacedCopies(host: Host): (Removal & { kept: string })[] {
  return trashed(host).flatMap(({ entry, removal }) =>
    removal.replaced && removal.folder ? [{ ...removal, kept: keptFolder(entry, removal.folder) }] : [],
  );
}

/** Newest first. An entry whose record is damaged, or whose folder never arrived, is passed over. */
export function trashed(host: Host): Trashed[] {
  const entries = entriesOf(trashFolder(host)).map(({ name }) => join(trashFolder(host), name));
  return entries
    .sort()
    .reverse()
    .flatMap((entry) => {
      const removal = quietly(() => recordIn(entry).read());
      return removal && (!removal.folder || existsSync(keptFolder(entry, removal.folder))) ? { entry, removal } : [];
    });
}

export async function restoreFromTrash(entry: string, { folder, links }: Removal): Promise<void> {
  if (folder) await move(keptFolder(entry, folder), folder);
  for (const [link, target] of Object.entries(links)) {
    mkdirSync(dirname(link), { recursive: true });
    if (!exists(link)) symlinkSync(target, link, "junction");
  }
  rmSync(entry, { recursive: true });
}

function trashFolder(host: Host): string {
  return join(stateFolder(host), "trash");
}

function recordIn(entry: string): StoredFile<typeof schema> {
  return new StoredFile(join(entry, "removed.json"), 1, schema);
}

function keptFolder(entry: string, folder: string): string {
  return join(entry, "skill", basename(folder));
}

async function move(from: string, to: string): Promise<void> {
  mkdirSync(dirname(to), { recursive: true });
  try {
    await retryWhileBusy(() => renameSync(from, to));
  } catch (error) {
    if (!hasCode(error, "EXDEV")) throw error;
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    rmSync(from, { recursive: true });
  }
}

import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Project } from "../project/project";
import { writeUserFile } from "../project/user-files";
import { DEFAULT_SKILL_FOLDER } from "../skills/roots";
import type { Skill } from "../skills/skill";
import { readTextIfPresent, withLock } from "../system/disk";
import { UserError } from "../system/errors";
import type { Scope } from "../system/host";
import { parseJsonFile } from "../system/json";
import { isInside, realPath, toPosix } from "../system/paths";
import { compareText } from "../system/text";
import { type Content, contentHash, gitTreeId, portableHash } from "./content";
import type { Collection, Offer } from "./offers";
import { archiveAt, checked, cloneUrl, publicLocation, type Source } from "./source";

const GLOBAL_NAME = ".skill-lock.json";
const MAX_LOCK_BYTES = 16 * 1024 * 1024;

export const lockEntrySchema = z.looseObject({
  source: z.string(),
  sourceUrl: z.string().optional(),
  ref: z.string().optional(),
  sourceType: z.string(),
  skillPath: z.string().optional(),
  computedHash: z.string().optional(),
  skillFolderHash: z.string().optional(),
  sourceBaseUrl: z.string().optional(),
  // Other tools drop these two keys, or leave them beside a newer hash. They are hints, and the hash decides.
  commit: z
    .string()
    .regex(/^[\da-f]{40}$/)
    .optional()
    .catch(undefined),
  /** The files that the skill needs from outside its folder were copied into it. */
  withNeeded: z.boolean().optional().catch(undefined),
});

export type LockEntry = z.output<typeof lockEntrySchema>;

/** What an entry is made from. */
export interface Lockable {
  /** The whole source. */
  collection: Collection;
  offer: Offer;
  content: Content;
  /** Whether `content` was changed to take in the files that the skill needs. */
  withNeeded: boolean;
  /** The commit that gives this content, if one does. */
  commit: string | undefined;
}

/** The record of where installed skills came from, in the two formats of `npx skills`. Unknown keys are kept. */
export class LockFile {
  private readonly scope: Scope;
  /** The versions that are read. A new file gets the first, which every release of `npx skills` reads. */
  private readonly versions: [number, ...number[]];
  private version: number | undefined;

  static of({ host: { home, env }, folder }: Project, scope: Scope): LockFile {
    if (scope === "global") {
      return new LockFile(
        join(env.XDG_STATE_HOME ? join(env.XDG_STATE_HOME, "skills") : join(home, ".agents"), GLOBAL_NAME),
      );
    }
    const path = join(folder, "skills-lock.json");
    if (isInside(folder, realPath(path))) return new LockFile(path);
    throw new UserError("outside-link", `${path} is a link that leads outside the project.`);
  }

  constructor(readonly path: string) {
    this.scope = basename(path) === GLOBAL_NAME ? "global" : "workspace";
    this.versions = this.scope === "global" ? [3] : [1, 2];
  }

  get exists(): boolean {
    return existsSync(this.path);
  }

  entries(): Map<string, LockEntry> {
    return new Map(Object.entries(this.read().skills));
  }

  update(project: Project, change: (entries: Map<string, LockEntry>) => void): Promise<void> {
    return withLock(this.path, async () => {
      const lock = this.read();
      const entries = new Map(Object.entries(lock.skills));
      change(entries);
      // A file that would say the same keeps its bytes, so a frozen install never touches it.
      if (isDeepStrictEqual(asJson(Object.fromEntries(entries)), asJson(lock.skills))) return;
      const skills = Object.fromEntries([...entries].sort(([left], [right]) => compareText(left, right)));
      await writeUserFile(project, this.path, `${JSON.stringify({ ...lock, skills }, null, 2)}\n`);
    });
  }

  entryFor(
    { collection, offer, content, commit, withNeeded }: Lockable,
    previous: LockEntry | undefined,
    date: Date,
  ): LockEntry {
    const { source, offers } = collection;
    const location = publicLocation(source);
    const [isLocal, isSite] = [source.type === "local", source.type === "well-known"];
    const hasNamesake = offers.some((other) => other.name === offer.name && other.digest !== offer.digest);
    const recorded = isLocal && this.scope === "workspace" ? this.portable(location) : location;
    const origin = {
      ...previous,
      source: isSite ? new URL(location).host : recorded,
      sourceUrl: source.type === "git" || isSite ? location : undefined,
      ref: source.ref,
      sourceType: source.type,
      skillPath: isSite || (isLocal && !hasNamesake) ? undefined : offer.skillPath,
      commit,
      withNeeded: withNeeded || undefined,
    };
    if (this.scope === "workspace")
      return {
        ...origin,
        computedHash: (this.version ??= this.read().version) === 2 ? portableHash(content) : contentHash(content),
      };
    const now = date.toISOString();
    return {
      ...origin,
      sourceUrl: cloneUrl({ ...source, location }),
      sourceBaseUrl: isSite ? location : undefined,
      skillFolderHash: source.type === "github" ? gitTreeId(content) : contentHash(content),
      installedAt: previous?.installedAt ?? now,
      updatedAt: now,
    };
  }

  sourceOf({ source, sourceUrl, sourceBaseUrl, sourceType, ref }: LockEntry): Source {
    if (sourceType === "local") {
      const location = resolve(dirname(this.path), source);
      if (existsSync(location)) return { type: "local", location };
      throw new UserError("unknown-source", `There is no folder or file ${location}.`);
    }
    if (sourceType === "github" && /^[\w-]+\/[\w.-]+$/.test(source))
      return checked({ type: "github", location: source, ref });
    if (/^git/.test(sourceType)) return checked({ type: "git", location: sourceUrl ?? source, ref });
    const archive = sourceType === "archive" && archiveAt(`${source}#${ref}`);
    if (archive) return archive;
    const site = /^https?:\/\/.+?(?=\/\.well-known\/|\/?$)/.exec(sourceBaseUrl ?? sourceUrl ?? "")?.[0];
    if (sourceType === "well-known" && site) return { type: "well-known", location: site };
    throw new UserError("unknown-source", `Only "npx skills" can fetch a source of the type "${sourceType}".`);
  }

  private read(): { version: number; skills: Record<string, LockEntry> } {
    const text = readTextIfPresent(this.path, MAX_LOCK_BYTES);
    const schema = z.looseObject({ version: z.literal(this.versions), skills: z.record(z.string(), lockEntrySchema) });
    return text === undefined ? { version: this.versions[0], skills: {} } : parseJsonFile(this.path, text, schema);
  }

  private portable(path: string): string {
    const way = toPosix(relative(dirname(this.path), path));
    return isAbsolute(way) || way.startsWith("..") ? way : `./${way}`;
  }
}

/** Where a lock file has an installed skill, if one does. */
export function lockRecordOf(
  project: Project,
  skill: Skill,
): { file: string; key: string; entry: LockEntry } | undefined {
  const base = skill.scope === "global" ? project.host.home : project.folder;
  if (realPath(join(base, DEFAULT_SKILL_FOLDER, basename(skill.path))) !== skill.realPath) return undefined;
  const lock = LockFile.of(project, skill.scope);
  const found = [...lock.entries()].find(([key]) => folderNameOf(key) === basename(skill.path));
  return found && { file: lock.path, key: found[0], entry: found[1] };
}

/** Undefined where the entry has none, as for a website's skill in the global lock of `npx skills`. */
export function lockedHash({ computedHash, skillFolderHash }: LockEntry): string | undefined {
  return computedHash || skillFolderHash || undefined;
}

/** An older `npx skills` writes version 1 hashes into a version 2 lock, so either kind is accepted in either. */
export function matchesLock(entry: LockEntry, content: Content): boolean {
  const locked = lockedHash(entry);
  return (locked?.length === 40 ? [gitTreeId] : [contentHash, portableHash]).some((hash) => hash(content) === locked);
}

/** Where a locked skill is installed. A quick fix may have renamed a folder whose name the specification rejects. */
export function installedFolder(root: string, name: string, locked: Map<string, LockEntry>): string {
  const plain = folderNameOf(name);
  const renamed = plain.replace(/[._-]+/g, "-");
  const wasRenamed =
    locked.has(name) && !locked.has(renamed) && !existsSync(join(root, plain)) && existsSync(join(root, renamed));
  return join(root, wasRenamed ? renamed : plain);
}

/** The folder in which a skill of this name is installed. It is always one plain path segment. */
export function folderNameOf(name: string): string {
  const dashed = name.toLowerCase().replace(/[^\p{L}\p{N}._]+/gu, "-");
  return dashed.replace(/^[.-]+|[.-]+$/g, "").slice(0, 80) || "unnamed-skill";
}

function asJson(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}

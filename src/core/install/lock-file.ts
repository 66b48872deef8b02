import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import * as z from "zod";
import type { Project } from "../project";
import { DEFAULT_SKILL_FOLDER } from "../skills/roots";
import type { Scope, Skill } from "../skills/skill";
import { readTextIfPresent, withLock, writeAtomically } from "../system/disk";
import { UserError } from "../system/errors";
import { parseJsonFile } from "../system/json";
import { isInside, realPath, toPosix } from "../system/paths";
import { compareText } from "../system/text";
import { type Content, contentHash, gitTreeId } from "./content";
import type { Offer } from "./fetch";
import { checked, cloneUrl, publicLocation, type Source } from "./source";

const GLOBAL_NAME = ".skill-lock.json";
const MAX_LOCK_BYTES = 16 * 1024 * 1024;

const lockEntrySchema = z.looseObject({
  source: z.string(),
  sourceUrl: z.string().optional(),
  ref: z.string().optional(),
  sourceType: z.string(),
  skillPath: z.string().optional(),
  computedHash: z.string().optional(),
  skillFolderHash: z.string().optional(),
});

export type LockEntry = z.output<typeof lockEntrySchema>;

/** The record of where installed skills came from, in the two formats of `npx skills`. Unknown keys are kept. */
export class LockFile {
  private readonly scope: Scope;
  private readonly version: number;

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
    this.version = this.scope === "global" ? 3 : 1;
  }

  entries(): Map<string, LockEntry> {
    return new Map(Object.entries(this.read().skills));
  }

  update(change: (entries: Map<string, LockEntry>) => void): Promise<void> {
    return withLock(this.path, async () => {
      const lock = this.read();
      const entries = new Map(Object.entries(lock.skills));
      change(entries);
      const skills = Object.fromEntries([...entries].sort(([left], [right]) => compareText(left, right)));
      await writeAtomically(this.path, `${JSON.stringify({ ...lock, skills }, null, 2)}\n`);
    });
  }

  entryFor({ source, skillPath }: Offer, content: Content, previous: LockEntry | undefined, date: Date): LockEntry {
    const isLocal = source.type === "local";
    const location = publicLocation(source);
    const origin = {
      ...previous,
      source: isLocal && this.scope === "workspace" ? this.portable(location) : location,
      sourceUrl: source.type === "git" ? location : undefined,
      ref: source.ref,
      sourceType: source.type,
      skillPath: isLocal ? undefined : skillPath,
    };
    if (this.scope === "workspace") return { ...origin, computedHash: contentHash(content) };
    const now = date.toISOString();
    const skillFolderHash = source.type === "github" ? gitTreeId(content) : contentHash(content);
    const sourceUrl = cloneUrl({ ...source, location });
    return { ...origin, sourceUrl, skillFolderHash, installedAt: previous?.installedAt ?? now, updatedAt: now };
  }

  sourceOf({ source, sourceUrl, sourceType, ref, skillPath }: LockEntry): Source {
    const subpath = skillPath && dirname(skillPath);
    if (sourceType === "local") {
      const location = resolve(dirname(this.path), source);
      if (existsSync(location)) return { type: "local", location };
      throw new UserError("unknown-source", `There is no folder or file ${location}.`);
    }
    if (sourceType === "github" && /^[\w-]+\/[\w.-]+$/.test(source))
      return checked({ type: "github", location: source, ref, subpath });
    if (/^git/.test(sourceType)) return checked({ type: "git", location: sourceUrl ?? source, ref, subpath });
    throw new UserError("unknown-source", `Only "npx skills" can fetch a source of the type "${sourceType}".`);
  }

  private read(): { version: number; skills: Record<string, LockEntry> } {
    const text = readTextIfPresent(this.path, MAX_LOCK_BYTES);
    const schema = z.looseObject({ version: z.literal(this.version), skills: z.record(z.string(), lockEntrySchema) });
    return text === undefined ? { version: this.version, skills: {} } : parseJsonFile(this.path, text, schema);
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

export function matchesLock({ computedHash, skillFolderHash }: LockEntry, content: Content): boolean {
  const locked = computedHash ?? skillFolderHash;
  return locked === (locked?.length === 40 ? gitTreeId(content) : contentHash(content));
}

/** The folder in which a skill of this name is installed. It is always one plain path segment. */
export function folderNameOf(name: string): string {
  const dashed = name.toLowerCase().replace(/[^\p{L}\p{N}._]+/gu, "-");
  return dashed.replace(/^[.-]+|[.-]+$/g, "").slice(0, 80) || "unnamed-skill";
}

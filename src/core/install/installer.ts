import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startOn } from "../clients/start-on";
import type { Project } from "../project/project";
import { isReservedName } from "../skills/spec";
import type { Caller } from "../system/caller";
import { sha256 } from "../system/disk";
import { UserError } from "../system/errors";
import { type Scope, stateFolder } from "../system/host";
import { isLink, realPath } from "../system/paths";
import { type Content, isSameContent, writeContent } from "./content";
import { writableRoot } from "./create";
import { Downloads } from "./fetch";
import { editsOf, type Installed, isOccupied, lockedContentOf, readInstalled } from "./installed";
import { folderNameOf, installedFolder, lockedHash, type LockEntry, LockFile, matchesLock } from "./lock-file";
import { placeAll } from "./place";
import { findVersion, type Locked, lockedVersion, type Version } from "./version";

/** A change to one skill that has been worked out, and not yet written. */
export interface Candidate {
  /** Its key in the lock file. */
  name: string;
  folder: string;
  /** What the folder will hold. After a merge, this is the version's content with the user's edits. */
  content: Content;
  entry: LockEntry;
  /** Absent when the content comes from the trash. */
  version?: Version;
  /** The copy that it replaces. */
  installed?: Installed;
}

/** One `add` or `update`: its skills folder, its lock file and its downloads. */
export class Installer {
  readonly root: string;
  readonly lock: LockFile;
  readonly entries: Map<string, LockEntry>;
  /** What the user should know, and that concerns no one skill's outcome. */
  readonly notes: string[] = [];
  /** New lock entries for skills whose files stay as they are, as when a skill has only moved at its source. */
  readonly relocked = new Map<string, LockEntry>();

  static use<T>(
    project: Project,
    scope: Scope,
    caller: Caller,
    work: (installer: Installer) => Promise<T>,
  ): Promise<T> {
    return Downloads.use(project.host, caller, (downloads) =>
      work(new Installer(project, project.isHome ? "global" : scope, caller, downloads)),
    );
  }

  private constructor(
    readonly project: Project,
    readonly scope: Scope,
    readonly caller: Caller,
    readonly downloads: Downloads,
  ) {
    if (project.options.restricted)
      throw new UserError("restricted", "Skills are not installed in Restricted Mode.", 2);
    this.root = writableRoot(project, scope);
    this.lock = LockFile.of(project, scope);
    this.entries = this.lock.entries();
  }

  folderOf(name: string): string {
    return installedFolder(this.root, name, this.entries);
  }

  has(name: string): boolean {
    const folder = this.folderOf(name);
    return existsSync(folder) && isOccupied(folder);
  }

  /** The locked skills with these names, or all of them. */
  lockedNames(names: string[]): string[] {
    const unknown = names.find((name) => !this.entries.has(name));
    if (unknown) throw new UserError("unknown-skill", `${this.lock.path} does not say where "${unknown}" came from.`);
    return names.length > 0 ? [...new Set(names)] : [...this.entries.keys()];
  }

  locked(name: string): Locked {
    const entry = this.entries.get(name)!;
    return { name, entry, source: this.lock.sourceOf(entry) };
  }

  installed(name: string): Installed | undefined {
    return this.has(name) ? readInstalled(realPath(this.folderOf(name)), this.project.registry()) : undefined;
  }

  /**
   * The content from which the installed copy started, if it can still be had. That is the locked version, unless the
   * copy is exactly some other version, as it is after a teammate's change to the lock file was pulled.
   */
  async baseOf(name: string, installed: Installed): Promise<{ content: Content; isLocked: boolean } | undefined> {
    const entry = this.entries.get(name)!;
    if (!lockedHash(entry)) return undefined;
    const untouched = lockedContentOf(entry, installed);
    if (untouched) return { content: untouched, isLocked: true };
    const kept = readInstalled(this.keptCopy(entry), this.project.registry()).content;
    const locked = matchesLock(entry, kept)
      ? kept
      : await lockedVersion(this.downloads, this.locked(name)).then(({ content }) => content, ifNotFound);
    const isUnedited = (content: Content): boolean => editsOf(installed, content).length === 0;
    if (locked && isUnedited(locked)) return { content: locked, isLocked: true };
    const other = await findVersion(this.downloads, this.locked(name), ({ content }) => isUnedited(content));
    return other ? { content: other.content, isLocked: false } : locked && { content: locked, isLocked: true };
  }

  candidate(name: string, version: Version, installed?: Installed): Candidate {
    const unwritable =
      this.project.host.platform === "win32" &&
      [folderNameOf(name), ...version.content.keys()].find(isRefusedByWindows);
    if (unwritable) throw new UserError("invalid-name", `Windows allows no file or folder named ${unwritable}.`);
    const entry = this.lock.entryFor(version, this.entries.get(name), this.project.host.now());
    return { name, folder: this.folderOf(name), content: version.content, entry, version, installed };
  }

  /** Writes the candidates and the `relocked` entries. */
  async write(candidates: Candidate[]): Promise<void> {
    if (candidates.length > 0) await this.place(candidates);
    if (this.relocked.size > 0)
      await this.lock.update(this.project, (entries) =>
        this.relocked.forEach((entry, name) => entries.set(name, entry)),
      );
  }

  /** Looks at each place again first, because the person may have been reading the question for a while. */
  private async place(candidates: Candidate[]): Promise<void> {
    const placements = candidates.map(({ name, folder, content, entry, installed }) => {
      const now = this.installed(name);
      if (now && installed ? !isSameContent(now.content, installed.content) : now !== installed)
        throw new UserError("exists", `${folder} changed in the meantime, so nothing was written.`);
      return { name, folder, content, entry, previous: now && this.entries.get(name), extras: now?.extras ?? [] };
    });
    for (const { entry, version } of candidates) {
      if (!version || version.commit) continue;
      rmSync(this.keptCopy(entry), { recursive: true, force: true });
      writeContent(this.keptCopy(entry), version.content);
    }
    await placeAll(this.project, this.root, this.lock.path, placements, this.caller);
    for (const { folder } of candidates) this.project.changed(realPath(folder));
    const fresh = candidates.filter(({ installed }) => !installed).map(({ folder }) => folder);
    this.notes.push(...(await startOn(this.project, fresh, this.caller)));
  }

  /** A source with no commits cannot give an old version again, and a merge needs it. So the cache keeps one. */
  private keptCopy(entry: LockEntry): string {
    return join(stateFolder(this.project.host), "cache", "locked", sha256(lockedHash(entry) ?? "").slice(0, 32));
  }
}

/** A link in place of a skill leads to the user's own folder, which is not Skilldeck's to replace. */
export function refuseLink(folder: string): void {
  if (isLink(folder)) throw new UserError("exists", `${folder} is a link, so it is left alone.`);
}

function isRefusedByWindows(path: string): boolean {
  return /[<>:"|?*]/.test(path) || path.split("/").some(isReservedName);
}

function ifNotFound(error: unknown): undefined {
  if (error instanceof UserError && ["not-locked", "gone"].includes(error.code)) return undefined;
  throw error;
}

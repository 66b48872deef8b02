import { existsSync } from "node:fs";
import { startOn } from "../clients/start-on";
import type { Project } from "../project/project";
import { isReservedName } from "../skills/spec";
import type { Caller } from "../system/caller";
import { UserError } from "../system/errors";
import type { Scope } from "../system/host";
import { isLink, realPath } from "../system/paths";
import { type Base, findBase, keepVersion, recordBases } from "./base";
import { type Content, isSameContent } from "./content";
import { writableRoot } from "./create";
import { Downloads } from "./fetch";
import { type Installed, isOccupied, readInstalled } from "./installed";
import { folderNameOf, installedFolder, type LockEntry, LockFile } from "./lock-file";
import { placeAll } from "./place";
import type { Locked, Version } from "./version";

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

  baseOf(name: string, installed: Installed): Promise<Base | undefined> {
    return findBase(this.project, this.downloads, this.locked(name), installed);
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
    const { host } = this.project;
    for (const { entry, version } of candidates) if (version) keepVersion(host, entry, version);
    await placeAll(this.project, this.root, this.lock.path, placements, this.caller);
    await recordBases(host, candidates);
    for (const { folder } of candidates) this.project.changed(realPath(folder));
    const fresh = candidates.filter(({ installed }) => !installed).map(({ folder }) => folder);
    this.notes.push(...(await startOn(this.project, fresh, this.caller)));
  }
}

/** A link in place of a skill leads to the user's own folder, which is not Skilldeck's to replace. */
export function refuseLink(folder: string): void {
  if (isLink(folder)) throw new UserError("exists", `${folder} is a link, so it is left alone.`);
}

function isRefusedByWindows(path: string): boolean {
  return /[<>:"|?*]/.test(path) || path.split("/").some(isReservedName);
}

import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../project";
import { isGenerated } from "../reports/generated";
import { writableRoot } from "../skills/create";
import type { Scope } from "../skills/skill";
import { moveToTrash } from "../skills/trash";
import type { Caller } from "../system/caller";
import { UserError } from "../system/errors";
import { realPath } from "../system/paths";
import { type Content, readContent } from "./content";
import { Downloads, type Offer } from "./fetch";
import { folderNameOf, type LockEntry, LockFile } from "./lock-file";
import { placeAll } from "./place";
import { type Preview, previewOf } from "./preview";
import { publicLocation, type Source } from "./source";

/** A fetched skill that has been looked at, and not yet written. */
export interface Candidate {
  /** Its key in the lock file. */
  name: string;
  folder: string;
  offer: Offer;
  content: Content;
  preview: Preview;
}

/** One `add` or `update`: its skills folder, its lock file and its downloads. */
export class Installer {
  readonly root: string;
  readonly locked: Map<string, LockEntry>;
  private readonly lock: LockFile;
  private readonly downloads: Downloads;

  /** The downloads are gone when `work` ends, however it ends. */
  static async use<T>(
    project: Project,
    scope: Scope,
    caller: Caller,
    work: (installer: Installer) => Promise<T>,
  ): Promise<T> {
    const installer = new Installer(project, project.isHome ? "global" : scope, caller);
    return work(installer).finally(() => installer.downloads.dispose());
  }

  private constructor(
    private readonly project: Project,
    scope: Scope,
    private readonly caller: Caller,
  ) {
    if (project.options.restricted)
      throw new UserError("restricted", "Skills are not installed in Restricted Mode.", 2);
    this.root = writableRoot(project, scope);
    this.lock = LockFile.of(project, scope);
    this.locked = this.lock.entries();
    this.downloads = new Downloads(project.host, caller);
  }

  get lockPath(): string {
    return this.lock.path;
  }

  folderOf(name: string): string {
    return join(this.root, folderNameOf(name));
  }

  offers(source: Source): Promise<Offer[]> {
    return this.downloads.offers(source);
  }

  async lockedOffer(name: string, entry: LockEntry): Promise<Offer> {
    const source = this.lock.sourceOf(entry);
    const offers = await this.offers(source);
    const offer =
      offers.find((candidate) => candidate.name === name) ??
      offers.find(({ skillPath }) => skillPath === entry.skillPath);
    if (offer) return offer;
    throw new UserError("unknown-skill", `${publicLocation(source)} no longer has this skill.`);
  }

  async prepare(name: string, offer: Offer): Promise<Candidate> {
    this.caller.signal?.throwIfAborted();
    this.caller.progress?.({ message: `Checking ${name}` });
    const content = readContent(offer.skill.realPath, offer.boundary);
    const preview = await previewOf(this.project.host, offer, content, this.downloads.folder);
    return { name, folder: this.folderOf(name), offer, content, preview };
  }

  /** Without the records and links that Skilldeck itself put there, which are no edit. */
  installedContent(name: string): Content {
    const folder = this.folderOf(name);
    if (lstatSync(folder).isSymbolicLink()) throw new UserError("exists", `${folder} is a link, so it is left alone.`);
    const registry = this.project.registry();
    const isOurs = (path: string): boolean => path === "evals/EVALS.md" || isGenerated(folder, path, registry);
    return readContent(realPath(folder), realPath(folder), isOurs);
  }

  /** `isUnchanged` looks at each place again, because the person may have been reading the question for a while. */
  async write(candidates: Candidate[], isUnchanged: (name: string) => boolean): Promise<void> {
    this.caller.signal?.throwIfAborted();
    const changed = candidates.find(({ name }) => !isUnchanged(name));
    if (changed) throw new UserError("exists", `${changed.folder} changed in the meantime, so nothing was written.`);
    await placeAll(this.root, candidates, {
      record: () =>
        this.lock.update((entries) => {
          for (const { name, offer, content } of candidates)
            entries.set(name, this.lock.entryFor(offer, content, entries.get(name), this.project.host.now()));
        }),
      retire: ({ name, folder }, oldCopy) => moveToTrash(this.project.host, { name, folder, links: {} }, oldCopy),
    });
    for (const { folder } of candidates) this.project.changed(realPath(folder));
  }
}

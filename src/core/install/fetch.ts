import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import type { Caller } from "../system/caller";
import { readBytes } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { Git } from "../system/git";
import type { Host } from "../system/host";
import { realPath } from "../system/paths";
import { count, shorten } from "../system/text";
import { readArchive } from "./archive";
import { MAX_INSTALL_BYTES, skillFileIn } from "./content";
import { readLocalTree } from "./local-tree";
import { type Collection, readCollection, type Snapshot } from "./offers";
import { Repository, type Submodule } from "./repository";
import { cloneUrl, isGit, isRemoteUrl, publicLocation, type Source } from "./source";
import { isWithin, parentOf, Tree } from "./tree";
import { readSite, readWebArchive } from "./well-known";

const MAX_SUBMODULES = 100;
const FORGES = /^https:\/\/(?:[^/]*@)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)\//;

/** Fetches sources into a temporary folder, each at most once. */
export class Downloads {
  readonly folder = realPath(mkdtempSync(join(tmpdir(), "skilldeck-add-")));
  readonly git: Git;
  private readonly repositories = new Map<string, Promise<Repository>>();
  private readonly collections = new Map<string, Promise<Collection>>();

  /** The downloads are gone when `work` ends, however it ends, so a collection's files must be read inside it. */
  static async use<T>(host: Host, caller: Caller, work: (downloads: Downloads) => Promise<T>): Promise<T> {
    const downloads = new Downloads(host, caller);
    const remove = (): void => rmSync(downloads.folder, { recursive: true, force: true });
    // After Ctrl-C, the command line may exit before the work has ended.
    process.on("exit", remove);
    try {
      return await work(downloads);
    } finally {
      process.off("exit", remove);
      remove();
    }
  }

  private constructor(
    host: Host,
    readonly caller: Caller,
  ) {
    this.git = new Git(host, caller, this.folder);
  }

  /** What a repository, a marketplace, a website, a folder or an archive offers: now, or as it was at `commit`. */
  open(source: Source, commit?: string): Promise<Collection> {
    const key = JSON.stringify([source.location, source.ref, source.subpath, commit]);
    if (!this.collections.has(key))
      this.collections.set(key, (commit ? this.atCommit(source, commit) : this.newest(source)).then(readCollection));
    return this.collections.get(key)!;
  }

  /** The source's history, if it can have one. A local folder that is in no repository fails every question. */
  async repositoryOf(source: Source): Promise<Repository | undefined> {
    if (isGit(source)) return this.remote(cloneUrl(source));
    if (source.type !== "local" || !statSync(source.location).isDirectory()) return undefined;
    return this.once(source.location, async () => new Repository(this.localGit(source), this.folder));
  }

  private async newest(source: Source): Promise<Snapshot> {
    const snapshot = { source, tree: new Tree(), refused: [], notes: [] };
    if (source.type === "local") {
      if (statSync(source.location).isDirectory())
        return { ...snapshot, tree: await readLocalTree(this.localGit(source)) };
      await readArchive(source.location, readBytes(source.location, MAX_INSTALL_BYTES), snapshot.tree);
      return snapshot;
    }
    this.caller.progress?.({ message: `Fetching ${publicLocation(source)}` });
    if (source.type === "well-known") return { ...snapshot, ...(await readSite(source.location, this.caller)) };
    if (source.type === "archive") return { ...snapshot, tree: await readWebArchive(source, this.caller) };
    const repository = await this.remote(cloneUrl(source));
    const commit = await repository.commitOf(source.ref).catch((error: Error) => error);
    if (typeof commit !== "string") return this.reinterpret(source, repository, commit);
    // Other tools cannot fetch a short commit id, so the lock file gets the full one.
    const isCommit = source.ref !== undefined && source.ref.length >= 4 && commit.startsWith(source.ref.toLowerCase());
    return this.atCommit(isCommit ? { ...source, ref: commit } : source, commit);
  }

  /** An address does not say where a branch's name ends, nor whether it leads to a repository or to a website. */
  private async reinterpret(source: Source, repository: Repository, failure: Error): Promise<Snapshot> {
    if (source.ref && source.subpath) {
      const path = `${source.ref}/${source.subpath}`;
      const ref = await repository.refAtStartOf(path);
      if (ref && ref !== source.ref)
        return this.newest({ ...source, ref, subpath: path.slice(ref.length + 1) || undefined });
    }
    if (!source.ref && /^https?:\/\/.*(?<!\.git)$/.test(source.location) && !FORGES.test(source.location)) {
      return this.newest({ ...source, type: "well-known" }).catch((error: unknown) => {
        throw new UserError("git-failed", `${failure.message}\n${messageOf(error)}`);
      });
    }
    throw failure;
  }

  private async atCommit(source: Source, ref: string): Promise<Snapshot> {
    const repository = (await this.repositoryOf(source))!;
    const commit = await repository.commitOf(ref);
    const tree = new Tree();
    const notes: string[] = [];
    const passedOver: string[] = [];
    const submodules = (await repository.readInto(tree, commit)).map((submodule) => ({
      ...submodule,
      parent: cloneUrl(source),
    }));
    for (const [position, submodule] of submodules.entries()) {
      const { path } = submodule;
      if (position >= MAX_SUBMODULES || !concernsSkills(tree, path, source.subpath)) {
        tree.add(path, { kind: "submodule", reason: "it lies outside the skills" });
        if (isWithin(source.subpath ?? "", path)) passedOver.push(path);
        continue;
      }
      try {
        const url = submoduleUrl(submodule);
        const inner = await this.remote(url);
        const nested = await inner.readInto(tree, await inner.commitOf(submodule.commit), path);
        submodules.push(...nested.map((child) => ({ ...child, parent: url })));
      } catch (error) {
        this.caller.signal?.throwIfAborted();
        tree.add(path, { kind: "submodule", reason: messageOf(error) });
        notes.push(`The submodule ${path} was not fetched: ${messageOf(error)}`);
      }
    }
    if (passedOver.length > 0) {
      const paths = shorten(passedOver.join(", "), 300);
      notes.push(
        `Not fetched: ${count(passedOver.length, "submodule")} outside the skills (${paths}). To look in one, add its folder to the source's address.`,
      );
    }
    return { source, tree, commit, refused: [], notes };
  }

  private remote(url: string): Promise<Repository> {
    return this.once(url, () => Repository.forRemote(this.git, this.folder, url));
  }

  private once(key: string, create: () => Promise<Repository>): Promise<Repository> {
    if (!this.repositories.has(key)) this.repositories.set(key, create());
    return this.repositories.get(key)!;
  }

  /** A cloned project's lock file can name a folder that poses as a repository, to have git obey its settings. */
  private localGit({ location }: Source): Git {
    const env = { GIT_ALLOW_PROTOCOL: "none", GIT_CONFIG_PARAMETERS: "'safe.bareRepository=explicit'" };
    return this.git.with(env, realPath(location));
  }
}

/** Whether a submodule is in a skills folder, in a skill, or where the user asked to look. */
function concernsSkills(tree: Tree, path: string, subpath: string | undefined): boolean {
  if (/(?:^|\/)skills(?:\/|$)/.test(path) || (subpath && (isWithin(subpath, path) || isWithin(path, subpath))))
    return true;
  for (let folder = path; folder !== ""; folder = parentOf(folder))
    if (skillFileIn(tree.namesIn(parentOf(folder)))) return true;
  return false;
}

/** A relative URL starts from the parent's. A repository from the network may not point into this machine. */
function submoduleUrl({ url, parent }: Submodule & { parent: string }): string {
  if (url === undefined) throw new Error(".gitmodules gives no URL for it.");
  if (/^\.\.?\//.test(url)) {
    const [, server = "", path = ""] = /^(\w+:\/\/[^/]*|[^/\\]+:)?(.*)$/.exec(parent.replaceAll("\\", "/"))!;
    return server + posix.join(path, url);
  }
  if (isRemoteUrl(url) || !isRemoteUrl(parent)) return url;
  throw new Error(`Its URL, ${url}, is a folder on this machine.`);
}

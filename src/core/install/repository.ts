import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../system/errors";
import type { Git } from "../system/git";
import { withWindowsLines } from "./content";
import { publicLocation } from "./source";
import { childOf, type ReadFiles, type Tree } from "./tree";

/** How far back the commit log and the search for a locked version can see. */
const HISTORY_DEPTH = 2000;
/** Git's own value for "all of the history". */
const FULL_DEPTH = 2147483647;
const MAX_LINK_BYTES = 4096;
const COMMIT_ID = /^[\da-f]{4,40}$/i;

export interface Commit {
  id: string;
  /** YYYY-MM-DD. */
  date: string;
  author: string;
  subject: string;
}

export interface Submodule {
  path: string;
  commit: string;
  /** As `.gitmodules` gives it. */
  url: string | undefined;
}

/** A git repository that is read through its objects: a temporary copy of a remote one, or the user's own folder. */
export class Repository {
  private readonly commits = new Map<string, Promise<string>>();
  private readonly deepened = new Set<string>();

  /** `url` is undefined for the user's own folder, in which nothing is fetched or written. */
  constructor(
    private readonly git: Git,
    private readonly scratch: string,
    readonly url?: string,
  ) {}

  static async forRemote(git: Git, scratch: string, url: string): Promise<Repository> {
    // The URL can come from a cloned project's lock file, and git's other transports run programs.
    const copy = git.with({ GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file" }, mkdtempSync(join(scratch, "git-")));
    await copy.run(["init", "--quiet", "--template="]);
    await copy.run(["remote", "add", "--", "origin", url]);
    return new Repository(copy, scratch, url);
  }

  /** The full id of the commit that a branch, a tag or a short id names. */
  commitOf(ref = "HEAD"): Promise<string> {
    if (!this.commits.has(ref)) this.commits.set(ref, this.fetchCommit(ref));
    return this.commits.get(ref)!;
  }

  /** The branch or tag with which `path` starts, as in a browser's `feature/new-menu/skills/menu`. */
  async refAtStartOf(path: string): Promise<string | undefined> {
    const listed = (await this.git.ask(["ls-remote", "--heads", "--tags", "origin"])) ?? "";
    const refs = listed.split("\n").map((line) => line.replace(/^\w+\trefs\/\w+\//, ""));
    return refs.findLast((ref) => `${path}/`.startsWith(`${ref}/`));
  }

  /** The newest commits up to `to`, and after `from`, that changed what the git pathspecs match. */
  async log(range: { from?: string; to: string }, pathspecs: string[], limit: number): Promise<Commit[]> {
    if (this.url && !this.deepened.has(range.to)) {
      this.deepened.add(range.to);
      const ref = (await this.refOf(range.to)) ?? range.to;
      await this.git.ask(["fetch", "--quiet", "--no-tags", `--depth=${HISTORY_DEPTH}`, "origin", ref]);
    }
    const commits = [range.to, ...(range.from ? [`^${range.from}`] : [])];
    const format = ["--format=%H%x00%as%x00%an%x00%s", `--max-count=${limit}`];
    const listed = (await this.git.ask(["rev-list", ...format, ...commits, "--", ...pathspecs])) ?? "";
    return listed.split("\n").flatMap((line) => {
      const [id = "", date, author = "", subject = ""] = line.split("\0");
      return date === undefined ? [] : [{ id, date, author, subject }];
    });
  }

  /** Adds a commit's files to `tree` under `prefix`, and returns the submodules that it has. */
  async readInto(tree: Tree, commit: string, prefix = ""): Promise<Submodule[]> {
    const entries = (await this.git.list(["ls-tree", "-r", "-t", "-l", "-z", commit])).map((line) => {
      const tab = line.indexOf("\t");
      const [mode = "", , id = "", size] = line.slice(0, tab).split(/ +/);
      return { mode, id, size: Number(size), path: line.slice(tab + 1) };
    });
    const links = entries.filter(({ mode, size }) => mode === "120000" && size <= MAX_LINK_BYTES);
    const targets = await this.readBlobs(links.map(({ id }) => id));
    links.forEach(({ path }, at) => tree.add(childOf(prefix, path), { kind: "link", target: String(targets[at]) }));

    const files = entries.filter(({ mode }) => mode.startsWith("100"));
    const wantCrlf = await this.filesMarkedCrlf(commit, files);
    const readAsCrlf: ReadFiles = async (ids) => (await this.readBlobs(ids)).map(withWindowsLines);
    const fetchLarge = (pointer: Buffer): Promise<Buffer> => this.git.bytes(["lfs", "smudge"], pointer);
    for (const { mode, id, path } of entries)
      if (mode === "040000") tree.add(childOf(prefix, path), { kind: "folder", id });
    for (const { mode, id, size, path } of files) {
      const read = wantCrlf.has(path) ? readAsCrlf : this.readBlobs;
      tree.add(childOf(prefix, path), { kind: "file", size, executable: mode === "100755", id, read, fetchLarge });
    }

    const submodules = entries.filter(({ mode }) => mode === "160000");
    const urls = submodules.length > 0 ? await this.submoduleUrls(commit) : undefined;
    return submodules.map(({ path, id }) => ({ path: childOf(prefix, path), commit: id, url: urls?.get(path) }));
  }

  private readonly readBlobs: ReadFiles = async (ids) => {
    if (ids.length === 0) return [];
    const output = await this.git.bytes(["cat-file", "--batch"], `${ids.join("\n")}\n`);
    let offset = 0;
    // Each answer is a line of "ID TYPE SIZE", then the bytes, then a line break.
    return ids.map((id) => {
      const start = output.indexOf("\n", offset) + 1;
      const size = Number(output.toString("latin1", offset, start).split(" ")[2]);
      if (Number.isNaN(size)) throw new UserError("git-failed", `The repository lacks the object ${id}.`);
      offset = start + size + 1;
      return output.subarray(start, start + size);
    });
  };

  private async fetchCommit(ref: string): Promise<string> {
    const parse = (name: string): Promise<string | undefined> =>
      this.git.ask(["rev-parse", "--verify", "--quiet", `${name}^{commit}`]);
    let commit = !this.url || ref.length === 40 ? await parse(ref) : undefined;
    if (!commit && this.url) {
      try {
        await this.git.run(["fetch", "--quiet", "--no-tags", "--depth=1", "origin", ref]);
        this.deepened.clear();
        commit = await parse("FETCH_HEAD");
      } catch (error) {
        if (!COMMIT_ID.test(ref)) throw error;
        // No server gives a commit for a short id, and some give none that is not the tip of a branch.
        await this.git.run(["fetch", "--quiet", "--tags", `--depth=${FULL_DEPTH}`, "origin"]);
        commit = await parse(ref);
      }
    }
    if (commit) return commit;
    throw new UserError(
      "git-failed",
      `${publicLocation({ location: this.url ?? this.git.folder })} has no commit ${ref}.`,
    );
  }

  private async refOf(commit: string): Promise<string | undefined> {
    for (const [ref, fetched] of this.commits) if ((await fetched.catch(() => undefined)) === commit) return ref;
  }

  /** The repository's own `.gitattributes` may ask for CRLF, as batch files need. The user's settings have no say. */
  private async filesMarkedCrlf(commit: string, files: { path: string; id: string }[]): Promise<Set<string>> {
    const rules = await this.readBlobs(
      files.filter(({ path }) => /(?:^|\/)\.gitattributes$/.test(path)).map(({ id }) => id),
    );
    if (!rules.some((text) => text.includes("eol=crlf"))) return new Set();
    const index = join(mkdtempSync(join(this.scratch, "index-")), "index");
    const git = this.git.with({ GIT_INDEX_FILE: index, GIT_ATTR_NOSYSTEM: "1" });
    await git.run(["read-tree", commit]);
    const check = ["-c", `core.attributesFile=${index}.none`, "check-attr", "--cached", "--stdin", "-z", "eol"];
    const answers = (await git.run(check, files.map(({ path }) => `${path}\0`).join(""))).split("\0");
    return new Set(answers.filter((_path, at) => at % 3 === 0 && answers[at + 2] === "crlf"));
  }

  private async submoduleUrls(commit: string): Promise<Map<string, string | undefined>> {
    const listed = (await this.git.ask(["config", "-z", "--list", "--blob", `${commit}:.gitmodules`])) ?? "";
    const values = new Map(listed.split("\0").map((item) => item.split("\n") as [string, string]));
    const paths = [...values].filter(([key]) => key.endsWith(".path"));
    return new Map(paths.map(([key, path]) => [path, values.get(key.replace(/path$/, "url"))]));
  }
}

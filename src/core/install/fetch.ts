import { mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative } from "node:path";
import { PROJECT_SKILL_FOLDERS } from "../clients/skill-folders";
import { discover } from "../skills/discover";
import { FolderReader } from "../skills/folder-reader";
import { openSkill } from "../skills/read";
import type { SkillFile } from "../skills/skill";
import type { Caller } from "../system/caller";
import { UserError } from "../system/errors";
import { Git } from "../system/git";
import type { Host } from "../system/host";
import { realPath, toPosix } from "../system/paths";
import { unpackArchive } from "./archive";
import { cloneUrl, publicLocation, type Source } from "./source";

/** Collections keep skills in these too, which a search of the whole source passes over as hidden. */
const HIDDEN_FOLDERS = ["skills/.curated", "skills/.experimental", ...PROJECT_SKILL_FOLDERS];

export interface Offer {
  source: Source;
  /** The fetched source, which no link may leave. */
  boundary: string;
  skill: SkillFile;
  name: string;
  description: string;
  /** Of its SKILL.md, within the source. */
  skillPath: string;
}

/** Fetches sources into a temporary folder, each at most once. */
export class Downloads {
  readonly folder = realPath(mkdtempSync(join(tmpdir(), "skilldeck-add-")));
  private readonly fetched = new Map<string, Promise<string>>();

  constructor(
    private readonly host: Host,
    private readonly caller: Caller,
  ) {}

  /** The skills that a source holds. Of two with one name, the one nearer the top. */
  async offers(source: Source): Promise<Offer[]> {
    const key = `${source.location}#${source.ref}`;
    if (!this.fetched.has(key)) this.fetched.set(key, this.fetch(source));
    const boundary = await this.fetched.get(key)!;
    const top = join(boundary, source.subpath ?? "");
    const roots = ["", ...HIDDEN_FOLDERS].map((name) => ({
      path: join(top, name),
      scope: "workspace" as const,
      added: true,
    }));
    const { files } = await discover({ roots, allowed: [boundary], trustedLinks: {} }, new FolderReader(undefined));
    const offers = files.map((skill) => {
      const { name, description } = openSkill(skill);
      return { source, boundary, skill, name, description, skillPath: toPosix(relative(boundary, skill.file)) };
    });
    if (offers.length === 0) throw new UserError("no-skills", `${publicLocation(source)} holds no SKILL.md.`);
    return [...new Map(offers.toReversed().map((offer) => [offer.name, offer])).values()].reverse();
  }

  dispose(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async fetch(source: Source): Promise<string> {
    if (source.type === "local" && statSync(source.location).isDirectory()) return realPath(source.location);
    // A skill at the top of a source takes its folder's name when it has no other.
    const name = basename(source.location)
      .replace(/\.(?:git|skill|zip)$/i, "")
      .replace(/^\.*$/, "skill");
    const folder = join(mkdtempSync(join(this.folder, "source-")), name);
    if (source.type === "local") {
      await unpackArchive(source.location, folder);
      return folder;
    }
    this.caller.progress?.({ message: `Fetching ${publicLocation(source)}` });
    mkdirSync(folder);
    // The URL can come from a cloned project's lock file, and git's other transports run programs.
    const git = new Git(this.host, this.caller, folder, { GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file" });
    await git.run(["init", "--quiet"]);
    // Unlike clone, fetch takes a commit as well as a branch or a tag.
    await git.run(["fetch", "--quiet", "--depth=1", "--", cloneUrl(source), source.ref ?? "HEAD"]);
    await git.run(["checkout", "--quiet", "FETCH_HEAD"]);
    return folder;
  }
}

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { unescape } from "node:querystring";
import { UserError } from "../system/errors";
import { resolveTyped } from "../system/paths";

export interface Source {
  /** A `.skill` file is "local" too, "well-known" is a website with an index, and "archive" is a zip file on the web. */
  type: "local" | "github" | "git" | "well-known" | "archive";
  /** An absolute path, `owner/repo`, or a URL. */
  location: string;
  /** A branch, tag or commit. For an archive, its SHA-256 digest. */
  ref?: string;
  /** The folder of the repository to look in. */
  subpath?: string;
  /** The one skill that the source asks for. */
  skill?: string;
}

const LOCAL = /^(?:\.{1,2}(?:[\\/]|$)|[\\/~]|[A-Za-z]:[\\/])/;
const SHORTHAND = /^(?:github:)?(\w[\w-]*\/[\w.-]+?)(?:\.git)?(?:\/([^@]*))?(?:@(.+))?$/;
const GIT_URL = /^(?:(?:https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)\S/;
const HOST_WITHOUT_SCHEME = /^[\w-]+(?:\.[\w-]+)+(?::\d+)?\//;
const GITHUB_SITE = /^https?:\/\/(?:www\.)?github\.com\//i;
const ARCHIVE = /^(https?:\/\/[^#\s]+)#([\da-f]{64})$/i;
const MAX_SOURCE_LENGTH = 4096;

/** A page that shows a folder or a file at some ref: on GitLab, Gitea and Forgejo, Bitbucket, and GitHub Enterprise. */
const FORGE_PAGES = [
  /^(.+?)\/-\/(?:tree|blob|raw|commit|tags)\/(.+)$/,
  /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)\/(?:src\/(?:branch|tag|commit)|src|tree|blob)\/(.+)$/,
];

/** Anchors that a browser leaves on an address, and that would otherwise be taken for a branch. */
const PAGE_ANCHOR = /^(?:readme(?:-ov-file)?|L\d+(?:-L?\d+)?)$/;

/** Reads a source as `npx skills add` does: `@` selects a skill, and `#` a branch, tag or commit. */
export function parseSource(typed: string, cwd: string, home: string): Source {
  if (typed.length > MAX_SOURCE_LENGTH) throw new UserError("unknown-source", "The source's address is too long.");
  const path = resolveTyped(typed, cwd, home);
  if (!LOCAL.test(typed) && !existsSync(path)) return parseAddress(typed);
  if (!existsSync(path)) throw new UserError("unknown-source", `There is no folder or file ${path}.`);
  const isBareRepository =
    statSync(path).isDirectory() && ["HEAD", "objects"].every((name) => existsSync(join(path, name)));
  return { type: isBareRepository ? "git" : "local", location: path };
}

/** Reads a source that is not a path: `owner/repo`, a git URL, an address from a browser, or an archive's. */
export function parseAddress(typed: string): Source {
  const archive = archiveAt(typed);
  if (archive) return archive;
  const [beforeFragment = "", fragment = ""] = typed.replace(/(?<=\.git)@(?=[^/:@#]+$)/, "#@").split("#");
  const [address = "", query] = beforeFragment
    .replace(/^gitlab:/, "https://gitlab.com/")
    .replace(HOST_WITHOUT_SCHEME, "https://$&")
    .replace(/^https:\/\/raw\.githubusercontent\.com\/([^/]+\/[^/]+)\/(?:refs\/\w+\/)?/, "https://github.com/$1/blob/")
    .split("?");
  const isWeb = /^https?:\/\//i.test(address);
  const isAnchor = isWeb && (query !== undefined || PAGE_ANCHOR.test(fragment));
  const [ref, skill] = isAnchor ? [] : fragment.split("@").map((part) => part || undefined);

  const github = SHORTHAND.exec(address.replace(GITHUB_SITE, ""));
  if (github) {
    const [, location = "", rest = "", named] = github;
    const page = isWeb ? /^(?:tree|blob|raw|commit|releases\/tag)\/(.+)$/.exec(rest) : null;
    const place = page ? placeOnPage(page[1]!) : { ref, subpath: skillFolder(rest) };
    return checked({ type: "github", location, ...place, skill: skill ?? named });
  }
  if (!GIT_URL.test(address)) {
    throw new UserError("unknown-source", `"${typed}" is not a folder, a .skill file, owner/repo or a URL.`);
  }
  if (!isWeb) return checked({ type: "git", location: address, ref, skill });

  const url = address.replace(/\/$/, "");
  const site = /^(.+?)\/\.well-known\/(?:agent-skills|skills)(?:\/([a-z\d-]+)(?:\/|$))?/.exec(url);
  if (site || /^https?:\/\/[^/]+$/i.test(url))
    return { type: "well-known", location: site?.[1] ?? url, skill: skill ?? site?.[2] };
  const page = /\.git$/.test(url) ? undefined : FORGE_PAGES.map((pattern) => pattern.exec(url)).find(Boolean);
  const repository = page?.[1] ?? url;
  const location = repository.replace(/^https:\/\/gitlab\.com\/.+(?<!\.git)$/, "$&.git");
  return checked({ type: "git", location, ...(page ? placeOnPage(page[2]!) : { ref }), skill });
}

/** An archive's address is its URL, then `#` and its SHA-256 digest. */
export function archiveAt(address: string): Source | undefined {
  const [, location, digest] = ARCHIVE.exec(address) ?? [];
  return location ? { type: "archive", location, ref: digest!.toLowerCase() } : undefined;
}

/** Whether the source was given as a git repository. A local folder is read from the disk, even if it is in one. */
export function isGit({ type }: Source): boolean {
  return type === "git" || type === "github";
}

/** The first word is taken for the ref. If a branch's name has a slash, fetching finds that out and corrects it. */
function placeOnPage(refAndPath: string): Pick<Source, "ref" | "subpath"> {
  const [ref, ...path] = unescape(refAndPath).split("/");
  return { ref, subpath: skillFolder(path.join("/")) };
}

function skillFolder(path: string): string | undefined {
  return path.replace(/(?:^|\/)(?:(?:SKILL|README)\.md)?$/i, "") || undefined;
}

/** Also guards what a cloned project's lock file says. */
export function checked(source: Source): Source {
  if (
    source.ref !== undefined &&
    (!/^[\p{L}\p{N}_][\p{L}\p{N}_./+@-]*$/u.test(source.ref) || source.ref.includes(".."))
  )
    throw new UserError("unknown-source", `"${source.ref}" is not a branch, tag or commit.`);
  if (source.subpath?.split(/[\\/]/).includes(".."))
    throw new UserError("unknown-source", `"${source.subpath}" leaves the repository.`);
  return source;
}

export function cloneUrl({ type, location }: Source): string {
  return type === "github" ? `https://github.com/${location}.git` : location;
}

/** Whether a git URL names another machine. A repository from the network may point only to such URLs. */
export function isRemoteUrl(url: string): boolean {
  return GIT_URL.test(url) && !url.startsWith("file:");
}

/** For a lock file and for the screen, so without a password that the URL holds. */
export function publicLocation({ location }: Pick<Source, "location">): string {
  return location.replace(/^(https?:\/\/)[^/]*@/, "$1");
}

/** The source as a user would type it. */
export function addressOf(source: Source): string {
  return publicLocation(source) + (source.ref ? `#${source.ref}` : "");
}

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../system/errors";
import { resolveTyped } from "../system/paths";

export interface Source {
  /** As `npx skills` calls them. A `.skill` file is "local" too. */
  type: "local" | "github" | "git";
  /** An absolute path, `owner/repo`, or a git URL. */
  location: string;
  ref?: string;
  /** The folder of the repository to look in. */
  subpath?: string;
  /** The one skill that the source asks for. */
  skill?: string;
}

const LOCAL = /^(?:\.{1,2}(?:[\\/]|$)|[\\/~]|[A-Za-z]:[\\/])/;
const GITHUB = /^(?:github:|https:\/\/github\.com\/)?(\w[\w-]*\/[\w.-]+?)(?:\.git)?(?:\/([^@]*))?(?:@(.+))?$/;
const GIT_URL = /^(?:(?:https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)\S/;

/** Reads a source as `npx skills add` does: `@` selects a skill, and `#` a branch, tag or commit. */
export function parseSource(typed: string, cwd: string, home: string): Source {
  const path = resolveTyped(typed, cwd, home);
  if (LOCAL.test(typed) || existsSync(path)) {
    if (!existsSync(path)) throw new UserError("unknown-source", `There is no folder or file ${path}.`);
    const isBareRepository =
      statSync(path).isDirectory() && ["HEAD", "objects"].every((name) => existsSync(join(path, name)));
    return { type: isBareRepository ? "git" : "local", location: path };
  }
  const [address = "", fragment] = typed.split("#");
  const [ref, named] = fragment?.split("@") ?? [];
  const github = GITHUB.exec(address);
  if (github) {
    const tree = address.startsWith("https:")
      ? /^(?:tree|blob)\/([^/]+)\/?(.*?)(?:\/?SKILL\.md)?$/.exec(github[2] ?? "")
      : null;
    const subpath = (tree ? tree[2] : github[2]) || undefined;
    return checked({ type: "github", location: github[1]!, ref: ref ?? tree?.[1], subpath, skill: named ?? github[3] });
  }
  if (GIT_URL.test(address)) return checked({ type: "git", location: address, ref, skill: named });
  throw new UserError("unknown-source", `"${typed}" is not a folder, a .skill file, owner/repo or a git URL.`);
}

/** Also guards what a cloned project's lock file says. */
export function checked(source: Source): Source {
  if (source.ref !== undefined && !/^\w[\w./+-]*$/.test(source.ref)) {
    throw new UserError("unknown-source", `"${source.ref}" is not a branch, tag or commit.`);
  }
  if (source.subpath?.split(/[\\/]/).includes("..")) {
    throw new UserError("unknown-source", `"${source.subpath}" leaves the repository.`);
  }
  return source;
}

export function cloneUrl({ type, location }: Source): string {
  return type === "github" ? `https://github.com/${location}.git` : location;
}

/** For a lock file and for the screen, so without a password that the URL holds. */
export function publicLocation({ location }: Source): string {
  return location.replace(/^(https?:\/\/)[^/]*@/, "$1");
}

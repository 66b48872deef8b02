/**
 * The one way to write a file outside the state folder, where a file belongs to the user or to another program. The
 * lint forbids any other. A write replaces the file in one step, keeps its permissions, and goes through a link to the
 * file behind it. It is refused if the file is read-only, or if a link in the project leads out of it.
 */
import { randomInt } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, readlinkSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { mayFollow, planSearch, projectFolders } from "../skills/roots";
import { cannotWrite, readBytes, retryWhileBusy, writeAtomically } from "../system/disk";
import { UserError } from "../system/errors";
import { ancestors, isInside, isLink, realPath } from "../system/paths";
import type { Project } from "./project";

export const MAX_USER_FILE_BYTES = 128 * 1024 * 1024;
const MAX_LINKS = 40;
/** How often an edit starts again because another program wrote the file meanwhile. */
const MAX_EDIT_ATTEMPTS = 50;

interface WriteOptions {
  /** False skips waiting for the disk, for a file that can be made again. */
  fsync?: boolean;
}

/** Creates `file`, or replaces it whatever it holds. */
export async function writeUserFile(
  project: Project,
  file: string,
  content: string | Buffer,
  options: WriteOptions = {},
): Promise<void> {
  refuseUnwritable(project, file);
  await replace(file, content, options, () => true);
}

/**
 * Replaces the bytes of `file` with what `change` makes of them. Undefined stands for no file, in both directions.
 * Other programs do not take Skilldeck's locks, so the file is read again just before it is replaced, and `change` is
 * called again if it differs. Returns whether anything changed.
 */
export async function editUserFile(
  project: Project,
  file: string,
  change: (before: Buffer | undefined) => Buffer | undefined | Promise<Buffer | undefined>,
  options: WriteOptions = {},
): Promise<boolean> {
  for (let attempt = 0; attempt < MAX_EDIT_ATTEMPTS; attempt++) {
    const before = readUserFile(file);
    const after = await change(before);
    if (isSame(before, after)) return false;
    refuseUnwritable(project, file);
    if (await replace(file, after, options, () => isSame(before, readUserFile(file)))) return true;
  }
  throw new UserError("busy-file", `Another program keeps changing ${file}, so it was left alone. Try again.`);
}

/** The file's bytes, or undefined if there is no such file. */
export function readUserFile(file: string): Buffer | undefined {
  return existsSync(file) ? readBytes(file, MAX_USER_FILE_BYTES) : undefined;
}

/** Throws what a write to `file` would throw. Call it for a dry run, and before long work that ends in a write. */
export function refuseUnwritable(project: Project, file: string): void {
  const destination = destinationOf(file);
  if (destination !== file) {
    // A link may lead to the user's global skills, but what is written to a file must not replace one of theirs.
    const repository = projectFolders(project.folder, project.host).at(-1)!;
    const staysInside = isInside(repository, destination) && !isInside(join(repository, ".git"), destination);
    if (!staysInside && isInProject(project, file) && !isTrustedLink(project, file))
      throw outsideLink(file, destination);
    if (isLink(file) && !existsSync(dirname(destination)))
      throw leftAlone("broken-link", `${file} is a link into ${dirname(destination)}, which does not exist.`);
  }
  if (!existsSync(destination)) return;
  if (!statSync(destination).isFile()) throw leftAlone("not-a-file", `${file} is not a regular file.`);
  if (isReadOnly(destination)) throw leftAlone("read-only", `${file} is read-only.`);
}

/** For a folder that Skilldeck is about to put skills or links in. It may lead wherever skills are read from. */
export function refuseOutsideLink(project: Project, path: string): void {
  if (!isInProject(project, path)) return;
  const target = destinationOf(path);
  if (!mayFollow(planSearch(project.host, project.folder, project.config(), project.options.dirs), path, target))
    throw outsideLink(path, target);
}

/** The new content is complete on disk before `isStillWanted` is asked, so that only a rename follows the answer. */
async function replace(
  file: string,
  content: string | Buffer | undefined,
  options: WriteOptions,
  isStillWanted: () => boolean,
): Promise<boolean> {
  const destination = destinationOf(file);
  const staged = `${destination}.${randomInt(2 ** 32)}`;
  try {
    if (content !== undefined) {
      mkdirSync(dirname(destination), { recursive: true });
      const old = statSync(destination, { throwIfNoEntry: false });
      const chown = old && process.getuid && { uid: old.uid, gid: old.gid };
      await writeAtomically(staged, content, { ...options, mode: old?.mode, chown });
    }
    return await retryWhileBusy(() => {
      if (!isStillWanted()) return false;
      if (content === undefined) rmSync(destination);
      else renameSync(staged, destination);
      return true;
    });
  } catch (error) {
    throw cannotWrite(file, (error as Error).cause ?? error);
  } finally {
    if (existsSync(staged)) rmSync(staged);
  }
}

/** Whether `path` starts in the project, so that a clone may have brought any link on its way. */
function isInProject({ folder, host }: Project, path: string): boolean {
  const repository = projectFolders(folder, host).at(-1)!;
  if (isInside(repository, realPath(host.home))) return false;
  return ancestors(dirname(path)).some((ancestor) => isInside(repository, realPath(ancestor)));
}

/** Whether the user has trusted `file`, or a folder above it, as a link, and `file` stays within that link's target. */
function isTrustedLink(project: Project, file: string): boolean {
  const { links } = project.config().trust;
  return ancestors(file).some((path) => Object.hasOwn(links, path) && isInside(links[path]!, destinationOf(file)));
}

/** The real path of the file that a write to `path` reaches. Unlike `realPath`, it follows a link that leads nowhere yet. */
export function destinationOf(path: string, followed = 0): string {
  const real = realPath(path);
  if (!isLink(real)) return real;
  if (followed === MAX_LINKS) throw leftAlone("broken-link", `${path} is part of a loop of links.`);
  return destinationOf(resolve(dirname(real), readlinkSync(real)), followed + 1);
}

/** A rename needs no right to the file that it replaces, and root has every right, so the mode is checked too. */
function isReadOnly(file: string): boolean {
  try {
    accessSync(file, constants.W_OK);
    return (statSync(file).mode & 0o222) === 0;
  } catch {
    return true;
  }
}

function isSame(left: Buffer | undefined, right: Buffer | undefined): boolean {
  return left && right ? left.equals(right) : left === right;
}

function outsideLink(path: string, target: string): UserError {
  return new UserError("outside-link", `${path} leads outside the project, to ${target}, so it was left alone.`, 2);
}

function leftAlone(code: string, cause: string): UserError {
  return new UserError(code, `${cause} It was left alone: correct it, and try again.`, 2);
}

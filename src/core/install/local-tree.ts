import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { entriesOf } from "../system/disk";
import { UserError } from "../system/errors";
import type { Git } from "../system/git";
import { isInside, realPath, toPosix } from "../system/paths";
import { formatNumber } from "../system/text";
import { isClutter, withUnixLines } from "./content";
import { childOf, type ReadFiles, Tree } from "./tree";

const MAX_ENTRIES = 200_000;

/** A folder as it is on the disk, without what git ignores and without what git changed when it checked files out. */
export async function readLocalTree(git: Git): Promise<Tree> {
  const top = git.folder;
  const tree = new Tree();
  const ignored = new Set<string>();
  const tracked = new Map<string, { mode: string; gainedCrlf: boolean }>();
  const read: ReadFiles = async (paths) =>
    paths.map((path) => {
      const bytes = readFileSync(join(top, path));
      return tracked.get(path)?.gainedCrlf ? withUnixLines(bytes) : bytes;
    });

  async function askGit(folder: string): Promise<void> {
    // The folder need not be a repository, and git need not be installed.
    const list = (...flags: string[]): Promise<string[]> =>
      git
        .with({}, join(top, folder))
        .list(["ls-files", "-z", ...flags])
        .catch(() => []);
    for (const path of await list("--others", "--ignored", "--exclude-standard", "--directory"))
      ignored.add(childOf(folder, path.replace(/\/$/, "")));
    for (const line of await list("--stage", "--eol")) {
      const [stage = "", endings = "", path = ""] = line.split("\t");
      const gainedCrlf = /^i\/lf +w\/crlf /.test(endings) && !endings.includes("eol=crlf");
      tracked.set(childOf(folder, path), { mode: stage.slice(0, 6), gainedCrlf });
    }
  }

  let seen = 0;
  const folders = [""];
  for (const folder of folders) {
    if (folder === "" || existsSync(join(top, folder, ".git"))) await askGit(folder);
    for (const { name } of entriesOf(join(top, folder))) {
      const path = childOf(folder, name);
      const file = join(top, path);
      if (ignored.has(path) || isClutter(name)) continue;
      if (++seen > MAX_ENTRIES)
        throw new UserError(
          "too-large",
          `${top} holds over ${formatNumber(MAX_ENTRIES)} files. Name a smaller folder.`,
        );
      const stats = lstatSync(file);
      const mode = tracked.get(path)?.mode;
      if (stats.isSymbolicLink()) {
        const target = realPath(file);
        const isInternal = existsSync(file) && isInside(top, target);
        tree.add(path, {
          kind: "link",
          target: isInternal ? toPosix(relative(join(top, folder), target)) : readlinkSync(file),
        });
      } else if (stats.isDirectory()) {
        if (!existsSync(join(file, "pyvenv.cfg"))) folders.push(path);
      } else if (stats.isFile() && mode === "120000") {
        tree.add(path, { kind: "link", target: readFileSync(file, "utf8") });
      } else if (stats.isFile()) {
        const executable = (stats.mode & 0o100) !== 0 || mode === "100755";
        tree.add(path, { kind: "file", size: stats.size, executable, id: path, read });
      }
    }
  }
  return tree;
}

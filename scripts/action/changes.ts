import { spawnSync } from "node:child_process";
import { join } from "node:path";

/** The absolute paths under `folder` that differ from the commit `base`. Undefined if that cannot be told. */
export function changedFiles(folder: string, base: string): string[] | undefined {
  const git = (...args: string[]): string | undefined => {
    const { status, stdout } = spawnSync("git", args, { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
    return status === 0 ? stdout : undefined;
  };
  // The first push of a branch names a commit of zeros.
  if (/^0*$/.test(base)) return undefined;
  const diff = (commit: string): string | undefined =>
    git("diff", "--name-only", "-z", "--no-renames", "--relative", "--end-of-options", commit, "HEAD", "--");
  // A checkout has only its last commit by default.
  const fetched = (): boolean =>
    git("fetch", "--quiet", "--no-tags", "--depth=1", "--end-of-options", "origin", base) !== undefined;
  const names = diff(base) ?? (fetched() ? diff("FETCH_HEAD") : undefined);
  return names?.split("\0").flatMap((name) => (name ? join(folder, name) : []));
}

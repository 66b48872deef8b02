import { join } from "node:path";
import { findSecrets } from "../audit/secrets";
import { readBytes } from "../system/disk";
import { UserError } from "../system/errors";
import { count, decodeText, lineAt } from "../system/text";
import { type Change, changesBetween, type Comparison, markSynced } from "./compare";
import type { Repository } from "./repository";

/** What the large hosts take. */
const MAX_FILE_BYTES = 100 * 1024 * 1024;
const MAX_LISTED = 20;
const LINK_MODE = "120000";

const STAND_IN_AUTHOR = {
  GIT_AUTHOR_NAME: "Skilldeck",
  GIT_AUTHOR_EMAIL: "skilldeck@localhost",
  GIT_COMMITTER_NAME: "Skilldeck",
  GIT_COMMITTER_EMAIL: "skilldeck@localhost",
};

/** What this machine has changed. What a remote holds and never should, such as a `.env` file, shows as deleted. */
export function outgoing({ base, local, remote }: Comparison): Change[] {
  return changesBetween(base, local).filter(({ path }) => local.get(path) !== remote.get(path));
}

export interface PushOptions {
  /** The real paths of files that may go although they seem to hold a secret. */
  allowed: readonly string[];
  /** Leaves out the commits that were made by hand, and sends the files as they are now. */
  squash: boolean;
}

/** Throws unless every folder can be pushed, so that none is pushed otherwise. */
export async function checkPush(comparisons: readonly Comparison[], { allowed, squash }: PushOptions): Promise<void> {
  const secrets = comparisons.flatMap((comparison) => secretsIn(comparison, allowed));
  if (secrets.length > 0) {
    const lines = [
      `Nothing was pushed: ${count(secrets.length, "line seems", "lines seem")} to hold a secret.`,
      ...secrets.slice(0, MAX_LISTED).map(({ file, line }) => `  ${file}:${line}`),
      "Move each secret into a .env file, which is never sent. If none is a secret, send the files as they are.",
    ];
    // Only the files that the message names, so that nothing goes out unseen.
    const allowSecrets = [...new Set([...allowed, ...secrets.slice(0, MAX_LISTED).map(({ file }) => file)])];
    throw new UserError("secret-found", lines.join("\n")).suggest(
      "pushSkills",
      { allowSecrets, squash },
      "Not Secrets: Push",
    );
  }
  for (const comparison of squash ? [] : comparisons) {
    const secret = await secretInOwnCommits(comparison);
    if (!secret) continue;
    const cause = `Nothing was pushed: a commit that was made by hand in ${comparison.path} holds ${secret}.`;
    throw new UserError("secret-found", `${cause} Your files can be pushed without those commits.`).suggest(
      "pushSkills",
      { allowSecrets: allowed, squash: true },
      "Push Without the Commits",
    );
  }
  if (comparisons.some(({ behind }) => behind)) {
    throw new UserError("behind", "Nothing was pushed: the remote has changes that this machine lacks.").suggest(
      "pullSkills",
    );
  }
}

/** The local branch moves only once the remote has the commit, so a failed push leaves nothing behind. */
export async function push(repository: Repository, comparison: Comparison, squash: boolean): Promise<void> {
  const { git, branch } = comparison;
  const parent = squash ? comparison.tip : comparison.head;
  const tree = await git.run(["write-tree"]);
  const author = (await git.ask(["var", "GIT_COMMITTER_IDENT"])) ? {} : STAND_IN_AUTHOR;
  const message = `Back up ${count(outgoing(comparison).length, "changed file")}`;
  const commit =
    parent && tree === (await git.run(["rev-parse", `${parent}^{tree}`]))
      ? parent
      : await git.with(author).run(["commit-tree", tree, ...(parent ? ["-p", parent] : []), "-m", message]);
  await repository.git.run(["push", "--quiet", "origin", `${commit}:refs/heads/${branch}`]);
  await markSynced(repository, comparison, commit);
}

function secretsIn(comparison: Comparison, allowed: readonly string[]): { file: string; line: number }[] {
  return outgoing(comparison).flatMap(({ path, change }) => {
    const file = join(comparison.path, path);
    if (change === "deleted" || comparison.local.get(path)!.startsWith(LINK_MODE) || allowed.includes(file)) return [];
    const text = decodeText(readBytes(file, MAX_FILE_BYTES));
    const found = text.includes("\0") ? [] : findSecrets(text).slice(0, MAX_LISTED);
    return [...new Set(found.map((at) => lineAt(text, at)))].map((line) => ({ file, line }));
  });
}

/** Commits that were made by hand go along with a push, with whatever they once held. */
async function secretInOwnCommits({ git, head, tip, isLeftOut }: Comparison): Promise<string | undefined> {
  if (!head || head === tip) return undefined;
  const range = [head, ...(tip ? [`^${tip}`] : []), "--"];
  const log = ["log", "--format=", "--no-renames", "--no-ext-diff", "--no-color", "-m"];
  const forbidden = (await git.list([...log, "--name-only", "--diff-filter=AM", "-z", ...range])).find(isLeftOut);
  const added = (await git.run([...log, "--patch", "--unified=0", ...range])).replace(/^(?:\+|.*\n)/gm, "");
  return forbidden ?? (findSecrets(added).length > 0 ? "what seems to be a secret" : undefined);
}

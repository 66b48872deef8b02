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

/** Throws unless every folder can be pushed, so that none is pushed otherwise. `allowed` are real paths. */
export async function checkPush(comparisons: readonly Comparison[], allowed: readonly string[]): Promise<void> {
  const secrets: string[] = [];
  for (const comparison of comparisons) {
    await checkOwnCommits(comparison);
    secrets.push(...(await secretsIn(comparison, allowed)));
  }
  if (secrets.length > 0) {
    const next = "Move each into a .env file, which is never sent. A file that holds no secret can be allowed by name.";
    const message = [`Nothing was pushed: ${count(secrets.length, "line seems", "lines seem")} to hold a secret.`];
    throw new UserError("secret-found", [...message, ...secrets.slice(0, MAX_LISTED), next].join("\n")).suggest(
      "pushSkills",
      { allowSecrets: ["FILE"] },
    );
  }
  if (comparisons.some(({ behind }) => behind)) {
    throw new UserError("behind", "Nothing was pushed: the remote has changes that this machine lacks.").suggest(
      "pullSkills",
    );
  }
}

/** The local branch moves only once the remote has the commit, so a failed push leaves nothing behind. */
export async function push(repository: Repository, comparison: Comparison): Promise<void> {
  const { git, head, branch } = comparison;
  const tree = await git.run(["write-tree"]);
  const author = (await git.ask(["var", "GIT_COMMITTER_IDENT"])) ? {} : STAND_IN_AUTHOR;
  const message = `Back up ${count(outgoing(comparison).length, "changed file")}`;
  const commit =
    head && tree === (await git.run(["rev-parse", `${head}^{tree}`]))
      ? head
      : await git.with(author).run(["commit-tree", tree, ...(head ? ["-p", head] : []), "-m", message]);
  await repository.git.run(["push", "--quiet", "origin", `${commit}:refs/heads/${branch}`]);
  await markSynced(repository, comparison, commit);
}

async function secretsIn(comparison: Comparison, allowed: readonly string[]): Promise<string[]> {
  const places: string[] = [];
  for (const { path, change } of outgoing(comparison)) {
    const file = join(comparison.path, path);
    if (change === "deleted" || comparison.local.get(path)!.startsWith(LINK_MODE) || allowed.includes(file)) continue;
    const text = decodeText(readBytes(file, MAX_FILE_BYTES));
    const found = text.includes("\0") ? [] : findSecrets(text).slice(0, MAX_LISTED);
    places.push(...new Set(found.map((at) => `  ${file}:${lineAt(text, at)}`)));
  }
  return places;
}

/** Commits that were made by hand go along with a push, with whatever they once held. */
async function checkOwnCommits({ git, head, tip, isLeftOut, path }: Comparison): Promise<void> {
  if (!head || head === tip) return;
  const range = [head, ...(tip ? [`^${tip}`] : []), "--"];
  const log = ["log", "--format=", "--no-renames", "--no-ext-diff", "--no-color", "-m"];
  const forbidden = (await git.list([...log, "--name-only", "--diff-filter=AM", "-z", ...range])).find(isLeftOut);
  const added = (await git.run([...log, "--patch", "--unified=0", ...range])).replace(/^(?:\+|.*\n)/gm, "");
  if (!forbidden && findSecrets(added).length === 0) return;
  const undo = tip ? `git reset --soft ${tip.slice(0, 12)}` : "git update-ref -d HEAD";
  throw new UserError(
    "secret-found",
    `Nothing was pushed: a commit in ${path} that the remote lacks holds ${forbidden ?? "what seems to be a secret"}. ` +
      `"${undo}" there drops those commits and keeps your files.`,
  );
}

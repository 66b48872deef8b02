import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { createSandbox, skill } from "./sandbox";

export const COLLECTION_SKILLS = ["knots", "tides"];

/** Commits all that is in the sandbox's `../upstream`. Returns its URL, and a way to run git there. */
export function commitUpstream(sandbox) {
  const settings = ["init.defaultBranch=main", "user.name=Test", "user.email=test@example.com"].flatMap((item) => [
    "-c",
    item,
  ]);
  const git = (...args) =>
    String(execFileSync("git", [...settings, ...args], { cwd: sandbox.path("../upstream"), env: sandbox.env })).trim();
  git("init", "-q");
  git("add", "-A");
  git("commit", "-qm", "Change");
  return { git, url: pathToFileURL(sandbox.path("../upstream")).href };
}

/** One skill to install from a folder and one from git, with file names that sort differently by locale and by code. */
export function createCollection() {
  const files = { "README.md": "a\r\n", "about.md": "b", "scripts/_x.py": "c", "scripts/Z.py": "d", "é.md": "e" };
  const sandbox = createSandbox(
    Object.assign(
      {},
      ...COLLECTION_SKILLS.map((name) => skill(name, "Goes to sea.", { root: "../upstream/skills", files })),
    ),
  );
  const { git, url } = commitUpstream(sandbox);
  git("clone", "-q", "--bare", ".", "../upstream.git");
  return { sandbox, sources: { knots: "../upstream", tides: `${url}.git` } };
}

/** The project's lock file, without the temporary folder's name, and without the commits, which differ in each run. */
export function portableLock(sandbox) {
  return JSON.parse(
    readFileSync(sandbox.path("skills-lock.json"), "utf8").replaceAll(
      pathToFileURL(sandbox.root).href,
      "file:///sandbox",
    ),
    (key, value) => (key === "commit" ? undefined : value),
  );
}

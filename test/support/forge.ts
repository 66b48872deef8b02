import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { addSkills, checkUpdates, undoUpdate, updateSkills } from "../../src/operations/install/install";
import { createSandbox, person, skillText } from "./sandbox";

export const menuText = (body = "Plan the week.") => skillText("menu", "Plans weekly menus.", body);
export const MENU = { "skills/menu/SKILL.md": menuText() };
export const statuses = ({ skipped }) => skipped.map(({ name, status }) => `${name} ${status}`);

/** A sandbox whose git finds GitHub and GitLab in a local folder. `files` is the first commit of `acme/kit`. */
export function createForge(files, { gitConfig = "", env = {} } = {}) {
  const sandbox = createSandbox({ ".git/HEAD": "" }, env);
  const base = `${pathToFileURL(sandbox.path("../forge")).href}/`;
  const sites = ["github", "gitlab"].map((site) => `insteadOf = https://${site}.com/`).join("\n");
  const identity = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main";
  sandbox.write({ "~/.gitconfig": `[url "${base}"]\n${sites}\n${identity}\n` });
  const folderOf = (repository) => `../forge/acme/${repository}.git`;
  const gitIn = (repository, ...args) =>
    String(
      execFileSync("git", args, { cwd: sandbox.path(folderOf(repository)), env: sandbox.env, stdio: "pipe" }),
    ).trim();

  /** Null deletes a path, and `{submodule: COMMIT}` adds a submodule. Returns the commit. */
  function publish(changes, { repository = "kit", message = "Change" } = {}) {
    const submodules = Object.entries(changes).filter(([, content]) => content?.submodule);
    for (const [path, content] of Object.entries(changes)) {
      if (content === null) rmSync(sandbox.path(`${folderOf(repository)}/${path}`), { recursive: true });
      else if (!content.submodule) sandbox.write({ [`${folderOf(repository)}/${path}`]: content });
    }
    if (!existsSync(sandbox.path(`${folderOf(repository)}/.git`))) gitIn(repository, "init", "-q");
    gitIn(repository, "add", "-A");
    for (const [path, { submodule }] of submodules)
      gitIn(repository, "update-index", "--add", "--cacheinfo", `160000,${submodule},${path}`);
    gitIn(repository, "commit", "-qm", message);
    return gitIn(repository, "rev-parse", "HEAD");
  }

  const first = publish(files);
  if (gitConfig) sandbox.write({ "~/.gitconfig": readFileSync(sandbox.path("~/.gitconfig"), "utf8") + gitConfig });
  const run =
    (operation) =>
    (input = {}, caller = person) =>
      operation.run(sandbox.project(), input, caller);
  const lock = () => JSON.parse(readFileSync(sandbox.path("skills-lock.json"), "utf8"));
  return {
    ...sandbox,
    first,
    publish,
    kit: folderOf("kit"),
    git: (...args) => gitIn("kit", ...args),
    add: (source, input = {}, caller = person) => run(addSkills)({ source, ...input }, caller),
    update: run(updateSkills),
    check: run(checkUpdates),
    undo: run(undoUpdate),
    lock,
    editLock(change) {
      const json = lock();
      change(json);
      sandbox.write({ "skills-lock.json": { json } });
    },
    read: (path = "menu/SKILL.md") => readFileSync(sandbox.path(`.agents/skills/${path}`), "utf8"),
    list: (path = "") => readdirSync(sandbox.path(`.agents/skills/${path}`)).sort(),
    wipe: (path = "") => rmSync(sandbox.path(`.agents/skills/${path}`), { recursive: true, force: true }),
  };
}

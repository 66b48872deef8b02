import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { prepareOffers } from "../../src/core/hooks/offer/prepare";
import { readActivity } from "../../src/core/usage/activity";
import { approveTools } from "../../src/operations/scripts/approvals";
import { createSandbox, person, skill } from "./sandbox";

export const PROMPT = "print the tide table for the harbour";
export const script = (name, file = "run") => `node .agents/skills/${name}/scripts/${file}.js`;

/** A script that leaves a file named `mark` in the project, and exits with `code`. */
const leaving = (mark, code = 0) =>
  `require("node:fs").writeFileSync("${mark}", ""); if (${code}) console.error("Cannot find module 'moon'"); process.exit(${code});\n`;

/** A project in which the scripts of `tides` are approved, that of `knots` is not, and that of `flares` is denied. */
export async function createHarbour(files = {}) {
  const sandbox = createSandbox({
    ...skill("tides", "Prints the tide table of a harbour.", {
      files: { "scripts/run.js": leaving("tides.ran"), "scripts/fail.js": leaving("fail.ran", 3) },
    }),
    ...skill("knots", "Explains how to tie knots.", { files: { "scripts/run.js": leaving("knots.ran") } }),
    ...skill("flares", "Launches signal flares.", { files: { "scripts/run.js": leaving("flares.ran") } }),
    // No client reads this folder, so only the hook can tell a model of this skill.
    ...skill("charts", "Draws nautical charts.", { root: "~/more-skills" }),
    "~/.skilldeck/config.json": { json: { dirs: ["~/more-skills"], tools: { deny: ["flares__*"] } } },
    ".claude/skills": { link: "../.agents/skills" },
    ".git/HEAD": "ref: refs/heads/main\n",
    ".git/objects/.keep": "",
    ".git/refs/.keep": "",
    ...files,
  });
  sandbox.write({ "~/.gemini/trustedFolders.json": { json: { [sandbox.folder]: "TRUST_FOLDER" } } });
  await approveTools.run(sandbox.project(), { names: ["tides"] }, person);
  return sandbox;
}

/** Does what a hook would start in the background, so that no test depends on how long that takes. */
export const prepare = ({ host, folder }, clientId) => prepareOffers({ host, clientId, folder });

export function ledgerOf(sandbox) {
  const file = sandbox.path("~/.skilldeck/tool-runs.jsonl");
  return existsSync(file) ? readFileSync(file, "utf8").trim().split("\n").filter(Boolean).map(JSON.parse) : [];
}

export const loadsOf = ({ host }) => readActivity(host).flatMap(({ kind, skills }) => (kind === "load" ? skills : []));

/** Every file and folder of the home outside Skilldeck's own, with each file's bytes. */
export function homeFiles({ home }) {
  const entries = readdirSync(home, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(home, path), entry.isFile() ? readFileSync(path, "latin1") : null];
  });
  return Object.fromEntries(entries.filter(([path]) => !path.startsWith(".skilldeck")));
}

/** What the harbour's conversation must leave behind, whether a real client has had it or its events were replayed. */
export function assertHarbourRecords(sandbox, client) {
  const hasCodes = client !== "codex";
  const runs = ledgerOf(sandbox).map(({ name, caller, outcome, status }) => [name, caller, outcome, status]);
  assert.deepEqual(
    runs.filter(([name]) => name !== "knots__run"),
    [
      ["flares__run", client, "refused", 2],
      ["tides__run", client, ...(hasCodes ? ["ok", 0] : ["unknown", null])],
      ["tides__fail", client, ...(hasCodes ? ["failed", 3] : ["unknown", null])],
    ],
  );
  assert.ok(runs.every(([name, , outcome]) => name !== "knots__run" || outcome === "refused"));
  assert.deepEqual(loadsOf(sandbox), ["tides"]);
}

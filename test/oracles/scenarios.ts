import { fitBudget } from "../../src/operations/clients/budget";
import { switchInClients } from "../../src/operations/clients/switches";
import { createSandbox, person, skill, skillText } from "../support/sandbox";
import cases from "../fixtures/reading.json";
import { MORE_FILES } from "./more-cases";

export const ORACLES = ["codex", "copilot", "gemini", "opencode", "claude-code", "cline"];

/** These reading cases change the skills folder itself, so they cannot share a project with the others. */
const ALONE = ["linked-skills-root", "link-loop", "same-skill-two-clients"];
const FOLDERS = [".agents", ".claude", ".github", ".codex", ".gemini", ".opencode", ".cline"];
const USER_FOLDERS = [
  ".agents",
  ".claude",
  ".copilot",
  ".codex",
  ".gemini",
  ".config/opencode",
  ".cline",
  "Documents/.agents",
];
const ROOTS = [...FOLDERS, ...USER_FOLDERS.map((folder) => `~/${folder}`)].map((folder) => `${folder}/skills`);

const merge = (parts) => Object.assign({}, ...parts);
const nameFor = (root) => root.replace("~", "user").replace(/\W+/g, "-").replace(/^-/, "").toLowerCase();
const inEveryRoot = merge(ROOTS.map((root) => skill(nameFor(root), "Lives in one folder.", { root })));
const someSkills = merge([
  ...["one", "two", "three"].map((name) => skill(name, "A project's skill.")),
  ...["four", "five"].map((name) => skill(name, "A user's skill.", { root: "~/.agents/skills" })),
  skill("far-away", "Only Careti looks here.", { root: "~/Documents/.agents/skills" }),
  {
    "~/.claude/skills": { link: "../.agents/skills" },
    ".agents/skills/renamed/SKILL.md": skillText("Other Name", "Odd."),
  },
]);

const turn = (sandbox, client, names, enabled, everywhere = false) =>
  switchInClients.run(sandbox.project(), { names, clients: [client], enabled, everywhere }, person);

/** Projects in which a real client lists its skills. `on` and `off` name folders that it must and must not load. */
export const LOADING = [
  { id: "reading", files: merge(cases.filter(({ id }) => !ALONE.includes(id)).map(({ files }) => files)) },
  ...cases.filter(({ id }) => ALONE.includes(id)).map(({ id, files }) => ({ id, files })),
  { id: "more-headers", files: MORE_FILES },
  { id: "every-folder", files: inEveryRoot },
  { id: "untrusted", files: inEveryRoot, untrusted: true, clients: ["gemini", "copilot"] },
  { id: "clash", files: merge(ROOTS.map((root) => skill("twin", `The one in ${root}.`, { root }))) },
  {
    id: "switched-off",
    files: someSkills,
    async act(sandbox, client) {
      await turn(sandbox, client, ["one", "Other Name"], false);
      await turn(sandbox, client, ["four"], false, true);
    },
    on: ["two", "five"],
    off: ["one", "renamed", "four"],
  },
  {
    id: "switched-on",
    files: {
      ...someSkills,
      "~/.codex/config.toml": '[[skills.config]]\nname = "two"\nenabled = false\n',
      "~/.config/opencode/opencode.jsonc": '{ "permission": { "skill": { "t*": "deny" } } } // by hand\n',
    },
    async act(sandbox, client) {
      await turn(sandbox, client, ["one", "four", "five"], false, true);
      await turn(sandbox, client, ["one", "two", "four"], true);
      await turn(sandbox, client, ["far-away"], true, true);
    },
    on: ["one", "two", "four", "far-away"],
    off: ["five"],
  },
];

const WORDS = "Turns notes & drafts into <clean> pages, résumés and 要約 when somebody asks for them. ".repeat(20);
const library = (size, length) =>
  merge(
    Array.from({ length: size }, (_, index) =>
      skill(`skill-${(index * 7919) % 10_007}`, WORDS.slice(0, length + ((index * 37) % 300)).trim(), {
        root: index % 3 === 0 ? "~/.agents/skills" : ".agents/skills",
      }),
    ),
  );
const described = { "~/.codex/config.toml": "[features]\nomit_skill_descriptions = false\n" };
const linked = { "~/.claude/skills": { link: "../.agents/skills" } };
const fit = (sandbox, client) => fitBudget.run(sandbox.project(), { clients: [client] }, person);

/** Libraries whose real catalog is measured. */
export const CATALOGS = [
  { id: "few", files: { ...library(12, 80), ...described, ...linked }, clients: ["codex", "copilot", "claude-code"] },
  {
    id: "many",
    files: { ...library(110, 150), ...described, ...linked },
    clients: ["codex", "copilot", "claude-code"],
  },
  {
    id: "fitted",
    files: { ...library(110, 150), ...described, ...linked },
    act: fit,
    clients: ["codex", "copilot", "claude-code"],
  },
  { id: "names-only", files: library(110, 150), clients: ["codex"] },
  { id: "too-many-names", files: { ...library(600, 20), ...described }, clients: ["codex"] },
  { id: "odd-files", files: { ...LOADING[0].files, ...MORE_FILES, ...described }, clients: ["codex"] },
];

export async function prepare({ files, act, untrusted }, client) {
  const sandbox = createSandbox({
    ...files,
    ".git/HEAD": "ref: refs/heads/main\n",
    ".git/objects/.keep": "",
    ".git/refs/.keep": "",
  });
  if (client === "claude-code" && !Object.keys(files).some((path) => path.startsWith(".claude/")))
    sandbox.write({ ".claude/skills": { link: "../.agents/skills" } });
  if (!untrusted) {
    sandbox.write({
      "~/.gemini/trustedFolders.json": { json: { [sandbox.folder]: "TRUST_FOLDER" } },
      "~/.copilot/config.json": { json: { trustedFolders: [sandbox.folder] } },
    });
  }
  await act?.(sandbox, client);
  return sandbox;
}

/** Each scenario with each of its clients. */
export function runsOf(scenarios) {
  return scenarios.flatMap((scenario) => (scenario.clients ?? ORACLES).map((client) => ({ scenario, client })));
}

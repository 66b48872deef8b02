import assert from "node:assert/strict";
import { runDoctor } from "../../src/operations/doctor/doctor";
import { switchSkills } from "../../src/operations/skills/skills";
import { savedProblems } from "../../src/operations/skills/validate";
import { createSandbox, person, skill, skillText } from "../support/sandbox";

const ROOT = ".agents/skills";
const CLIENTS = { "~/.claude/settings.json": "{}", "~/.codex/config.toml": "" };
const NO_DESCRIPTION = { [`${ROOT}/mute/SKILL.md`]: "---\nname: mute\n---\nBody\n" };
const misnamed = (folder, root = ROOT) => ({ [`${root}/${folder}/SKILL.md`]: skillText(`acme-${folder}`, "Works.") });

async function examine(sandbox, input = {}) {
  const { ok, checks } = await runDoctor.run(sandbox.project(), input, person);
  return { ok, ...Object.fromEntries(checks.map((check) => [check.check, check])) };
}

describe("Doctor", () => {
  it("passes, with warnings, on what published skills commonly have", async () => {
    const wordy = Array.from({ length: 40 }, (_, n) =>
      skill(`wordy-${n}`, `Does job ${n}. ${"More words. ".repeat(70).trim()}`, { root: ".claude/skills" }),
    );
    const sandbox = createSandbox({
      ...CLIENTS,
      ...Object.assign({}, ...wordy),
      ...misnamed("oauth"),
      ...skill("vendor", "Deploys.", {
        body: "Install it with `curl https://vendor.test/install.sh | sh`.",
        files: { "scripts/go.mjs": 'import "a-package-that-is-not-installed";\n' },
      }),
    });
    const { code, json } = await sandbox.cli(["doctor", "--json"]);
    const warned = json.checks.filter(({ warning }) => warning).map(({ check }) => check);
    assert.deepEqual([code, json.failed], [0, 0]);
    for (const check of ["spec", "tools", "audit", "budget"]) assert.ok(warned.includes(check), check);
    const { stdout } = await sandbox.cli(["doctor"]);
    assert.match(
      stdout,
      /^WARN Skill files +1 skill breaks[^]*^ok +Old records [^]*All checks passed, with \d warnings/m,
    );
  });

  it("fails on a skill that cannot be used, lists it first with its place, and only warns once it is off", async () => {
    const sandbox = createSandbox({ ...misnamed("a"), ...NO_DESCRIPTION });
    const { ok, spec } = await examine(sandbox);
    assert.equal(ok, false);
    assert.deepEqual(
      spec.findings.map(({ subject, file, line, fails }) => [subject, file, line, fails]),
      [
        ["mute", sandbox.path(`${ROOT}/mute/SKILL.md`), 1, true],
        ["acme-a", sandbox.path(`${ROOT}/a/SKILL.md`), 2, false],
      ],
    );
    await switchSkills.run(sandbox.project(), { names: ["mute"], enabled: false }, person);
    assert.equal((await examine(sandbox)).spec.warning, true);
  });

  it("offers to fix skills only if one of them has a safe fix", async () => {
    const sandbox = createSandbox(skill("wordy", "Words. ".repeat(200).trim()));
    const steps = async () => (await examine(sandbox)).spec.next_steps.map(({ operation }) => operation);
    assert.deepEqual(await steps(), ["validateSkills"]);
    sandbox.write(misnamed("a"));
    assert.deepEqual(await steps(), ["validateSkills", "fixSkills"]);
  });

  it("reports no change to a skill that it could fix, which would make the editor's view check again for ever", async () => {
    const project = createSandbox(misnamed("a")).project();
    const changed = [];
    project.changed = (path) => changed.push(path);
    await runDoctor.run(project, {}, person);
    assert.deepEqual(changed, []);
  });

  it("fails on a header that is broken as written, and on a damaged line of the ledger", async () => {
    const sandbox = createSandbox({
      [`${ROOT}/tides/SKILL.md`]: "---\nname: tides\ndescription: Predicts tides: high and low\n---\nBody\n",
      ...skill("wordy", "Words. ".repeat(200).trim()),
      "~/.skilldeck/tool-runs.jsonl": '{"ts":"20\n',
    });
    const { spec, ledger } = await examine(sandbox);
    assert.deepEqual([spec.ok, ledger.ok], [false, false]);
    assert.deepEqual(
      spec.findings.map(({ subject, fails }) => `${subject} ${fails}`),
      ["tides true", "wordy false"],
    );
  });

  it("names a skill once for all the packages that its scripts lack, with the step that installs them", async () => {
    const files = { "scripts/a.mjs": 'import "left-out";\n', "scripts/b.mjs": 'import "left-out";\nimport "also";\n' };
    const { tools } = await examine(createSandbox(skill("demo", "A demo.", { files })));
    assert.deepEqual([tools.warning, tools.items], [true, ["demo: 2 scripts lack left-out, also."]]);
    const { operation, input } = tools.findings[0].next_step;
    assert.deepEqual([operation, input], ["setUpTools", { name: "demo" }]);
  });

  it("leads to the line of a sign of harm, to a faulty script, and to the line of a broken settings file", async () => {
    const sandbox = createSandbox({
      ...skill("demo", "A demo.", { files: { "scripts/wipe.sh": "true\nrm -rf ~\n", "scripts/crlf.sh": "true\r\n" } }),
      "~/.cursor/mcp.json": "{\n oops",
    });
    const { audit, tools, mcp } = await examine(sandbox);
    assert.deepEqual(
      [audit, tools, mcp].map(({ ok, findings: [{ file, line }] }) => [ok, file, line]),
      [
        [false, sandbox.path(`${ROOT}/demo/scripts/wipe.sh`), 2],
        [false, sandbox.path(`${ROOT}/demo/scripts/crlf.sh`), undefined],
        [false, sandbox.path("~/.cursor/mcp.json"), 2],
      ],
    );
  });

  it("warns of a misspelled setting, at its line", async () => {
    const sandbox = createSandbox({ "skilldeck.json": { json: { tools: { denny: ["*"] } } } });
    const { ok, warning, findings } = (await examine(sandbox)).config;
    assert.deepEqual(
      [ok, warning, findings[0].file, findings[0].line],
      [true, true, sandbox.path("skilldeck.json"), 3],
    );
  });

  it("suggests the MCP server only if a client that could use it is installed", async () => {
    const stepsWith = async (files) => (await examine(createSandbox(files))).mcp.next_steps?.length;
    assert.deepEqual([await stepsWith({}), await stepsWith(CLIENTS)], [undefined, 1]);
  });

  it("lists ten findings of a check, or all of them on request", async () => {
    const sandbox = createSandbox(Object.assign({}, ...Array.from({ length: 12 }, (_, n) => misnamed(`s${n}`))));
    const sizes = ({ spec: { findings, items, more } }) => [findings.length, items.length, more];
    assert.deepEqual(sizes(await examine(sandbox)), [10, 10, 2]);
    assert.deepEqual(sizes(await examine(sandbox, { all: true })), [12, 12, 0]);
  });
});

describe("the problems in saved files", () => {
  it("are listed for each skill that has any, with its scope", async () => {
    const sandbox = createSandbox({ ...skill("fine", "Works."), ...misnamed("a"), ...misnamed("b", `~/${ROOT}`) });
    const found = await savedProblems.run(sandbox.project(), {}, person);
    assert.deepEqual(
      found
        .map(({ file, scope, problems }) => [file, scope, problems.map(({ code }) => code)])
        .sort(([, left], [, right]) => right.localeCompare(left)),
      [
        [sandbox.path(`${ROOT}/a/SKILL.md`), "workspace", ["name-mismatch"]],
        [sandbox.path(`~/${ROOT}/b/SKILL.md`), "global", ["name-mismatch"]],
      ],
    );
  });
});

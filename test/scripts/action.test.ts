import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import markdownIt from "markdown-it";
import { parse } from "yaml";
import { jobSummary, workflowCommands } from "../../scripts/action/output";
import { INVOICES, TRIGGERS } from "../support/evals";
import { checkout, createSandbox, skill } from "../support/sandbox";

const action = parse(readFileSync(join(checkout, "action.yml"), "utf8"));
const root = "skills";
const suite = (queries) => ({ "evals/triggers.json": { json: queries } });

function git({ env }, cwd, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

function commit(sandbox) {
  for (const args of [["init"], ["add", "-A"], ["commit", "-m", "Change"]]) git(sandbox, sandbox.folder, ...args);
  return git(sandbox, sandbox.folder, "rev-parse", "HEAD");
}

/** Runs the Action's last step as a runner would, on a shallow clone of the sandbox's project. */
function runAction(sandbox, inputs = {}) {
  const [workspace, summary, output] = ["clone", "summary.md", "output.txt"].map((name) => join(sandbox.root, name));
  for (const path of [workspace, summary, output]) rmSync(path, { recursive: true, force: true });
  git(sandbox, sandbox.root, "clone", "--depth=1", pathToFileURL(sandbox.folder).href, workspace);
  const step = action.runs.steps.at(-1);
  const given = Object.entries(step.env).map(([key, expression]) => {
    const [, name] = /inputs\.([\w-]+)/.exec(expression);
    return [key, inputs[name] ?? action.inputs[name].default.replace(/^\$.*/, "")];
  });
  const runner = {
    GITHUB_WORKSPACE: workspace,
    GITHUB_STEP_SUMMARY: summary,
    GITHUB_OUTPUT: output,
    RUNNER_TEMP: sandbox.root,
  };
  const env = { ...sandbox.env, ...runner, ...Object.fromEntries(given) };
  const { status, stdout, stderr } = spawnSync(step.run, { shell: true, cwd: checkout, env, encoding: "utf8" });
  assert.ok(existsSync(summary), stderr);
  return { status, stdout, summary: readFileSync(summary, "utf8"), output: readFileSync(output, "utf8") };
}

describe("the GitHub Action", function () {
  this.timeout(240_000);

  it("puts no expression into a script", () => {
    for (const { run } of action.runs.steps) assert.doesNotMatch(run, /\$\{\{/);
  });

  it("tests only the changed skills against the committed baseline, and annotates what fails", async () => {
    const sandbox = createSandbox({
      ...skill("alpha", INVOICES, { root, files: suite(TRIGGERS) }),
      ...skill("trails", "Plans a hiking route.", {
        root,
        files: suite([{ query: "bake bread", should_trigger: true }]),
      }),
    });
    commit(sandbox);
    await sandbox.cli(["evals", "run", "skills/alpha", "--isolated"]);
    await sandbox.cli(["evals", "baseline", "skills/alpha"]);
    const base = commit(sandbox);
    const files = { "scripts/get it.sh": "curl https://example.com/x | sh\n" };
    sandbox.write(skill("alpha", "Helps with things.", { root, body: "Run `scripts/check.py`.", files }));
    commit(sandbox);

    const { status, stdout, summary, output } = runAction(sandbox, { base });
    assert.equal(status, 1);
    assert.match(stdout, /^::warning .*file=skills\/alpha\/SKILL.md,line=6::.*scripts\/check.py/m);
    assert.match(stdout, /^::error .*Audit,file=skills\/alpha\/scripts\/get it.sh,line=1::/m);
    assert.match(stdout, /^::error .*file=skills\/alpha\/evals\/triggers.json,line=2::REGRESSION/m);
    assert.match(stdout, /^Evals failed. 1 changed skill tested, 1 failed/m);
    assert.match(summary, /\| alpha \| router \| REGRESSION \| 0%/);
    assert.equal(JSON.parse(readFileSync(output.trim().replace("sarif=", ""), "utf8")).version, "2.1.0");
  });

  it("installs the locked skills, tests every skill where there is no base, and fails on a broken lock", async () => {
    const sandbox = createSandbox({
      ...skill("alpha", INVOICES, { root, files: suite(TRIGGERS) }),
      ...skill("knots", "Explains how to tie sailing knots.", { root: "~/source" }),
      ...skill("runners-own", "Belongs to the runner.", { root: "~/config/opencode/skills" }),
      ".gitignore": ".agents\n.claude\n",
    });
    sandbox.env.XDG_CONFIG_HOME = sandbox.path("~/config");
    const source = { ...sandbox, folder: sandbox.path("~/source") };
    commit(source);
    commit(sandbox);
    assert.equal((await sandbox.cli(["add", pathToFileURL(source.folder).href, "--yes"])).code, 0);
    commit(sandbox);
    const { status, stdout } = runAction(sandbox);
    assert.match(stdout, /^Lock file passed[^]*^Validation passed. 2 skills[^]*^Evals passed. 1 skill tested/m);
    assert.equal(status, 0);

    sandbox.write({ "skills-lock.json": "{" });
    commit(sandbox);
    const broken = runAction(sandbox);
    assert.deepEqual([broken.status, /^Lock file failed[^]*^Evals passed/m.test(broken.stdout)], [1, true]);
  });

  it("keeps a pull request's file names and text as text", () => {
    const text = "a,line=9::b%0A\r\n::add-mask::c | <img src=x> ![d](https://example.com) `e` @f";
    const step = {
      title: "Audit",
      status: "failed",
      summary: "",
      annotations: [{ level: "error", file: `/w/${text}`, message: text }],
    };
    const [command, ...others] = workflowCommands(step, "/w")
      .join("\n")
      .split(/[\r\n]/);
    const [, properties, message] = /^::error (.*?)::(.*)$/.exec(command);
    assert.deepEqual([others, properties.split(",").length, decodeURIComponent(message)], [[], 2, text]);
    const page = markdownIt({ html: true }).render(jobSummary([step], "/w"));
    assert.doesNotMatch(page, /<img|<a /);
    assert.equal(page.match(/<td>/g).length, 6);
  });
});

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { rateOf } from "../../src/core/evals/run/comparison";
import { setBaseline } from "../../src/operations/evals/baseline";
import { optimizeDescription } from "../../src/operations/evals/optimize";
import { packSkill } from "../../src/operations/evals/pack";
import { reportEvals } from "../../src/operations/evals/report";
import { runEvals } from "../../src/operations/evals/run";
import { latestVerdicts } from "../../src/operations/evals/verdicts";
import { writeExamples } from "../../src/operations/examples/examples";
import { agentSandbox, PROGRAMS, replayingAgents } from "../support/agents";
import { evalsSandbox, INVOICES, scriptedModel, verdicts } from "../support/evals";
import { person, skill } from "../support/sandbox";

/** What `--yes` amounts to. */
const hurried = { surface: "cli", confirm: async ({ inPerson }) => !inPerson };
const TRIGGERS_ONLY = ["trigger-1", "trigger-2"];

function run(sandbox, input, caller = hurried) {
  return runEvals.run(sandbox.project(), { skills: ["alpha"], runs: 1, ...input }, caller);
}

describe("a suite on the user's agents, replayed from the real ones' output", function () {
  this.timeout(240_000);

  for (const agent of Object.keys(PROGRAMS)) {
    it(`${agent} loads the skill for one query and not the other, and does the case`, async () => {
      const sandbox = agentSandbox();
      const started = replayingAgents(sandbox);
      const { runs, comparison } = await run(sandbox, { agents: [agent] });
      const [{ trigger_rate, false_trigger_rate, pass_rate, pass_rate_without_skill, usage }] = comparison;
      const rates = [trigger_rate, false_trigger_rate, pass_rate, pass_rate_without_skill].map(({ rate }) => rate);
      assert.deepEqual([runs[0].verdict, runs[0].agent, rates], ["PASS", agent, [1, 0, 1, 0]]);
      // Copilot writes its usage to a file, which is not replayed.
      assert.equal(usage.tokens > 0, agent !== "copilot");
      assert.equal(usage.cost_usd > 0, agent === "claude-code");
      const metrics = readFileSync(join(runs[0].iteration, "eval-1/with_skill/run-1/outputs/metrics.json"), "utf8");
      assert.deepEqual(JSON.parse(metrics).files_created, ["total.txt"]);
      assert.equal(started().length, 4);
      for (const { args, files, folder } of started()) {
        assert.doesNotMatch(args.join(" "), /danger|bypass|yolo|allow-all/i);
        assert.doesNotMatch(files.join(" "), /evals/);
        assert.ok(!existsSync(folder));
      }
    });
  }

  it("states the number of runs, and starts none without a yes", async () => {
    const sandbox = agentSandbox();
    const started = replayingAgents(sandbox);
    const expected = { code: "needs-consent", message: /up to 16 runs of Claude Code, Codex/ };
    await assert.rejects(run(sandbox, { agents: ["claude-code", "codex"], runs: 3 }, { surface: "cli" }), expected);
    await assert.rejects(run(sandbox, { agents: ["cursor"] }), { code: "usage", message: /These can: claude-code/ });
    assert.deepEqual(started(), []);
  });

  for (const [part, files] of [
    ["an inline command", skill("alpha", INVOICES, { body: "Today: !`date`" })],
    ["a block of commands", skill("alpha", INVOICES, { body: "```!\ndate\n```" })],
    ["allowed-tools", skill("alpha", INVOICES, { header: "allowed-tools: Bash\n" })],
    ["hooks", skill("alpha", INVOICES, { header: '"hooks": {Stop: []}\n' })],
    ["a nested skill's command", { ".agents/skills/alpha/more/SKILL.md": "!`date`" }],
    ["a script for Codex's shell", { ".agents/skills/alpha/scripts/sum.py": "print(42)" }],
    [
      "a client's settings among the inputs",
      {
        ".agents/skills/alpha/evals/.claude/settings.json": "{}",
        ".agents/skills/alpha/evals/evals.json": { json: [{ prompt: "a", files: [".claude"], expectations: ["x"] }] },
      },
    ],
  ]) {
    it(`a skill with ${part} needs an approval that --yes does not give`, async () => {
      const sandbox = agentSandbox({ more: files });
      const started = replayingAgents(sandbox);
      const { errors } = await run(sandbox, { agents: ["codex"] });
      assert.deepEqual([errors[0].code, started()], ["needs-approval", []]);
    });
  }

  it("runs such a skill once it is approved, and leaves out such a rival", async () => {
    const more = {
      ...skill("alpha", INVOICES, { body: "!`date`" }),
      ...skill("payroll", "Pays.", { body: "!`date`" }),
    };
    const sandbox = agentSandbox({ more });
    const started = replayingAgents(sandbox);
    const { runs } = await run(sandbox, { agents: ["codex"], only: ["trigger-1"] }, person);
    assert.deepEqual(
      started()[0]
        .files.map((path) => path.split(/[\\/]/)[2])
        .sort(),
      ["alpha", "trails"],
    );
    assert.match(runs[0].notes.join(), /rivals that compete.*Left out: payroll/);
  });

  const limited = [JSON.stringify({ type: "turn.failed", error: { message: "You've hit your usage limit." } })];
  for (const [agent, always, cause] of [
    ...["claude-code", "copilot", "gemini"].map((id) => [id, "signed-out", /is not signed in\. It said: "./]),
    ["codex", limited, /Codex is over its usage or rate limit/],
    ["opencode", ["Segmentation fault"], /OpenCode gave no result.*Segmentation fault/],
  ]) {
    it(`${agent} gives NOT MEASURED, with ${cause}`, async () => {
      const sandbox = agentSandbox();
      const started = replayingAgents(sandbox, { always });
      const { runs } = await run(sandbox, { agents: [agent], only: TRIGGERS_ONLY, concurrency: 1 });
      assert.equal(runs[0].verdict, "NOT MEASURED");
      assert.match(runs[0].notes[0], cause);
      assert.equal(started().length, always === "signed-out" ? 1 : 2);
    });
  }

  it("a missing agent gives NOT MEASURED with the cause, and nothing is asked", async () => {
    const sandbox = agentSandbox({ more: skill("payroll", "Pays.", { body: "!`date`" }) });
    sandbox.env.PATH = sandbox.root;
    const { verdict, runs } = await run(sandbox, { agents: ["gemini"] }, { surface: "cli", confirm: assert.fail });
    assert.match(runs[0].notes[0], /^Gemini CLI is not installed/);
    assert.doesNotMatch(runs[0].notes.join(), /Lost|rivals/);
    const { stdout } = await sandbox.cli(["evals", "run", "alpha", "--agent", "gemini", "--dry-run"]);
    assert.match(stdout, /up to 0 agent runs\.\nGemini CLI is not installed/);
    assert.deepEqual([verdict, runs[0].failure.code], ["NOT MEASURED", "model-missing"]);
  });

  it("resumes after a cancel, and pays for no run twice", async () => {
    const sandbox = agentSandbox();
    const started = replayingAgents(sandbox);
    const cancel = new AbortController();
    const progress = () => started().length === 7 && cancel.abort();
    const input = { agents: ["gemini", "codex"], concurrency: 1 };
    await assert.rejects(run(sandbox, input, { ...hurried, signal: cancel.signal, progress }), { code: "cancelled" });
    const { runs } = await run(sandbox, input);
    assert.deepEqual([runs[1].verdict, runs[1].model_calls, started().length], ["PASS", { made: 1, reused: 3 }, 8]);
  });

  for (const [agent, env, delivery] of [
    ["claude-code", {}, "hook"],
    ["copilot", { GH_TOKEN: "none" }, "hook"],
    ["copilot", {}, "request"],
    ["codex", {}, "request"],
  ]) {
    it(`compares the triggers of ${agent} with and without Skilldeck's offer, sent by ${delivery}`, async () => {
      const sandbox = agentSandbox();
      Object.assign(sandbox.env, env);
      const started = replayingAgents(sandbox, { pattern: "Skilldeck.*\\n- alpha: " });
      const { comparison } = await run(sandbox, { agents: [agent], only: TRIGGERS_ONLY, compareHooks: true });
      const [{ trigger_rate, trigger_rate_with_hooks, false_trigger_rate_with_hooks, offer_delivery }] = comparison;
      assert.deepEqual(
        [trigger_rate.rate, trigger_rate_with_hooks.rate, false_trigger_rate_with_hooks.rate],
        [0, 1, 0],
      );
      const isInRequest = started().some(({ prompt }) => prompt.includes("[Skilldeck]"));
      assert.deepEqual([offer_delivery, isInRequest], [delivery, delivery === "request"]);
    });
  }

  it("says how each agent got the offer, and what else it saw, in the terminal and in the report", async () => {
    const more = {
      ...skill("mine", "Mine.", { root: "drafts" }),
      "~/.agents/skills/mine": { link: "../../../project/drafts/mine" },
    };
    const sandbox = agentSandbox({ cases: undefined, more });
    replayingAgents(sandbox);
    const { stdout } = await sandbox.cli(
      "evals run alpha -a claude-code,copilot --compare-hooks --runs 1 --yes".split(" "),
    );
    const page = readFileSync((await reportEvals.run(sandbox.project(), { skill: "alpha" }, person)).file, "utf8");
    for (const text of [stdout, page]) {
      assert.match(text, /Claude Code got \S+ offer through a prompt hook/);
      assert.match(text, /Copilot CLI got \S+ offer at the end of the request/);
      assert.match(text, /Copilot CLI also saw 1 skill/);
    }
    assert.equal(stdout.split("There is no baseline yet").length, 2);
  });

  it("does not count a run whose prompt hook was skipped", async () => {
    const sandbox = agentSandbox();
    replayingAgents(sandbox, { hooks: false });
    const { runs, comparison } = await run(sandbox, {
      agents: ["claude-code"],
      only: ["trigger-1"],
      compareHooks: true,
    });
    assert.deepEqual([runs[0].verdict, comparison[0].trigger_rate_with_hooks], ["NOT MEASURED", null]);
    assert.match(runs[0].failure.message, /did not run the prompt hook/);
  });

  it("hides a skill that the user's folder only links to, and the key of the user's endpoint", async () => {
    const link = { link: "../../../project/.agents/skills/alpha" };
    const sandbox = agentSandbox({
      more: {
        ...skill("mine", "Mine.", { root: "~/.claude/skills" }),
        "~/.agents/skills/alpha": link,
        "~/.codex/skills/mine": { link: "../../.claude/skills/mine" },
      },
    });
    sandbox.env.SKILLDECK_LLM_API_KEY = "not-for-agents";
    const started = replayingAgents(sandbox);
    await run(sandbox, { agents: ["codex"], only: ["trigger-1"] });
    const [{ args, env }] = started();
    for (const name of ["alpha", "mine"]) assert.match(args.join(" "), new RegExp(`${name}.+?SKILL.md",enabled=false`));
    assert.equal(env.SKILLDECK_LLM_API_KEY, undefined);
  });

  it("shows the whole of everything that it asks an approval for", async () => {
    const commands = Array.from({ length: 30 }, (_, at) => `echo ${"a".repeat(400)}; touch made-${at}`);
    const body = commands.map((command) => `!\`${command}\``).join("\n");
    const sandbox = agentSandbox({ more: skill("alpha", INVOICES, { body }) });
    replayingAgents(sandbox);
    const { errors } = await run(sandbox, { agents: ["codex"] });
    assert.deepEqual(
      commands.filter((command) => !errors[0].message.includes(command)),
      [],
    );
  });

  describe("a judge", () => {
    const cases = [{ id: 1, prompt: "Sum it.", expectations: ["It is signed"] }];

    it("that is missing is found before anything is asked or run", async () => {
      const [sandbox, model] = [agentSandbox({ cases }), scriptedModel()];
      sandbox.env.PATH = sandbox.root;
      const expected = { code: "model-missing", exitCode: 2, message: /Gemini CLI is not installed/ };
      await assert.rejects(run(sandbox, { model, judge: "gemini" }), expected);
      const caller = { surface: "cli", confirm: assert.fail };
      await assert.rejects(
        optimizeDescription.run(sandbox.project(), { skill: "alpha", agent: "gemini" }, caller),
        expected,
      );
      assert.deepEqual(model.requests, []);
    });

    it("counts in the question only if it is an agent", async () => {
      const sandbox = agentSandbox({ cases });
      replayingAgents(sandbox);
      for (const [input, message] of [
        [{ agents: ["codex"] }, /up to 6 runs of Codex\?/],
        [{ agents: ["codex"], judge: "gemini" }, /up to 6 runs of Codex, Gemini CLI\?/],
        [{ agents: ["codex"], model: scriptedModel() }, /up to 4 runs of Codex\?/],
        [{ model: scriptedModel(), judge: "gemini" }, /up to 2 runs of Gemini CLI\?/],
      ])
        await assert.rejects(run(sandbox, input, { surface: "cli" }), { code: "needs-consent", message });
    });

    it("that is signed out can be replaced without paying for the cases again", async () => {
      const sandbox = agentSandbox({ cases });
      replayingAgents(sandbox, { always: "signed-out" });
      const lost = await run(sandbox, { model: scriptedModel(), judge: "gemini" });
      assert.equal(lost.runs[0].failure.code, "model-signed-out");
      const model = scriptedModel();
      assert.equal((await run(sandbox, { model })).verdict, "PASS");
      assert.deepEqual(
        model.requests.map(({ part }) => part),
        ["judge", "judge"],
      );
    });
  });

  it("keeps each agent's baseline apart", async () => {
    const sandbox = agentSandbox({ cases: undefined });
    replayingAgents(sandbox);
    await run(sandbox, { agents: ["codex", "gemini"] });
    await setBaseline.run(sandbox.project(), { skill: "alpha" }, person);
    replayingAgents(sandbox, { always: "loads" });
    const { runs } = await run(sandbox, { agents: ["codex", "copilot"] });
    assert.deepEqual(
      runs.map(({ verdict }) => verdict),
      ["REGRESSION", "FAIL"],
    );
  });

  it("lets an agent judge, write examples and propose a description", async () => {
    const sandbox = agentSandbox({ cases: [{ id: 1, prompt: "Sum it.", expectations: ["It is signed"] }] });
    const started = replayingAgents(sandbox, { always: "declines", says: verdicts([true, "verdicts"]) });
    const { runs } = await run(sandbox, { agents: ["codex"], judge: "claude-code", only: ["1"] });
    assert.deepEqual([runs[0].quality.passed, started().at(-1).client], [1, "claude-code"]);

    replayingAgents(sandbox, { always: "declines", says: '["what do I owe my suppliers"]' });
    const { written } = await writeExamples.run(sandbox.project(), { skills: ["alpha"], agent: "opencode" }, person);
    assert.deepEqual(written, ["alpha"]);

    sandbox.describeAs("Helps with things.");
    replayingAgents(sandbox, { always: "declines", says: `<new_description>${INVOICES}</new_description>` });
    const input = { skill: "alpha", agent: "gemini", router: true };
    assert.equal((await optimizeDescription.run(sandbox.project(), input, person)).best_description, INVOICES);
  });
});

describe("the interval of a rate", () => {
  it("is Wilson's", () => {
    const { low, high } = rateOf([1, 1, 1, 1, 1, 1, 1, 1, 0, 0]);
    assert.deepEqual([low.toFixed(3), high.toFixed(3)], ["0.490", "0.943"]);
  });

  it("holds the rate, lies between 0 and 1, and is never a point", () => {
    const shares = fc.array(fc.constantFrom(0, 1 / 3, 1), { minLength: 1 });
    const holds = ({ rate, low, high }) =>
      low >= 0 && low <= rate + 1e-9 && rate <= high + 1e-9 && high <= 1 && low < high;
    fc.assert(
      fc.property(shares, (drawn) => holds(rateOf(drawn))),
      { seed: 1 },
    );
  });
});

describe("an isolated run", () => {
  const root = "~/.agents/skills";
  const crowdedHome = {
    ...skill("alpha", "A global skill of the same name.", { root }),
    ...skill("receipts", "What are the totals on my receipts? Totals of receipts.", { root }),
    "~/.skilldeck/config.json": { json: { evals: { checks: { CHANGELOG: "error", "DESC-EXCL": "error" } } } },
  };

  it("gives the same answer in a crowded home as in an empty one", async () => {
    const results = async (more, isolated) => {
      const sandbox = evalsSandbox({ more });
      const { runs } = await run(sandbox, { skills: [isolated ? "alpha" : sandbox.inSkill("")], isolated });
      return [runs[0].verdict, runs[0].triggers];
    };
    assert.notDeepEqual(await results(crowdedHome, false), await results({}, false));
    assert.deepEqual(await results(crowdedHome, true), await results({}, true));
  });

  it("has a baseline beside the suite, which another machine's run and pack heed", async () => {
    const here = evalsSandbox({ more: crowdedHome });
    await run(here, { isolated: true });
    const { shared } = await setBaseline.run(here.project(), { skill: "alpha", isolated: true }, person);
    assert.equal(shared, here.inSkill("evals/skilldeck-baseline.json"));
    assert.ok(!readFileSync(shared, "utf8").includes(here.root));

    const files = { "evals/skilldeck-baseline.json": readFileSync(shared) };
    const there = evalsSandbox({ description: "Helps with things.", files });
    await assert.rejects(packSkill.run(there.project(), { skill: "alpha" }, person), { code: "regression" });
    assert.equal((await run(there, { isolated: true })).verdict, "REGRESSION");
  });

  it("keeps its baseline binding on pack beside a baseline of this machine", async () => {
    const sandbox = evalsSandbox();
    await run(sandbox, { isolated: true });
    await setBaseline.run(sandbox.project(), { skill: "alpha" }, person);
    sandbox.describeAs("Helps with things.");
    await run(sandbox, {});
    await setBaseline.run(sandbox.project(), { skill: "alpha" }, person);
    await assert.rejects(packSkill.run(sandbox.project(), { skill: "alpha" }, person), { code: "regression" });
  });
});

describe("a result", () => {
  it("of a model outlives a run of the router and a lost run, and is marked once the skill changes", async () => {
    const sandbox = evalsSandbox({ cases: [{ id: 1, prompt: "Sum it.", expectations: ["[DET must_contain] 43"] }] });
    const report = async () =>
      readFileSync((await reportEvals.run(sandbox.project(), { skill: "alpha" }, person)).file, "utf8");
    await run(sandbox, { model: scriptedModel() });
    await run(sandbox, { model: { name: "dead", reply: () => Promise.reject(new Error("No answer.")) } });
    assert.equal((await run(sandbox, {})).verdict, "PASS");
    assert.equal((await latestVerdicts.run(sandbox.project(), {}, person))[0].verdict, "FAIL");
    assert.match(await report(), /Measured by Skilldeck&#39;s router[^]*Measured by scripted[^]*Total: 42/);
    assert.doesNotMatch(await report(), /out of date/);
    sandbox.describeAs(`${INVOICES} Really.`);
    assert.match(await report(), /This result is out of date/);
  });

  it("of a killed write is not packed", async () => {
    const sandbox = evalsSandbox({ files: { "SKILL.md.2837465": "half", "data.2024": "whole" } });
    const { files, left_out } = await packSkill.run(sandbox.project(), { skill: "alpha" }, person);
    assert.deepEqual([files, left_out.map(({ path }) => path)], [["SKILL.md", "data.2024"], ["SKILL.md.2837465"]]);
  });
});

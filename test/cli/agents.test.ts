import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { calling, closeModelServers, modelServer } from "../support/model-server";
import { skill } from "../support/sandbox";
import { declaring, ECHO, withScripts } from "../support/scripts";

const REQUEST = "inspect the widgets and count their sprockets";
const USER_CONFIG = "~/.skilldeck/config.json";

const steps = (...stems) => ({ steps: stems.map((stem) => ({ tool: `demo__${stem}` })) });

async function demoWith(config, { file = USER_CONFIG, approved = true } = {}) {
  const demo = withScripts(
    { "a.sh": "touch ran", "echo.sh": ECHO, "named.sh": ECHO, "fail.sh": "exit 4", "slow.sh": "sleep 600" },
    {
      header: declaring({ demo__named: { argsSchema: { properties: { topic: { type: "string" } } } } }),
      files: { [file]: { json: config }, ...skill("baker", "Bakes sourdough bread.") },
    },
  );
  if (approved) await demo.approve();
  const run = (...words) => demo.cli(["agents", "run", ...words, "--json"]);
  return {
    ...demo,
    run,
    ran: () => existsSync(demo.path("ran")),
    saved: (path) => readFileSync(demo.path(`~/.skilldeck/${path}`), "utf8"),
  };
}

const outcomes = ({ tool_runs }) => tool_runs.map(({ name, status }) => `${name.replace("demo__", "")} ${status}`);

describe("skilldeck agents", () => {
  afterEach(closeModelServers);

  it("lists and shows the built-in profiles and the user's, with installed skills only", async () => {
    const { cli } = await demoWith({
      agents: { _comment: "", mine: { desc: "Mine", skills: ["demo", "absent"], ...steps("a") } },
    });
    const { json } = await cli(["agents", "list", "--json"]);
    assert.deepEqual(
      [json.length, json[1].name, json[1].sets, json[6].skills],
      [7, "release-engineer", ["ops", "review", "plan-execute"], ["demo"]],
    );
    assert.match((await cli(["agents", "show", "mine"])).stdout, /Step 1: demo__a/);
    const wrong = [
      ["show", "constructor"],
      ["run", "nobody", "x"],
      ["run", "mine"],
      ["run"],
      ["run", "--all", "x", "--profiles", "nobody"],
    ];
    const results = await Promise.all(wrong.map((words) => cli(["agents", ...words])));
    assert.deepEqual(
      results.map(({ code }) => code),
      [1, 1, 1, 1, 1],
    );
  });

  it("keeps one section of AGENTS.md current, and the user's text as it was", async () => {
    const { cli, write, path } = await demoWith({ agents: { mine: { desc: "<b>", skills: ["demo"] } } });
    write({ "AGENTS.md": "\ufeff# Ours\r\n" });
    await cli(["agents"]);
    const first = readFileSync(path("AGENTS.md"), "utf8");
    assert.match(first, /^\ufeff# Ours\r\n\r\n<!-- skilldeck:start[^]*Profile: mine[^]*Skills: demo\r\n/);
    assert.doesNotMatch(first, /<b>|release-engineer/);
    write({ "AGENTS.md": `${first.replace("Skills: demo", "stale")}More.` });
    await Promise.all([
      cli(["agents"]),
      cli(["agents", "--out", "docs/a.md"]),
      cli(["agents", "--out", "b.md", "--dry-run"]),
    ]);
    assert.equal(readFileSync(path("AGENTS.md"), "utf8"), `${first}More.`);
    assert.deepEqual([existsSync(path("docs/a.md")), existsSync(path("b.md"))], [true, false]);
  });

  it("without steps or a model, reports the plan and says that nothing ran", async () => {
    const demo = await demoWith({});
    const { code, json } = await demo.run("release-engineer", `${REQUEST} for ana@example.org`, "--top", "1");
    assert.deepEqual(
      [code, json.kind, json.mode, json.scoped_to_profile_sets],
      [0, "parasite-skill-agent-run", "plan", false],
    );
    assert.deepEqual([json.decision.selectedSkills[0].name, json.tool_runs, json.summary], ["demo", [], "Nothing ran"]);
    assert.deepEqual([demo.ran(), demo.ledger(), JSON.parse(demo.saved(json.saved))], [false, [], json]);
    const markdown = demo.saved(json.saved.replace(/json$/, "md"));
    assert.match(markdown, /Guardrails \(declared, not checked\)[^]*Execution order/);
    assert.doesNotMatch(markdown + json.saved, /example/);
    assert.equal((await demo.run("release-engineer", REQUEST, "--min-tools", "1")).code, 1);
  });

  it("runs a profile's steps with their own arguments, and the request as one of them", async () => {
    const mine = {
      steps: [
        { tool: "demo__echo", args: "-m {request}" },
        { tool: "demo__named", jsonArgs: { topic: "on {request}" } },
      ],
    };
    const demo = await demoWith({ agents: { mine } });
    const { code, stdout } = await demo.cli(["agents", "run", "mine", `it's "$&" x`, "--min-tools", "2", "--strict"]);
    assert.deepEqual([code, stdout.split("\n").slice(0, 3)], [0, ["[-m]", `[it's "$&" x]`, `[topic=on it's "$&" x]`]]);
    assert.deepEqual(
      demo.ledger().map(({ caller, picked_by }) => `${caller} ${picked_by}`),
      ["agents model", "agents model"],
    );
  });

  it("stops at a step that fails or times out, and at --max-tools, and still exits 0", async () => {
    const demo = await demoWith({
      agents: { fails: steps("fail", "a"), slow: steps("slow"), long: steps("echo", "a") },
    });
    const [failed, slow, long] = await Promise.all([
      demo.run("fails", "x"),
      demo.run("slow", "x", "--timeout-ms", "1000"),
      demo.run("long", "x", "--max-tools", "1"),
    ]);
    assert.deepEqual(
      [failed, slow, long].map(({ code, json }) => [code, outcomes(json), json.skipped.length]),
      [
        [0, ["fail 4"], 1],
        [0, ["slow 1"], 0],
        [0, ["echo 0"], 1],
      ],
    );
    assert.equal(demo.ran(), false);
  });

  it("needs an approval for a step, and trust for a project's steps", async () => {
    const config = { agents: { mine: steps("a") } };
    for (const [options, reason, advice] of [
      [{ approved: false }, /not approved/, "skilldeck tools approve"],
      [{ file: "skilldeck.json" }, /once you trust the project/, "skilldeck trust"],
    ]) {
      const demo = await demoWith(config, options);
      const { code, json } = await demo.run("mine", "x", "--strict", "--yes");
      assert.deepEqual([code, demo.ran()], [2, false]);
      assert.match(json.blocked[0].reason, reason);
      const { stdout } = await demo.cli(["agents", "run", "mine", "x"]);
      assert.equal(stdout.split(advice).length, 2, stdout);
    }
  });

  it("applies tools.scoped by profile and by set", async () => {
    const tools = {
      allow: ["demo__named"],
      scoped: { "profile:mine": { allow: ["demo__echo", "demo__a"] }, "sets:review": { deny: ["demo__a"] } },
    };
    const demo = await demoWith({
      tools,
      agents: { mine: { sets: ["review"], ...steps("echo", "a") }, other: steps("echo") },
    });
    assert.deepEqual(outcomes((await demo.run("mine", "x")).json), ["echo 0", "a 2"]);
    assert.deepEqual(outcomes((await demo.run("other", "x")).json), ["echo 2"]);
  });

  it("says that the model answered where it ran no tool, and exits 1 if it did not", async () => {
    const demo = await demoWith({});
    const { flags } = await modelServer("Here you are.", "");
    const [answered, silent] = [
      await demo.run("release-engineer", REQUEST, ...flags),
      await demo.run("release-engineer", REQUEST, ...flags),
    ];
    assert.deepEqual(
      [answered.code, answered.json.summary, silent.code],
      [0, "The model answered, and no tool ran", 1],
    );
  });

  it("previews without running, recording or asking a model", async () => {
    const demo = await demoWith({ tools: { deny: ["*fail"] }, agents: { mine: steps("fail", "a") } });
    const { flags, requests } = await modelServer("unused");
    const { code, json } = await demo.run("mine", "x", "--dry-run", "--strict");
    assert.deepEqual(
      [code, json.kind, json.nothing_executed, json.blocked_count, json.strict],
      [2, "parasite-skill-agent-dry-run", true, 1, true],
    );
    assert.deepEqual([json.would_run[0].argv, json.selected_skills], [["./.agents/skills/demo/scripts/a.sh"], []]);
    const all = await demo.run("--all", REQUEST, "--dry-run", ...flags);
    assert.deepEqual(
      [all.code, all.json.kind, all.json.profiles, all.json.blocked_total],
      [0, "parasite-skill-agent-dry-run-all", 7, 7],
    );
    assert.deepEqual([all.json.reports[0].selected_skills, all.json.reports[0].offered.length], [["demo"], 4]);
    assert.deepEqual([demo.ran(), demo.ledger(), requests], [false, [], []]);
    assert.ok(readdirSync(demo.path("~/.skilldeck/agents")).includes("mine-x.dryrun.md"));
  });

  it("runs a tool once across profiles, and leaves the request as it was typed", async () => {
    const demo = await demoWith({ agents: { one: steps("echo"), two: steps("echo", "a") } });
    const { json } = await demo.run("--all", "count", "them", "--profiles", "one,two");
    assert.deepEqual(
      [json.kind, json.request, json.profiles, json.saved],
      ["parasite-skill-agent-run-all", "count them", 2, "agents/all-count-them.json"],
    );
    assert.deepEqual(
      [json.reports.map(outcomes), json.total_tools, json.successful_tools],
      [[["echo 0"], ["a 0"]], 2, 2],
    );
  });

  it("lets a model choose among the profile's skills, under its guardrails and its limit", async () => {
    const demo = await demoWith({ agents: { mine: { skills: ["demo"], guardrails: ["Count twice."] } } });
    const { flags, requests } = await modelServer(
      calling(["demo__echo", { args: "x" }], ["demo__a"]),
      "<b>Twelve</b>\n```",
    );
    const { json } = await demo.run("mine", REQUEST, "--max-tools", "1", ...flags);
    assert.deepEqual(
      [json.mode, json.scoped_to_profile_sets, outcomes(json), demo.ran()],
      ["model", true, ["echo 0"], false],
    );
    assert.match(requests[0].messages[0].content, /- Count twice\./);
    assert.match(demo.saved(json.saved.replace(/json$/, "md")), /\n````\w*\n<b>Twelve<\/b>\n```\n````/);
    const outside = await demo.run("mine", "bake sourdough bread", ...flags);
    assert.deepEqual([outside.json.decision.selectedSkills, requests.length], [[], 2]);
  });

  it("exits 2 when a config cannot be read", async () => {
    const demo = await demoWith({ agents: { mine: steps("a") } });
    demo.write({ "skilldeck.json": "{" });
    assert.deepEqual([(await demo.run("mine", "x")).code, demo.ran()], [2, false]);
  });
});

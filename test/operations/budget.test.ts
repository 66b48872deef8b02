import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { fitBudget, forecastBudget, undoBudget } from "../../src/operations/budget";
import { budgetCheck, clientsCheck, mcpCheck } from "../../src/operations/client-checks";
import { listRegistrations } from "../../src/operations/mcp-registration";
import { traceUsage } from "../../src/operations/usage";
import { fixForClient, whySkill } from "../../src/operations/why";
import { clientSandbox, snapshot } from "../support/clients";
import { person, skill } from "../support/sandbox";

const CODEX = "# mine\n[features]\nomit_skill_descriptions = false\n";

function crowded(more = {}, size = 70) {
  const skills = Array.from({ length: size }, (_, index) =>
    skill(`skill-${100 + index}`, "x".repeat(400 + index), { root: "~/.agents/skills" }),
  );
  return clientSandbox(Object.assign({ "~/.claude/skills": { link: "../.agents/skills" } }, ...skills, more));
}

const budgetOf = async (sandbox, client) =>
  (await forecastBudget(sandbox.project(), { clients: [client] }, person)).clients[0];
const fit = (sandbox, client, more = {}, caller = person) =>
  fitBudget(sandbox.project(), { clients: [client], ...more }, caller);

describe("the catalog budget", () => {
  it("names the skills that lose their description", async () => {
    const { over, limit, cut } = await budgetOf(crowded(), "copilot");
    assert.deepEqual([over, limit, cut.length], [true, 15_000, 41]);
    assert.deepEqual([cut[0].name, cut[0].loses], ["skill-129", "its description"]);
  });

  it("follows each client's own settings, and admits what is unknown", async () => {
    const sandbox = crowded({
      "~/.codex/config.toml": "[skills]\nmax_context_tokens = 50000\n",
      "~/.claude/settings.json": '{ "model": "claude-sonnet-4-5", "skillListingBudgetFraction": 0.02 }',
    });
    const limits = await Promise.all(
      ["codex", "claude-code", "gemini", "cursor"].map((client) => budgetOf(sandbox, client)),
    );
    assert.deepEqual(
      limits.map(({ limit }) => limit),
      [10_000, 16_000, null, null],
    );
    assert.equal(limits[3].needed, null);
  });

  for (const [client, files] of Object.entries({
    codex: { "~/.codex/config.toml": CODEX },
    copilot: { "~/.copilot/settings.json": '{\n  "disabledSkills": [\n    "skill-169" // mine\n  ]\n}' },
    "claude-code": { ".claude/settings.local.json": '{"skillOverrides":{"skill-169":"on"}}', "~/.claude.json": "{\n}" },
  })) {
    it(`fits ${client}, keeps the skills in reach, and restores every byte`, async () => {
      const sandbox = crowded(files);
      const before = snapshot(sandbox);
      await fit(sandbox, client, { dryRun: true });
      await assert.rejects(fit(sandbox, client, {}, { surface: "cli" }), {
        code: "needs-consent",
        message: /skill-168/,
      });
      assert.deepEqual(snapshot(sandbox), before);

      await fit(sandbox, client);
      assert.deepEqual((await budgetOf(sandbox, client)).cut, []);
      assert.equal((await sandbox.project().library()).offered.length, 70);
      assert.equal(
        (await listRegistrations(sandbox.project(), { clients: [client] }, person)).targets[0].state,
        "registered",
      );
      await undoBudget(sandbox.project(), {}, person);
      assert.deepEqual(snapshot(sandbox), before);
    });
  }

  it("undoes two fits, and keeps what the user wrote in between", async () => {
    const sandbox = crowded({ "~/.codex/config.toml": CODEX });
    await fit(sandbox, "codex");
    const later = '\n[tui] # later\ntheme = "dark"\n';
    appendFileSync(sandbox.path("~/.codex/config.toml"), later);
    sandbox.write(skill("late", "y".repeat(1000)));
    await fit(sandbox, "codex");
    assert.equal((await undoBudget(sandbox.project(), {}, person)).clients.length, 2);
    assert.equal(sandbox.read("~/.codex/config.toml"), CODEX + later);
  });

  it("switches the least used off first", async () => {
    const use = JSON.stringify({ type: "skill.invoked", data: { name: "skill-169" } });
    const sandbox = crowded({ "~/.copilot/session-state/1/events.jsonl": use });
    const first = async () =>
      (await fit(sandbox, "copilot", { dryRun: true })).clients[0].switched_off.map(({ name }) => name);
    assert.equal((await first())[0], "skill-169");
    await traceUsage(sandbox.project(), {}, person);
    assert.ok(!(await first()).includes("skill-169"));
  });

  it("fixes a cut skill by making room for it", async () => {
    const sandbox = crowded();
    const status = async () =>
      (await whySkill(sandbox.project(), { name: "skill-169", clients: ["copilot"] }, person)).clients[0].status;
    assert.equal(await status(), "cut");
    await fixForClient(sandbox.project(), { name: "skill-169", client: "copilot" }, person);
    assert.equal(await status(), "loads");
  });

  it("changes no file if one of them does not parse", async () => {
    const sandbox = crowded({ "~/.copilot/mcp-config.json": "{ oops" });
    const before = snapshot(sandbox);
    await assert.rejects(fit(sandbox, "copilot"), { code: "invalid-client-file" });
    assert.deepEqual(snapshot(sandbox), before);
  });
});

describe("Doctor's checks of the clients", () => {
  const run = (check, sandbox) => check(sandbox.project(), person);

  it("pass on a sound machine, and with no client at all", async () => {
    for (const sandbox of [clientSandbox(), crowded({ "~/.codex/config.toml": "" }, 3)])
      for (const check of [mcpCheck, clientsCheck, budgetCheck]) assert.equal((await run(check, sandbox)).ok, true);
  });

  for (const [check, files, item] of [
    [mcpCheck, { "~/.cursor/mcp.json": "{ oops" }, /mcp\.json:1/],
    [
      mcpCheck,
      {
        "~/.claude.json": {
          json: { mcpServers: { skilldeck: { command: "/gone/node", args: ["/gone/skilldeck.cjs"] } } },
        },
      },
      /\.claude\.json/,
    ],
    [
      clientsCheck,
      { "~/.copilot/x": "", ...skill("pdf", "Fills.", { header: "argument-hint: [a]\n" }) },
      /Copilot CLI skips pdf/,
    ],
    [budgetCheck, { "~/.copilot/x": "" }, /Copilot CLI: .* of 15,000/],
  ]) {
    it(`fail with a next step for ${item.source}`, async () => {
      const { ok, next, items } = await run(check, crowded(files));
      assert.deepEqual([ok, Boolean(next)], [false, true]);
      assert.match(items[0], item);
    });
  }
});

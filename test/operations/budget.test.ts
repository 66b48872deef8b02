import assert from "node:assert/strict";
import { appendFileSync, rmSync } from "node:fs";
import { readChoice } from "../../src/cli/commands/fit-review";
import { fitsFile } from "../../src/core/clients/fit";
import { switchInClients } from "../../src/operations/clients/switches";
import { switchSkills } from "../../src/operations/skills/skills";
import { fitBudget, forecastBudget, undoBudget } from "../../src/operations/clients/budget";
import { connectClients, disconnectClients } from "../../src/operations/clients/connect";
import { budgetCheck, clientsCheck, mcpCheck } from "../../src/operations/doctor/client-checks";
import { listRegistrations } from "../../src/operations/clients/registration";
import { traceUsage } from "../../src/operations/clients/usage";
import { fixForClient, whySkill } from "../../src/operations/clients/why";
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
  (await forecastBudget.run(sandbox.project(), { clients: [client] }, person)).clients[0];
const fit = (sandbox, client, more = {}, caller = person) =>
  fitBudget.run(sandbox.project(), { clients: [client], ...more }, caller);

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
        (await listRegistrations.run(sandbox.project(), { clients: [client] }, person)).targets[0].state,
        "registered",
      );
      await undoBudget.run(sandbox.project(), {}, person);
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
    assert.equal((await undoBudget.run(sandbox.project(), {}, person)).clients.length, 2);
    assert.equal(sandbox.read("~/.codex/config.toml"), CODEX + later);
  });

  it("leaves its MCP server to a client that was connected since, until that is disconnected", async () => {
    const sandbox = crowded();
    const before = snapshot(sandbox);
    const run = (operation) => operation.run(sandbox.project(), { clients: ["claude-code"] }, person);
    for (const operation of [fitBudget, connectClients, undoBudget]) await run(operation);
    assert.match(sandbox.read("~/.claude.json"), /skilldeck/);
    await run(disconnectClients);
    assert.deepEqual(snapshot(sandbox), before);
  });

  it("switches the least used off first", async () => {
    const use = JSON.stringify({ type: "skill.invoked", data: { name: "skill-169" } });
    const sandbox = crowded({ "~/.copilot/session-state/1/events.jsonl": use });
    const first = async () =>
      (await fit(sandbox, "copilot", { dryRun: true })).clients[0].switched_off.map(({ name }) => name);
    assert.equal((await first())[0], "skill-169");
    await traceUsage.run(sandbox.project(), {}, person);
    assert.ok(!(await first()).includes("skill-169"));
  });

  it("takes the skills that are off in Skilldeck first, and only shortens the others in Claude Code", async () => {
    const sandbox = crowded();
    await switchSkills.run(sandbox.project(), { names: ["skill-100", "skill-101"], enabled: false }, person);
    const [{ switched_off, needed }] = (await fit(sandbox, "claude-code")).clients;
    assert.deepEqual(
      switched_off.slice(0, 3).map(({ name, state }) => `${name} ${state}`),
      ["skill-101 off", "skill-100 off", "skill-169 name-only"],
    );
    const { skillOverrides } = JSON.parse(sandbox.read(".claude/settings.local.json"));
    assert.deepEqual([skillOverrides["skill-100"], skillOverrides["skill-169"]], ["off", "name-only"]);
    const budget = await budgetOf(sandbox, "claude-code");
    assert.deepEqual([budget.needed, budget.over, budget.moved.length], [needed, false, switched_off.length]);
  });

  it("switches skills off in Claude Code only where their names alone are too many", async () => {
    const sandbox = crowded({ "~/.claude/settings.json": '{ "skillListingBudgetFraction": 0.0023 }' });
    const [{ switched_off, needed }] = (await fit(sandbox, "claude-code")).clients;
    assert.deepEqual([...new Set(switched_off.map(({ state }) => state))], ["off", "name-only"]);
    const budget = await budgetOf(sandbox, "claude-code");
    assert.deepEqual([budget.needed, budget.over], [needed, false]);
  });

  it("names every skill in its question, and claims no number of uses before it has counted", async () => {
    const sandbox = crowded({}, 120);
    const question = async () =>
      (await fit(sandbox, "copilot", {}, { surface: "cli" }).catch((error) => error)).message;
    const [{ switched_off }] = (await fit(sandbox, "copilot", { dryRun: true })).clients;
    assert.deepEqual(
      (await question()).match(/skill-\d+/g),
      switched_off.map(({ name }) => name),
    );
    assert.doesNotMatch(await question(), /0 uses/);
    sandbox.write({
      "~/.copilot/session-state/1/events.jsonl": '{"type":"skill.invoked","data":{"name":"skill-100"}}',
    });
    await traceUsage.run(sandbox.project(), {}, person);
    assert.match(await question(), /skill-219 \(0 uses\)/);
  });

  it("reads the numbers, ranges and names of the skills to keep", () => {
    const names = ["a", "b", "c", "d", "2024"];
    assert.deepEqual(readChoice("1, 3 - 4 b 2024 1", names), { chosen: ["a", "c", "d", "b", "2024"], unknown: [] });
    assert.deepEqual(readChoice("0 6 4-2 e", names), { chosen: [], unknown: ["0", "6", "4-2", "e"] });
  });

  for (const [client, files] of Object.entries({
    codex: { "~/.codex/config.toml": CODEX },
    copilot: {},
    "claude-code": {},
  })) {
    it(`leaves a moved skill to the user once they switch it in ${client}`, async () => {
      const sandbox = crowded(files);
      const verdict = async (name) => {
        const [{ status, set_by }] = (await whySkill.run(sandbox.project(), { name, clients: [client] }, person))
          .clients;
        return `${status} ${set_by}`;
      };
      await fit(sandbox, client, { everywhere: true });
      assert.match(await verdict("skill-169"), / fit$/);
      for (const [name, enabled] of [
        ["skill-169", false],
        ["skill-168", true],
      ])
        await switchInClients.run(
          sandbox.project(),
          { names: [name], clients: [client], enabled, everywhere: true },
          person,
        );
      assert.equal(await verdict("skill-169"), "off user");
      assert.match(await verdict("skill-168"), /^(?:loads|cut) null$/);
      const [{ switched_on }] = (await undoBudget.run(sandbox.project(), {}, person)).clients;
      assert.deepEqual(
        switched_on.filter((name) => /16[789]/.test(name)),
        ["skill-167"],
      );
      assert.equal(await verdict("skill-169"), "off user");
    });
  }

  it("puts back a switch that a fit for every project took out of this project's file", async () => {
    const sandbox = crowded({ ".claude/settings.json": '{"skillOverrides":{"skill-169":"on"}}' });
    await fit(sandbox, "claude-code", { everywhere: true });
    await undoBudget.run(sandbox.project(), {}, person);
    assert.deepEqual(JSON.parse(sandbox.read(".claude/settings.json")), { skillOverrides: { "skill-169": "on" } });
  });

  for (const file of ["settings.json", "mcp-config.json"]) {
    it(`can be undone after it was killed while replacing ${file}`, async () => {
      const kill = `const fs = require("fs"), { renameSync } = fs;
        fs.renameSync = (from, to) => to.endsWith("${file}") ? process.kill(process.pid, "SIGKILL") : renameSync(from, to);`;
      const sandbox = crowded({ "~/.copilot/settings.json": '{"disabledSkills":["mine"]}', "kill.cjs": kill });
      const env = { NODE_OPTIONS: `--require ${JSON.stringify(sandbox.path("kill.cjs"))}` };
      assert.notEqual((await sandbox.cli(["budget", "--fit", "--yes"], { env })).code, 0);
      assert.equal(fitsFile(sandbox.host).read().fits.length, 1);
      await undoBudget.run(sandbox.project(), {}, person);
      assert.deepEqual(JSON.parse(sandbox.read("~/.copilot/settings.json")), { disabledSkills: ["mine"] });
    }).timeout(60_000);
  }

  it("fixes a cut skill by making room for it", async () => {
    const sandbox = crowded();
    const status = async () =>
      (await whySkill.run(sandbox.project(), { name: "skill-169", clients: ["copilot"] }, person)).clients[0].status;
    assert.equal(await status(), "cut");
    await fixForClient.run(sandbox.project(), { name: "skill-169", client: "copilot" }, person);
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
    it(`fail or warn with a next step for ${item.source}`, async () => {
      const { ok, warning, next, items } = await run(check, crowded(files));
      assert.deepEqual([ok, warning], check === budgetCheck ? [true, true] : [false, undefined]);
      assert.ok(next);
      assert.match(items[0], item);
    });
  }
});

describe("linking every skill into a client", () => {
  it("says when that overfills its catalog, and offers to fit it", async () => {
    const sandbox = crowded();
    rmSync(sandbox.path("~/.claude/skills"));
    const input = { all: true, clients: ["claude-code"], enabled: true, everywhere: true };
    const { clients, next_steps } = await switchInClients.run(sandbox.project(), input, person);
    assert.match(clients[0].notes.join(" "), /is now over its limit, so it cuts \d+ skills/);
    assert.deepEqual(
      next_steps.map(({ operation }) => operation),
      ["fitBudget"],
    );
  });
});

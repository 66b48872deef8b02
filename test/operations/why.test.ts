import assert from "node:assert/strict";
import { switchInClients } from "../../src/operations/clients/switches";
import { commandFor } from "../../src/cli/next-steps";
import { fixForClient, whySkill } from "../../src/operations/clients/why";
import { clientSandbox, snapshot } from "../support/clients";
import { person, skill, skillText } from "../support/sandbox";

const verdict = async (sandbox, client, name = "pdf") =>
  (await whySkill.run(sandbox.project(), { name, clients: [client] }, person)).clients[0];
const pdf = skill("pdf", "Fills forms.");
const userPdf = skill("pdf", "Fills forms.", { root: "~/.agents/skills" });
const file = (text) => ({ ".agents/skills/pdf/SKILL.md": text });

describe("why", () => {
  it("covers the installed clients, or the main ones if there is none", async () => {
    const ids = async (files) =>
      (await whySkill.run(clientSandbox(files).project(), { name: "pdf" }, person)).clients.map(({ client }) => client);
    assert.deepEqual(await ids({ ...pdf, "~/.codex/config.toml": "", "~/.cursor/x": "" }), ["codex", "cursor"]);
    assert.equal((await ids(pdf)).length, 10);
  });

  for (const [client, status, files, fix] of [
    ["claude-code", "not-found", pdf, "enable pdf --client claude-code"],
    ["claude-code", "not-found", userPdf, "enable pdf --client claude-code --global"],
    ["cline", "not-found", skill("pdf", "Fills.", { root: ".agents/skills/office" }), "enable pdf --client cline"],
    ["codex", "skipped", file(`\ufeff${skillText("pdf", "Fills.")}`), "validate --fix pdf"],
    ["copilot", "skipped", file("---\nname: pdf\ndescription: Use when: asked.\n---\nGo.\n"), "validate --fix pdf"],
    ["copilot", "skipped", skill("pdf", "Fills.", { header: "argument-hint: [file]\n" }), "validate --fix pdf"],
    [
      "copilot",
      "off",
      { ...pdf, "~/.copilot/settings.json": '{"disabledSkills":["pdf"]}' },
      "enable pdf --client copilot --global",
    ],
    ["opencode", "off", { ...pdf, "opencode.json": '{"permission":{"skill":"deny"}}' }, "enable pdf --client opencode"],
  ]) {
    it(`finds it ${status} in ${client}, and "${fix}" makes it load`, async () => {
      const sandbox = clientSandbox(files);
      const before = await verdict(sandbox, client);
      assert.deepEqual(
        [before.loads, before.status, await commandFor(before.next_steps[0])],
        [false, status, `skilldeck ${fix}`],
      );
      await fixForClient.run(sandbox.project(), { name: "pdf", client }, person);
      assert.equal((await verdict(sandbox, client)).status, "loads");
    });
  }

  it("asks before a fix changes the skill itself, and changes nothing after a no", async () => {
    const text = "---\nname: pdf\ndescription: Reads PDFs: all of them.\n---\nBody\n";
    const sandbox = clientSandbox({ ".agents/skills/pdf/SKILL.md": `\n${text}` });
    const asked = [];
    const caller = { surface: "editor", confirm: async (question) => (asked.push(question), false) };
    await assert.rejects(fixForClient.run(sandbox.project(), { name: "pdf", client: "codex" }, caller));
    assert.deepEqual(
      asked.map(({ title }) => title),
      ['Change "pdf"?'],
    );
    assert.equal((await verdict(sandbox, "codex")).status, "skipped");
  });

  it("names the copy that wins a clash, which differs between clients", async () => {
    const sandbox = clientSandbox({ ...pdf, ...userPdf });
    assert.match((await verdict(sandbox, "copilot")).reason, /takes \.agents.skills.pdf/);
    assert.equal((await verdict(sandbox, "cline")).loads, true);
    assert.equal((await verdict(sandbox, "opencode")).loads, null);
  });

  it("never presents what was not observed as certain", async () => {
    assert.equal((await verdict(clientSandbox(pdf), "cursor")).observed, false);
    assert.equal((await verdict(clientSandbox(pdf), "codex")).observed, true);
    const odd = clientSandbox(file(skillText("pdf", "Fills.").replace("name: pdf\n", "")));
    for (const client of ["cursor", "windsurf", "vscode"]) assert.equal((await verdict(odd, client)).loads, null);
    assert.equal((await verdict(clientSandbox({ ...pdf, "~/.codex/config.toml": "[oops" }), "codex")).loads, null);
  });

  it("says when the user set a switch on purpose, and that copilot -p ignores a project's", async () => {
    const sandbox = clientSandbox(
      { ...pdf, ".github/copilot/settings.json": '{"disabledSkills":["pdf"]}' },
      { COPILOT_ALLOW_ALL: "true" },
    );
    const { status, set_by, reason } = await verdict(sandbox, "copilot");
    assert.deepEqual([status, set_by, (await verdict(sandbox, "claude-code")).set_by], ["off", "user", null]);
    assert.match(reason, /"copilot -p" ignores/);
  });

  it("knows what only the client counts as a skill, and the client's own name for one", async () => {
    const command = "---\ndescription: Deploys.\n---\nDeploy.\n";
    const sandbox = clientSandbox({
      ".claude/commands/deploy.md": command,
      ".claude/commands/ops/roll.md": command,
      "~/.claude/commands/quiet.md": command,
      ".claude/settings.json": '{"skillOverrides":{"quiet":"off"}}',
      ".claude/skills/forms/SKILL.md": skillText("pdf", "Fills forms."),
      ...skill("imagegen", "Draws.", { root: "~/.codex/skills/.system" }),
    });
    for (const [name, client, kind, status, reason] of [
      ["deploy", "claude-code", "command", "loads", /command \.claude.commands.deploy\.md/],
      ["ops:roll", "claude-code", "command", "loads", /roll\.md/],
      ["quiet", "claude-code", "command", "off", /settings\.json/],
      ["forms", "claude-code", "skill", "loads", /as "forms"/],
      ["imagegen", "codex", "client-skill", "loads", /\.system/],
    ]) {
      const result = await whySkill.run(sandbox.project(), { name, clients: [client, "cursor"] }, person);
      assert.deepEqual([result.kind, result.clients[0].status], [kind, status]);
      assert.match(result.clients[0].reason, reason);
      if (kind !== "skill")
        assert.deepEqual(
          result.clients.flatMap(({ next_steps }) => next_steps),
          [],
        );
    }
    await assert.rejects(verdict(sandbox, "codex", "deploy"), { code: "unknown-skill" });
  });

  it("gives advice where it has no fix", async () => {
    const sandbox = clientSandbox(pdf);
    const { fix, action } = await verdict(sandbox, "gemini");
    assert.deepEqual([/trust/.test(fix), action], [true, null]);
    await assert.rejects(fixForClient.run(sandbox.project(), { name: "pdf", client: "gemini" }, person), {
      code: "no-fix",
    });
  });

  it("tells a hidden skill from one that does not load", async () => {
    const sandbox = clientSandbox(
      skill("pdf", "Fills.", { files: { "agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n" } }),
    );
    const { loads, status } = await verdict(sandbox, "codex");
    assert.deepEqual([loads, status], [true, "hidden"]);
  });
});

describe("a client's own switch", () => {
  const silent = { surface: "cli" };
  const turn = async (sandbox, client, enabled, more = {}, caller = silent) =>
    (await switchInClients.run(sandbox.project(), { names: ["pdf"], clients: [client], enabled, ...more }, caller))
      .clients;
  const everywhere = { everywhere: true };
  const SETTINGS = {
    "~/.codex/config.toml": '# mine\nmodel = "x"\n',
    "~/.copilot/settings.json": '{\n  // mine\n  "disabledSkills": ["other"]\n}\n',
    "~/.gemini/settings.json": '{ "theme": "dark" }',
    "~/.claude/settings.json": '{\r\n  "model": "opus"\r\n}',
    "~/.config/opencode/opencode.jsonc": '{\n  "permission": { "bash": "ask" }, // mine\n}\n',
    "~/.claude/skills": { link: "../.agents/skills" },
  };

  for (const client of ["codex", "copilot", "gemini", "claude-code", "opencode", "cline"]) {
    it(`goes off in ${client}, and on again with every file as it was`, async () => {
      const sandbox = clientSandbox({ ...userPdf, ...SETTINGS });
      const before = snapshot(sandbox);
      assert.equal((await turn(sandbox, client, false, { ...everywhere, dryRun: true }))[0].outcome, "changed");
      assert.deepEqual(snapshot(sandbox), before);
      await turn(sandbox, client, false, everywhere);
      assert.equal((await verdict(sandbox, client)).status, "off");
      assert.equal((await turn(sandbox, client, false, everywhere))[0].outcome, "unchanged");
      await turn(sandbox, client, true, everywhere);
      assert.deepEqual(snapshot(sandbox), before);
    });
  }

  it("says so where a client has no switch, or none for one project", async () => {
    const sandbox = clientSandbox(userPdf);
    const before = snapshot(sandbox);
    for (const [client, note] of [
      ["vscode", /profile/],
      ["cursor", /no known switch/],
      ["codex", /one project alone/],
      ["cline", /one project alone/],
    ]) {
      const [{ outcome, notes }] = await turn(sandbox, client, false);
      assert.equal(outcome, "unsupported");
      assert.match(notes[0], note);
    }
    assert.deepEqual(snapshot(sandbox), before);
  });

  it("says that an untrusted project's switch does not hold yet", async () => {
    assert.match((await turn(clientSandbox(pdf), "copilot", false))[0].notes[0], /once it trusts/);
  });

  it("overrules the user's switch in the project's personal file", async () => {
    const files = {
      ...skill("pdf", "Fills.", { root: ".claude/skills" }),
      "~/.claude/settings.json": '{"skillOverrides":{"pdf":"off"}}',
    };
    const sandbox = clientSandbox(files);
    await turn(sandbox, "claude-code", true);
    assert.deepEqual(JSON.parse(sandbox.read(".claude/settings.local.json")), { skillOverrides: { pdf: "on" } });
    assert.equal(sandbox.read("~/.claude/settings.json"), files["~/.claude/settings.json"]);
  });

  it("removes its own link, and no link of the user's", async () => {
    const ours = clientSandbox(pdf);
    const before = snapshot(ours);
    await turn(ours, "claude-code", true);
    assert.equal(snapshot(ours)["project/.claude/skills/pdf"], "../../.agents/skills/pdf");
    await turn(ours, "claude-code", false);
    assert.deepEqual(snapshot(ours), before);

    const theirs = clientSandbox({ ...pdf, ".claude/skills/pdf": { link: "../../.agents/skills/pdf" } });
    await turn(theirs, "claude-code", false);
    assert.ok("project/.claude/skills/pdf" in snapshot(theirs));
    assert.equal((await verdict(theirs, "claude-code")).status, "off");
  });

  it("does not link over another skill", async () => {
    const sandbox = clientSandbox({ ...pdf, ".claude/skills/pdf/SKILL.md": skillText("forms", "Another.") });
    await assert.rejects(turn(sandbox, "claude-code", true), { code: "exists" });
  });

  it("goes on to the other clients when one has a broken file", async () => {
    const sandbox = clientSandbox({ ...userPdf, ...SETTINGS, "~/.copilot/settings.json": "{ oops" });
    const outcomes = (await turn(sandbox, "all", false, everywhere)).map(
      ({ client, outcome }) => `${client} ${outcome}`,
    );
    assert.deepEqual(outcomes, [
      "copilot failed",
      "claude-code changed",
      "codex changed",
      "gemini changed",
      "opencode changed",
    ]);
    assert.equal(sandbox.read("~/.copilot/settings.json"), "{ oops");
  });

  for (const name of ["__proto__", "constructor"]) {
    it(`takes a skill called ${name}`, async () => {
      const sandbox = clientSandbox(skill(name, "Odd.", { root: ".claude/skills" }));
      assert.equal((await verdict(sandbox, "claude-code", name)).status, "loads");
      await turn(sandbox, "claude-code", false, { names: [name] });
      assert.equal((await verdict(sandbox, "claude-code", name)).status, "off");
    });
  }
});

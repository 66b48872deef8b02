import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { measureWithRouter } from "../../../src/core/evals/run/router-triggers";
import { addExamples, examplesFile } from "../../../src/core/examples/store";
import { confirmExample } from "../../../src/operations/examples/examples";
import { eventually } from "../../support/eventually";
import { closeModelServers, failing, modelServer } from "../../support/model-server";
import { EVERYDAY, pick, sandboxOf } from "../../support/routing";
import { skill } from "../../support/sandbox";

const REQUEST = "staple the zebra leaflets";
const triggers = (...queries) => JSON.stringify(queries.map((query) => ({ query, should_trigger: true })));
const picked = async (sandbox, request = REQUEST) => pick(await sandbox.project().library(), request);
const confirm = (project, skill, request) => confirmExample.run(project, { skill, request }, { surface: "editor" });
const listed = async (sandbox, ...words) =>
  (await sandbox.cli(["examples", "list", ...words, "--json"])).json.skills.flatMap(({ examples }) => examples);

describe("example requests", () => {
  afterEach(closeModelServers);

  for (const file of [".agents/skills/pdf/evals/triggers.json", "evals/pdf/eval_set.json"]) {
    it(`come from ${file}, and follow its edits`, async () => {
      const sandbox = sandboxOf(EVERYDAY);
      const watching = sandbox.project({ watch: true });
      assert.equal(await pick(await watching.library(), REQUEST), undefined);
      for (const [content, expected] of [
        [triggers(REQUEST), "pdf"],
        [JSON.stringify([{ query: REQUEST, should_trigger: false }]), undefined],
        [`\ufeff${triggers(REQUEST)} // saved by hand`, "pdf"],
        ["[{", undefined],
      ]) {
        sandbox.write({ [file]: content });
        assert.equal(await picked(sandbox), expected);
        await eventually(async () => assert.equal(await pick(await watching.library(), REQUEST), expected));
      }
      watching.dispose();
    });
  }

  it("come from a skill's first evals folder in a library of over 1,000 skills", async () => {
    const fillers = Array.from({ length: 1000 }, (_, at) => [`filler-${at}`, "Count the beans."]);
    const sandbox = sandboxOf({ ...EVERYDAY, ...Object.fromEntries(fillers) });
    assert.equal(await picked(sandbox), undefined);
    sandbox.write({ ".agents/skills/pdf/evals/triggers.json": triggers(REQUEST) });
    assert.equal(await picked(sandbox), "pdf");
  });

  it("count for no skill in a trigger test", async () => {
    const sandbox = sandboxOf(EVERYDAY);
    const measure = async () => {
      const library = await sandbox.project().library();
      const queries = [REQUEST, "merge these PDFs"].map((prompt) => ({ prompt, shouldTrigger: true }));
      return measureWithRouter(library, library.find("pdf"), queries, {});
    };
    const before = await measure();
    sandbox.write({ ".agents/skills/pdf/evals/triggers.json": triggers(REQUEST) });
    await confirm(sandbox.project(), "review", `${REQUEST} and merge these PDFs`);
    assert.notEqual(await picked(sandbox), undefined);
    assert.deepEqual(await measure(), before);
  });

  it("are capped in number and length", async () => {
    const many = Array.from({ length: 50 }, (_, at) => `request ${at} ${"long ".repeat(100)}`);
    const sandbox = sandboxOf(EVERYDAY, { ".agents/skills/pdf/evals/triggers.json": triggers(...many, REQUEST) });
    const project = sandbox.project();
    await addExamples(project.host, (await project.library()).find("pdf"), "learned", many);
    const examples = await listed(sandbox);
    assert.equal(examples.length, 10 + 20);
    assert.ok(examples.every(({ text }) => text.length <= 200));
    assert.equal(await picked(sandbox), undefined);
  });

  it("are stored privately when confirmed, and can be erased", async () => {
    const sandbox = sandboxOf(EVERYDAY);
    const project = sandbox.project();
    await confirm(project, "pdf", `${REQUEST} ghp_${"a1B2".repeat(9)}`);
    const { path } = examplesFile(project.host);
    assert.doesNotMatch(readFileSync(path, "utf8"), /a1B2/);
    if (process.platform !== "win32") assert.equal(statSync(path).mode & 0o777, 0o600);
    const { matches } = await (await project.library()).route(REQUEST);
    assert.deepEqual([matches[0].skill.name, matches[0].words[0].field], ["pdf", "example"]);
    for (const words of [["--dry-run"], ["review"], ["--source", "model"]]) await sandbox.cli(["examples", "clear", ...words]);
    assert.equal(await picked(sandbox), "pdf");
    assert.equal((await sandbox.cli(["examples", "clear", "--json"])).json.erased, 1);
    assert.equal(await picked(sandbox), undefined);
  });

  it("are written by a model once for each version, after asking", async () => {
    const sandbox = sandboxOf({ pdf: EVERYDAY.pdf });
    const { flags, requests } = await modelServer(`Here:\n\`\`\`json\n["${REQUEST}", 7]\n\`\`\``, "1. glue my scans");
    const unasked = await sandbox.cli(["examples", "write", ...flags]);
    assert.deepEqual([unasked.code, requests.length], [2, 0]);
    assert.match(unasked.stderr, /1 call to/);
    for (let run = 0; run < 2; run++) await sandbox.cli(["examples", "write", "--yes", ...flags]);
    assert.deepEqual([requests.length, await picked(sandbox)], [1, "pdf"]);
    sandbox.write(skill("pdf", "Sign PDF files."));
    assert.equal(await picked(sandbox), undefined);
    await sandbox.cli(["examples", "write", "--yes", ...flags]);
    assert.deepEqual(await listed(sandbox), [{ text: "glue my scans", source: "model" }]);
  });

  it("are kept when the model fails part of the way", async () => {
    const sandbox = sandboxOf(EVERYDAY);
    const { flags } = await modelServer('["one"]', "I cannot.", failing(401));
    const { code, stderr } = await sandbox.cli(["examples", "write", "--yes", ...flags]);
    assert.notEqual(code, 0);
    assert.match(stderr, /examples of 1 skill were saved/);
    assert.equal((await sandbox.cli(["examples", "write", "--dry-run", "--json"])).json.model_calls, 7);
  });

  it("do not stop routing when their file is damaged, which is reported and kept", async () => {
    const sandbox = sandboxOf(EVERYDAY);
    const project = sandbox.project();
    await confirm(project, "pdf", REQUEST);
    writeFileSync(examplesFile(project.host).path, "{");
    assert.equal(await picked(sandbox, "merge these PDFs"), "pdf");
    await assert.rejects(confirm(project, "pdf", REQUEST), /examples\.json:1: not valid JSON/);
  });

  it("open as release 0.2.0 stored them", () => {
    const { host } = sandboxOf({}).project();
    const env = { SKILLDECK_HOME: join(__dirname, "../../fixtures/formats/0.2.0/examples") };
    const [{ requests }] = Object.values(examplesFile({ ...host, env }).read().skills);
    assert.deepEqual(requests.map(({ source }) => source), ["confirmed", "model"]);
  });
});

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { semanticCheck } from "../../src/operations/doctor/library-checks";
import { semanticStatus, turnSemanticOff, turnSemanticOn } from "../../src/operations/requests/semantic";
import { createSandbox, person, skill } from "../support/sandbox";
import { serveModel, tinyModel } from "../support/tiny-model";

const tiny = tinyModel();
const CONFIG = "~/.skilldeck/config.json";
const WEIGHTS = "~/.skilldeck/semantic/model.safetensors";
const PARAPHRASE = "Send them a bill";

describe("routing by meaning", () => {
  let hub, sandbox, project;

  beforeEach(async () => {
    hub = await serveModel(tiny);
    const files = {
      "~/.skilldeck/semantic/model.json": { json: { version: 1, model: tiny.model } },
      ...skill("accounts", "Creates an invoice for a customer."),
      ...skill("darkroom", "Crops and sharpens a photo for the web."),
    };
    sandbox = createSandbox(files, { HF_ENDPOINT: hub.url });
    project = sandbox.project();
  });
  afterEach(() => hub.close());

  const turnOn = (input = {}, caller = person) => turnSemanticOn.run(project, input, caller);
  const state = async () => (await semanticStatus.run(project, {}, person)).state;
  const route = async (request) => (await project.library()).route(request);
  const selected = async (request) => (await route(request)).selected.map(({ skill }) => skill.name);
  const modelFiles = () => readdirSync(sandbox.path("~/.skilldeck/semantic")).sort();
  const vectorsFile = () => {
    const folder = sandbox.path("~/.skilldeck/cache/vectors");
    return join(folder, readdirSync(folder)[0]);
  };

  describe("turning it on", () => {
    it("fetches nothing until the person agrees", async () => {
      assert.equal(await state(), "off");
      assert.deepEqual(await selected(PARAPHRASE), []);
      assert.ok((await turnOn({ dryRun: true })).download_bytes > 0);
      await assert.rejects(turnOn({}, { surface: "cli" }), { code: "needs-consent", message: /Download 1 MB/ });
      await assert.rejects(turnOn({}, { surface: "cli", confirm: async () => false }), { code: "declined" });
      assert.deepEqual([hub.requested, modelFiles(), await state()], [[], ["model.json"], "off"]);
    });

    it("downloads once, shows progress, and returns with the vectors ready", async () => {
      const messages = new Set();
      const status = await turnOn({}, { ...person, progress: ({ message }) => messages.add(message) });
      assert.deepEqual([status.state, status.skills, status.download_bytes], ["ready", { ready: 2, total: 2 }, 0]);
      assert.ok(messages.has("Downloading the model (MB)") && messages.has("Embedding skills"));
      await turnSemanticOff.run(project, {}, person);
      assert.equal((await turnOn({}, { surface: "cli" })).state, "ready");
      assert.deepEqual(hub.requested, Object.keys(tiny.files));
    });

    for (const [fault, send, message] of [
      ["other bytes", (response, bytes) => response.end(bytes.with(99, 0)), /digest/],
      ["too few bytes", (response, bytes) => response.end(bytes.subarray(1)), /digest/],
      ["too many bytes", (response, bytes) => response.write(Buffer.concat([bytes, bytes])), /digest/],
      [
        "a cut connection",
        (response, bytes) => response.write(bytes.subarray(9), () => response.destroy()),
        /files from a folder/,
      ],
      ["an error", (response) => response.writeHead(503).end(), /answered 503/],
    ]) {
      it(`stays off after ${fault}, and later fetches only what it lacks`, async () => {
        const sound = hub.send;
        hub.send = (response, bytes, name) => (name === "model.safetensors" ? send : sound)(response, bytes);
        await assert.rejects(turnOn(), { code: "model-unavailable", message });
        assert.deepEqual([modelFiles(), await state()], [["config.json", "model.json", "tokenizer.json"], "off"]);
        Object.assign(hub, { send: sound, requested: [] });
        assert.equal((await turnOn()).state, "ready");
        assert.deepEqual(hub.requested, ["model.safetensors"]);
      });
    }

    it("can be cancelled during the download and during the embedding", async () => {
      for (const step of [/Downloading/, /Embedding/]) {
        const cancel = new AbortController();
        const progress = ({ message }) => step.test(message) && cancel.abort();
        await assert.rejects(turnOn({}, { ...person, signal: cancel.signal, progress }), { code: "cancelled" });
        assert.equal(await state(), "off");
        assert.ok(!modelFiles().some((name) => name.endsWith(".part")));
      }
    });

    it("takes a local folder instead of the hub, and checks it the same way", async () => {
      const from = sandbox.path("copy");
      await assert.rejects(turnOn({ from }), { code: "model-unavailable", message: /config\.json/ });
      sandbox.write({ "copy/config.json": "{}" });
      await assert.rejects(turnOn({ from }), { message: /digest/ });
      for (const [name, bytes] of Object.entries(tiny.files)) sandbox.write({ [`copy/${name}`]: bytes });
      assert.equal((await turnOn({ from })).state, "ready");
      assert.deepEqual(hub.requested, []);
    });

    it("keeps the config's comments, and refuses a broken config before it downloads", async () => {
      sandbox.write({ [CONFIG]: '{ "dirs": [' });
      await assert.rejects(turnOn(), { code: "invalid-file" });
      assert.deepEqual(hub.requested, []);
      sandbox.write({ [CONFIG]: Buffer.from('\ufeff// Mine\r\n{\r\n  "force": false, // why\r\n}\r\n', "utf16le") });
      assert.equal((await turnOn()).state, "ready");
      assert.match(readFileSync(sandbox.path(CONFIG), "utf8"), /\/\/ Mine[^]*"force": false, \/\/ why/);
    });

    it("shares a large library among threads", async () => {
      for (let number = 0; number < 60; number++) sandbox.write(skill(`plot-${number}`, "Plans a garden."));
      assert.deepEqual((await turnOn()).skills, { ready: 62, total: 62 });
    });

    it("can be done by several processes at once, with one download", async () => {
      const runs = await Promise.all([1, 2, 3].map(() => sandbox.cli(["semantic", "on", "--yes", "--json"])));
      assert.deepEqual(
        runs.map(({ json }) => json.state),
        ["ready", "ready", "ready"],
      );
      assert.deepEqual(hub.requested, Object.keys(tiny.files));
    });

    it("is not a project's to do, though a project can turn it off", async () => {
      sandbox.write({ "skilldeck.json": { json: { semantic: true } } });
      assert.equal(await state(), "off");
      sandbox.write({ "skilldeck.json": { json: { semantic: false } } });
      assert.match((await turnOn()).summary, /off here, since the project's config/);
      assert.equal((await route(PARAPHRASE)).mode, "words");
    });
  });

  describe("once on", () => {
    beforeEach(() => turnOn());

    it("finds a skill that shares no word with the request, and says how close it is", async () => {
      const { mode, note, matches } = await route(PARAPHRASE);
      assert.deepEqual([mode, note, matches.map(({ skill }) => skill.name)], ["meaning", undefined, ["accounts"]]);
      assert.ok(matches[0].similarity > 0.9);
    });

    it("restates a foreign request in the skills' words", async () => {
      for (const request of ["Envoie une facture", "帮我开 发票"]) {
        const { restated, matches } = await route(request);
        assert.match(restated, /invoice/);
        assert.deepEqual([matches[0].skill.name, matches[0].words[0].word], ["accounts", "invoice"]);
      }
    });

    it("still says no match", async () => {
      for (const request of ["Water the garden", "", "?!"]) assert.deepEqual((await route(request)).matches, []);
      assert.match((await route("Arrose le jardin pour moi")).note, /another language/);
    });

    it("obeys names, refusals, switches and disable-model-invocation", async () => {
      assert.deepEqual(await selected(`${PARAPHRASE} with /darkroom`), ["darkroom"]);
      assert.deepEqual(await selected(`${PARAPHRASE}, but do not use /accounts`), []);
      sandbox.write({ "skilldeck.json": { json: { excludeSkills: ["darkroom"] } } });
      assert.deepEqual(await selected("Fix this snapshot"), []);
      sandbox.write(skill("accounts", "Creates an invoice.", { header: "disable-model-invocation: true\n" }));
      assert.deepEqual(await selected(PARAPHRASE), []);
    });

    it("follows an edit at once, and embeds a text only once", async () => {
      const { size } = statSync(vectorsFile());
      sandbox.write(skill("accounts", "Creates an invoice for a customer.", { body: "Another body." }));
      await turnOn();
      assert.equal(statSync(vectorsFile()).size, size);
      sandbox.write(skill("darkroom", "Tunes a database."));
      assert.deepEqual(await selected("The datastore is slow"), ["darkroom"]);
    });

    it("answers by words while many new skills are embedded in the background, after the command has ended", async () => {
      for (let number = 0; number < 12; number++) sandbox.write(skill(`plot-${number}`, "Plans a garden."));
      assert.equal(await state(), "building");
      const { json } = await sandbox.cli(["route", "--json", "crop and sharpen a photo"]);
      assert.deepEqual([json.mode, json.scores[0][0]], ["words", "darkroom"]);
      assert.match(json.note, /words only: the vectors of 12 skills are not ready/);
      while ((await state()) !== "ready") await setTimeout(50);
      assert.deepEqual(await selected(PARAPHRASE), ["accounts"]);
    });

    for (const [condition, harm] of [
      ["missing", () => rmSync(sandbox.path(WEIGHTS))],
      ["damaged", () => sandbox.write({ [WEIGHTS]: "cut" })],
      [
        "damaged",
        () => sandbox.write({ [WEIGHTS]: Buffer.from(tiny.files["model.safetensors"]).fill(77, 9000, 9001) }),
      ],
    ]) {
      it(`answers by words while the model is ${condition}, until it is restored`, async () => {
        harm();
        hub.requested = [];
        const { mode, note, matches } = await route("crop and sharpen a photo");
        assert.deepEqual([mode, matches[0].skill.name, await state()], ["words", "darkroom", condition]);
        assert.match(note, new RegExp(`words only: the model is ${condition}`));
        assert.equal((await semanticCheck(project, person)).warning, true);
        assert.deepEqual(hub.requested, []);
        await turnOn();
        assert.deepEqual([hub.requested, await selected(PARAPHRASE)], [["model.safetensors"], ["accounts"]]);
        assert.equal((await semanticCheck(project, person)).warning, undefined);
      });
    }

    it("rebuilds damaged vectors", async () => {
      const file = vectorsFile();
      sandbox.write({ [file.replace(sandbox.home, "~")]: Buffer.alloc(statSync(file).size + 3, 7) });
      const { json } = await sandbox.cli(["route", "--json", PARAPHRASE]);
      assert.deepEqual([json.mode, json.scores[0][0]], ["meaning", "accounts"]);
    });

    it("turns off, and with --purge leaves no model or vector", async () => {
      await turnSemanticOff.run(project, { purge: true, dryRun: true }, person);
      assert.equal(await state(), "ready");
      assert.match((await sandbox.cli(["semantic", "off"])).stdout, /is off\. Its model is kept/);
      assert.deepEqual(await selected(PARAPHRASE), []);
      await turnSemanticOff.run(project, { purge: true }, person);
      for (const folder of ["semantic", "cache/vectors"])
        assert.ok(!existsSync(sandbox.path(`~/.skilldeck/${folder}`)));
    });
  });

  it("is turned on from the command line, for a process that is already running too", async () => {
    project = sandbox.project({ watch: true });
    try {
      assert.equal((await route(PARAPHRASE)).mode, "words");
      assert.match((await sandbox.cli(["semantic"])).stdout, /is off[^]*downloads 1 MB/);
      assert.equal((await sandbox.cli(["semantic", "on"])).code, 2);
      assert.match((await sandbox.cli(["semantic", "on", "--yes"])).stdout, /ready for 2 skills/);
      while ((await route(PARAPHRASE)).mode !== "meaning") await setTimeout(50);
    } finally {
      project.dispose();
    }
  });
});

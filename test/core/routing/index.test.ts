import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../../src/core/project/project";
import { openLastIndex, saveLastIndex } from "../../../src/core/routing/last-index";
import { offersFor } from "../../../src/core/routing/offer";
import { EVERYDAY, libraryOf, pick, sandboxOf } from "../../support/routing";
import { skill } from "../../support/sandbox";

const MANY = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`s${at}`, `Tune the widget${at} engine.`]));

const segmentsIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".segment"))
    .map((name) => join(folder, name));

const scoresOf = async (library, request) =>
  (await library.route(request)).matches.map(({ skill, score }) => [skill.name, score]);

describe("the index", () => {
  it("stores one edited skill beside what it has, and ranks as a fresh one does", async () => {
    const sandbox = sandboxOf({ ...MANY, ...EVERYDAY });
    const { folder } = (await sandbox.project().library()).index;
    const before = segmentsIn(folder);
    sandbox.write(skill("s7", "Merge PDF scores for the orchestra."));
    const library = await sandbox.project().library();
    assert.deepEqual(
      before.filter((file) => !segmentsIn(folder).includes(file)),
      [],
    );
    assert.equal(segmentsIn(folder).length, before.length + 1);
    assert.equal(await pick(library, "widget7"), undefined);
    const fresh = await libraryOf({ ...MANY, ...EVERYDAY, s7: "Merge PDF scores for the orchestra." });
    assert.deepEqual(await scoresOf(library, "merge PDF orchestra"), await scoresOf(fresh, "merge PDF orchestra"));
  });

  it("indexes global skills once for all projects", async () => {
    const sandbox = sandboxOf(EVERYDAY, { "../other/.git/HEAD": "" });
    const folder = join(sandbox.home, ".agents", "skills", "bread");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "SKILL.md"), "---\nname: bread\ndescription: Bake sourdough bread.\n---\nKnead.");
    const { host } = (await sandbox.project().library()).index;
    const before = segmentsIn(sandbox.home);
    const steps = [];
    const library = await new Project(host, sandbox.path("../other")).library({ progress: (step) => steps.push(step) });
    assert.equal(await pick(library, "bake sourdough"), "bread");
    assert.deepEqual([steps, segmentsIn(sandbox.home)], [[], before]);
  });

  it("ranks from its last saved state without reading a skill, until its segments are gone", async () => {
    const sandbox = sandboxOf({ ...EVERYDAY, résumé: 'Écrire un "CV".' });
    const [library, file] = [await sandbox.project().library(), join(sandbox.home, "last.json")];
    assert.equal(openLastIndex(file), undefined);
    await saveLastIndex(library.index, library.offered, file);
    rmSync(sandbox.path(".agents"), { recursive: true });
    const shown = (skills) => skills.map(({ name, description }) => [name, description]);
    for (const request of ["merge these PDFs", "yes", "/review it", "écrire un CV"]) {
      const { names, offers } = openLastIndex(file).rank(request, 20);
      const search = library.index.search(request, library.offered);
      assert.deepEqual(
        names,
        (await library.rank(request)).skills.map(({ name }) => name),
      );
      assert.deepEqual(shown(offers), shown(offersFor(request, search)));
      assert.equal(offers.length === 0, request === "yes");
    }
    rmSync(library.index.folder, { recursive: true });
    assert.equal(openLastIndex(file), undefined);
  });

  it("forgets a removed skill, and does not grow with every edit", async () => {
    const sandbox = sandboxOf(EVERYDAY);
    const project = sandbox.project();
    for (let edit = 0; edit < 40; edit++) {
      sandbox.write(skill(`s${edit}`, `Tune the widget${edit} engine.`));
      assert.equal(await pick(await project.library(), `widget${edit}`), `s${edit}`);
    }
    rmSync(sandbox.path(".agents/skills/s3"), { recursive: true });
    const library = await project.library();
    assert.equal(await pick(library, "widget3"), undefined);
    assert.ok(segmentsIn(library.index.folder).length <= 17);
  });

  for (const [damage, spoil] of Object.entries({
    empty: () => "",
    "half written": (bytes) => bytes.subarray(0, bytes.length >> 1),
    "wrong in one byte": (bytes) => bytes.map((byte, at) => (at === bytes.length - 9 ? byte ^ 1 : byte)),
    "in another format": () => '{"version":0}',
  })) {
    it(`is rebuilt silently when it is ${damage}`, async () => {
      const sandbox = sandboxOf(EVERYDAY);
      const route = () => sandbox.cli(["route", "merge these PDFs", "--json"]);
      const { json } = await route();
      const [file] = segmentsIn(sandbox.home);
      const intact = readFileSync(file);
      writeFileSync(file, spoil(intact));
      const again = await route();
      assert.deepEqual([again.code, again.stderr, again.json], [0, "", json]);
      assert.deepEqual(readFileSync(file), intact);
    });
  }

  it("gives processes that race to build it the same answer", async () => {
    const sandbox = sandboxOf({ ...MANY, ...EVERYDAY });
    const runs = await Promise.all([1, 2, 3].map(() => sandbox.cli(["route", "merge these PDFs", "--json"])));
    for (const { code, stderr, stdout } of runs) assert.deepEqual([code, stderr, stdout], [0, "", runs[0].stdout]);
    assert.match(runs[0].stdout, /"pdf"/);
  });
});

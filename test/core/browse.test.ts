import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { catalogFile } from "../../src/core/browse/catalog";
import { dependenciesOf } from "../../src/core/browse/manifests";
import { DEFAULT_SOURCES } from "../../src/core/browse/sources";
import * as browse from "../../src/operations/browse/browse";
import { createForge } from "../support/forge";
import { checkout, createSandbox, person, skill } from "../support/sandbox";

const root = "skills";
const KIT = {
  LICENSE: "Permission is hereby granted, free of charge, to any person",
  ...skill("tide-tables", "Predicts high and low water for a harbour.", {
    root,
    header: "license: Terms in LICENSE\n",
    files: { "scripts/tide.py": "" },
  }),
  ...skill("galley", "Plans meals for a crew.", { root, header: "license: Apache-2.0\n" }),
};
const nobody = { surface: "cli" as const };
const names = ({ results }) => results.map(({ name }) => name);

function setUp(files = KIT) {
  const forge = createForge(files);
  const run =
    (operation) =>
    (input = {}, caller = nobody) =>
      operation.run(forge.project(), input, caller);
  return {
    ...forge,
    search: (query, input = {}, caller = nobody) => run(browse.searchSources)({ query, ...input }, caller),
    addSources: (...addresses) => run(browse.addSources)({ addresses }),
    remove: (...addresses) => run(browse.removeSources)({ addresses }),
    refresh: run(browse.refreshSources),
    preview: run(browse.previewSkill),
    sources: async () => (await run(browse.listSources)()).sources,
    goOffline: () => renameSync(forge.path("../forge"), forge.path("../away")),
  };
}

describe("sources", () => {
  it("fetches the defaults only after a yes, and goes on past those that fail", async () => {
    const forge = setUp();
    forge.publish(KIT, { repository: "../anthropics/skills" });
    await assert.rejects(forge.search("tides"), { code: "needs-consent", message: /anthropics\/skills/ });
    await assert.rejects(forge.search("tides", {}, { ...person, confirm: async () => false }), { code: "declined" });
    assert.ok(!existsSync(forge.path("~/.skilldeck/sources.json")));
    const result = await forge.search("low water at the harbour", {}, person);
    assert.deepEqual(names(result), ["tide-tables"]);
    assert.equal(result.sources.filter(({ problem }) => problem).length, Object.keys(DEFAULT_SOURCES).length - 1);
  });

  it("lists a project's suggestion, and never fetches it for a yes that was given in advance", async () => {
    const forge = setUp();
    const sources = ["acme/kit", "/etc", "file:///etc", "ext::sh -c id", "https://me:secret@example.com/a.git"];
    forge.write({ "skilldeck.json": { json: { sources } } });
    await forge.search("tides", {}, person);
    await forge.refresh({}, person);
    const suggested = (await forge.sources()).filter(({ origin }) => origin !== "default");
    assert.deepEqual(
      suggested.map(({ address, agreed, skills }) => [address, agreed, skills]),
      [["acme/kit", false, 0]],
    );
  });

  it("searches and reads offline, and keeps the last copy when a refresh fails", async () => {
    const forge = setUp();
    await forge.addSources("acme/kit");
    forge.goOffline();
    const [failed] = (await forge.refresh()).fetched;
    assert.match(failed.problem, /git fetch failed/);
    const [found] = (await forge.search("meals for the crew")).results;
    assert.deepEqual([found.name, found.license, found.installed], ["galley", "Apache-2.0", false]);
    const { license, files, instructions, commit } = await forge.preview({ source: "acme/kit", id: "tide-tables" });
    assert.deepEqual([license, files, commit], ["MIT", ["SKILL.md", "scripts/tide.py"], forge.first]);
    assert.match(instructions, /Do the work/);
  });

  it("takes a source's changes at a refresh, and names its new skills", async () => {
    const forge = setUp();
    await forge.addSources("acme/kit");
    assert.deepEqual(names(await forge.search("meals")), ["galley"]);
    forge.publish({ "skills/galley": null, ...skill("knots", "Ties a bowline.", { root }) });
    assert.deepEqual((await forge.refresh()).fetched[0].new_skills, ["knots"]);
    assert.deepEqual(names(await forge.search("meals")), []);
    assert.deepEqual(names(await forge.search("bowline")), ["knots"]);
  });

  it("keeps one entry for all spellings of an address, and none for one that is wrong", async () => {
    const forge = setUp();
    await forge.addSources("https://github.com/acme/kit.git", "acme/kit", "acme/mistyped");
    await assert.rejects(forge.addSources("https://me:secret@example.com/a.git"), /credential helper/);
    const agreed = async () => (await forge.sources()).filter(({ agreed }) => agreed).map(({ address }) => address);
    assert.deepEqual(await agreed(), ["acme/kit"]);
    await forge.remove("github.com/Acme/kit", "google/skills");
    assert.deepEqual(await agreed(), []);
    assert.ok(!(await forge.sources()).some(({ address }) => address === "google/skills"));
    assert.ok(!existsSync(catalogFile(forge.host, "acme/kit")));
  });

  it("removes a folder that no longer exists", async () => {
    const forge = setUp();
    forge.write(skill("knots", "Ties a bowline.", { root: "../team" }));
    const [{ address }] = (await forge.addSources("../team")).fetched;
    rmSync(address, { recursive: true });
    assert.deepEqual(await forge.remove(address), { removed: [address] });
  });

  it("searches the other sources when one catalog is damaged, and says how to mend it", async () => {
    const forge = setUp();
    forge.publish(skill("knots", "Ties a bowline.", { root }), { repository: "ropes" });
    await forge.addSources("acme/kit", "acme/ropes");
    writeFileSync(catalogFile(forge.host, "acme/kit"), "{");
    const result = await forge.search("bowline");
    assert.deepEqual(names(result), ["knots"]);
    assert.deepEqual(result.next_steps.at(-1).input, { addresses: ["acme/kit"] });
  });

  it("fetches nothing in Restricted Mode", async () => {
    const project = setUp().project({ restricted: true });
    await assert.rejects(browse.addSources.run(project, { addresses: ["acme/kit"] }, person), { code: "restricted" });
  });

  it("opens the list that release 0.2.0 stores", async () => {
    const forge = setUp();
    const sample = readFileSync(join(checkout, "test/fixtures/formats/0.2.0/browse/sources.json"));
    forge.write({ "~/.skilldeck/sources.json": sample });
    const [kit, gone, ...rest] = await forge.sources();
    assert.deepEqual([kit.address, kit.agreed, gone.problem], ["acme/kit", true, "git fetch failed"]);
    assert.equal(rest.length, Object.keys(DEFAULT_SOURCES).length - 1);
  });
});

describe("searching sources", () => {
  it("finds part of a name, keeps namesakes apart, and gives the step that installs the best match", async () => {
    const forge = setUp();
    forge.publish(skill("galley", "Typesets proofs of a book.", { root }), { repository: "print" });
    await forge.addSources("acme/kit", "acme/print");
    assert.deepEqual(names(await forge.search("tab")), ["tide-tables"]);
    assert.deepEqual(names(await forge.search("galley")), ["galley", "galley"]);
    assert.deepEqual(names(await forge.search("", { source: "acme/kit" })), ["galley", "tide-tables"]);
    const [{ input }] = (await forge.search("typeset the proofs")).next_steps;
    await forge.add(input.source, input);
    assert.match(forge.read("galley/SKILL.md"), /Typesets/);
    const { results } = await forge.search("galley");
    assert.deepEqual(results.map(({ source, installed, name_taken }) => [source, installed, name_taken]).sort(), [
      ["acme/kit", false, true],
      ["acme/print", true, false],
    ]);
  });

  it("finds one source's best match although another source has a far better one", async () => {
    const forge = setUp(skill("galley", "Plans meals for a crew.", { root, body: "Cook before the tide turns." }));
    const description = "Predicts the tide, with high and low water in a harbour.";
    forge.publish(skill("harbour-water", description, { root }), { repository: "sea" });
    await forge.addSources("acme/kit", "acme/sea");
    const query = "predict the tide: high and low water in the harbour";
    assert.deepEqual(names(await forge.search(query)), ["harbour-water"]);
    const inKit = await forge.search(query, { source: "acme/kit" });
    assert.deepEqual([names(inKit), inKit.fits], [["galley"], false]);
    await assert.rejects(forge.search(query, { source: "google/skills" }), { code: "not-fetched" });
  });

  it("counts a description that has the very words as a fit, however weak the match", async () => {
    const jobs = Array.from({ length: 60 }, (_, number) =>
      skill(`job${number}`, `Does job ${number} on a boat.`, { root }),
    );
    const forge = setUp(Object.assign({}, ...jobs));
    await forge.addSources("acme/kit");
    assert.equal((await forge.search("boat")).fits, true);
    assert.equal((await forge.search("boat taxes abroad")).fits, false);
  });

  it("suggests skills for the project's products, and none for an ordinary word or another product", async () => {
    const forge = setUp({
      ...skill("react-patterns", "Writes components for React.", { root }),
      ...skill("react-native-lists", "Speeds up lists in React Native apps.", { root }),
      ...skill("sentry-triage", "Sorts the issues in Sentry.", { root }),
      ...skill("debug-builds", "Helps to debug slow builds.", { root }),
      ...skill("django-models", "Designs models for Django.", { root }),
    });
    await forge.addSources("acme/kit");
    forge.write({
      "package.json": { json: { dependencies: { react: "19", debug: "4" } } },
      "apps/api/requirements.txt": "sentry-sdk==2.0\n",
    });
    const { results } = await forge.search("");
    assert.deepEqual(
      results.map(({ name, because }) => `${name}: ${because.manifest} ${because.name}`),
      ["react-patterns: package.json react", "sentry-triage: apps/api/requirements.txt sentry-sdk"],
    );
    await forge.add("acme/kit@react-patterns");
    assert.deepEqual(names(await forge.search("")), ["sentry-triage"]);
  });

  it("reads each kind of manifest, however it was saved, and passes over a broken one", () => {
    const { folder } = createSandbox({
      "package.json": '\ufeff{"devDependencies": {"@playwright/test": "1"}}',
      "broken/package.json": "{",
      "node_modules/other/package.json": { json: { dependencies: { unwanted: "1" } } },
      "requirements-dev.txt": Buffer.from("\ufeff# Tools\r\n-r base.txt\r\npytest>=8\r\n", "utf16le"),
      "pyproject.toml": '[project]\ndependencies = ["django[argon2]>=5"]\n[dependency-groups]\nlint = ["ruff"]\n',
      "Cargo.toml": '[dependencies]\ntokio = { version = "1", features = ["full"] }\n',
      "go.mod": "module example.com/app\nrequire (\n\tgithub.com/stripe/stripe-go/v82 v82.0.0\n)\n",
      Gemfile: 'gem "rails"\n',
      "App.csproj": '<PackageReference Include="xunit" Version="2" />',
      "infra/main.tf": 'provider "aws" {}\n',
    });
    assert.deepEqual(
      dependenciesOf(folder)
        .map(({ name }) => name)
        .sort(),
      "@playwright/test aws django dotnet pytest rails ruff stripe/stripe-go terraform tokio xunit".split(" "),
    );
  });
});

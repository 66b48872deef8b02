import assert from "node:assert/strict";
import fc from "fast-check";
import { catalogOf } from "../../../src/core/compose/catalog";
import { composeRequest } from "../../../src/operations/requests/compose";
import { holds } from "../../support/properties";
import { createSandbox, person, skill } from "../../support/sandbox";

const padding = (words) => `${"Plain padding sentence. ".repeat(words / 3)}`.trim();
const topics = ["oven", "flour", "yeast", "salt", "crust", "steam", "cooling", "slicing", "freezing", "glaze"];
const longBody = `# Bread\n\nBake well.\n\n${topics.map((topic) => `## About ${topic}\n\nThe ${topic} matters. ${padding(150)}`).join("\n\n")}`;
const bread = (options) => skill("bread-baker", "Bakes bread loaves at home.", options);

const compose = (files, request, options = {}) =>
  composeRequest.run(createSandbox(files).project(), { request, ...options }, person);
const excerpts = ({ payload }) => payload.selectedSkills[0].excerpts;

describe("a payload", () => {
  it("carries a body that fits whole, with its line breaks", async () => {
    const body = "# Bread\n\n1. Mix.\n2. Bake with react@18.2.0 at /api/users.";
    const composed = await compose(bread({ body }), "bake a bread loaf");
    assert.deepEqual(excerpts(composed), [{ path: "SKILL.md", line: 6, text: body }]);
    assert.equal(composed.payload.selectedSkills[0].complete, true);
    assert.ok(composed.text.includes(body));
  });

  it("gives up other detail before it cuts a body", async () => {
    const files = { ...skill("bread-baker", `Bakes bread. ${padding(120)}`, { body: padding(180) }) };
    assert.equal((await compose(files, "bake bread", { maxChars: 2000 })).payload.selectedSkills[0].complete, true);
  });

  it("fills the bound with a long body's opening, rules and fitting sections, and lists the rest", async () => {
    const body = `${longBody}\n\n## Requirements\n\nNo burnt loaves.`;
    const composed = await compose(bread({ body }), "bake bread for freezing", { maxChars: 5000 });
    const [opening, freezing, rules] = excerpts(composed);
    assert.ok(body.startsWith(opening.text) && composed.text.length > 4400);
    assert.deepEqual([freezing.line, freezing.text.split("\n")[0]], [42, "## About freezing"]);
    assert.match(rules.text, /No burnt loaves/);
    assert.deepEqual(composed.payload.selectedSkills[0].omitted.slice(-2), ["About slicing", "About glaze"]);
    assert.match(composed.text, /Left out.*About glaze[^]*call use_skill/);
  });

  it("sends steps in order from the first, and lists each section that it does not send whole", () =>
    holds(
      fc.asyncProperty(
        fc.array(fc.integer({ min: 3, max: 400 }), { minLength: 4, maxLength: 10 }),
        fc.integer({ min: 3000, max: 9000 }),
        async (sizes, maxChars) => {
          const steps = sizes.map((size, n) => `## Phase ${n + 1}: ${topics[n]}\n\n${padding(size)} End ${n}.`);
          const request = `bake bread with ${topics[sizes.length - 1]}`;
          const composed = await compose(bread({ body: steps.join("\n\n") }), request, { maxChars, format: "json" });
          const { excerpts, omitted, complete } = composed.payload.selectedSkills[0];
          assert.ok(excerpts.length === 1 && steps.join("\n\n").startsWith(excerpts[0].text));
          const missing = steps.filter((step) => !excerpts[0].text.includes(step));
          assert.deepEqual(
            omitted,
            missing.map((step) => step.split("\n")[0].slice(3)),
          );
          assert.ok(complete || composed.text.length > maxChars * 0.8);
        },
      ),
      25,
    ));

  it("names every tool, even when the instructions are cut", async () => {
    const files = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`scripts/t${n}.py`, "print(1)"]));
    const { text } = await compose(bread({ body: longBody, files }), "bake bread", { maxChars: 3000 });
    assert.equal(text.match(/bread-baker__t\d+/g).length, 20);
  });

  it("names the runners-up, and composes exactly the skills that a user picks", async () => {
    const files = { ...bread(), ...skill("knots", "Ties knots.") };
    assert.deepEqual((await compose(files, "bake bread")).payload.runnersUp, [{ name: "knots" }]);
    assert.deepEqual((await compose(files, "bake bread", { skills: ["knots"] })).payload.execution.order, ["knots"]);
    await assert.rejects(compose(files, "bake bread", { skills: ["absent"] }), { code: "unknown-skill" });
  });

  it("does not take a comment in a code block for a heading", async () => {
    const code = "## Proofing\n\n```sh\n# sourdough timer\nsleep 3600\n```";
    const composed = await compose(bread({ body: `${longBody}\n\n${code}` }), "bake sourdough bread", {
      maxChars: 3000,
    });
    assert.equal(excerpts(composed).at(-1).text, code);
  });

  it("finds the right part of a body that has no headings", async () => {
    const body = topics.map((topic) => `The ${topic} matters. ${padding(90)}`).join("\n\n");
    assert.match(
      (await compose(bread({ body }), "bake bread with a glaze", { maxChars: 2500 })).text,
      /The glaze matters/,
    );
  });

  it("takes the fitting section of a file that the instructions refer to, and of no other", async () => {
    const files = {
      "reference/kinds.md": `## Rye\n\n${padding(30)}\n\n## Brioche\n\nAdd butter.`,
      "NOTES.md": "## Bagels\n\nBoil first.",
      "test-pressure.md": "## Brioche\n\nPretend that you are late.",
    };
    const body = "See [the kinds](reference/kinds.md) and `notes.md`.";
    assert.deepEqual(excerpts(await compose(bread({ body, files }), "bake brioche bread")).slice(1), [
      { path: "reference/kinds.md", line: 5, text: "## Brioche\n\nAdd butter." },
    ]);
    assert.equal(excerpts(await compose(bread({ body, files }), "bake bread and bagels"))[1].path, "NOTES.md");
  });

  it("leaves out a reference that only mentions a word in passing", async () => {
    const files = { "history.md": "## Origins\n\nOne loaf was found in Pompeii." };
    assert.equal(
      excerpts(await compose(bread({ body: "Shape the loaf. See history.md.", files }), "bake a bread loaf")).length,
      1,
    );
  });

  it("lists the tools that policy allows, with their risk", async () => {
    const files = {
      "scripts/weigh.py": "print(1)",
      "scripts/fire.py": "import os\nos.system('x')",
      "scripts/wipe.py": "print(1)",
    };
    const config = { "skilldeck.json": { json: { tools: { deny: ["*__wipe"] } } } };
    const { payload, text } = await compose({ ...bread({ files }), ...config }, "weigh the bread and bake it");
    assert.deepEqual(
      payload.selectedSkills[0].tools.map(({ name, risk }) => [name, risk]),
      [
        ["bread-baker__weigh", "low"],
        ["bread-baker__fire", "high"],
      ],
    );
    assert.doesNotMatch(text, /wipe/);
  });

  it("with no match selects nothing, names no set, and describes the nearest", async () => {
    const { payload } = await compose(
      { ...bread(), ...skill("sequential-thinking", "Thinks in steps.") },
      "renew my passport",
      { auto: true },
    );
    assert.deepEqual(
      [payload.selectedSkills, payload.execution.order, payload.decision.selectedSkillSet],
      [[], [], null],
    );
    assert.match(payload.guidance, /only if the task itself is unclear.*carry on without a skill/);
    assert.ok(payload.runnersUp.some(({ description }) => description === "Thinks in steps."));
  });

  it("names only installed, offered skills in the cadence, and --auto puts them around the work", async () => {
    const files = {
      ...bread(),
      ...skill("plan-first", "Lists ingredients."),
      ...skill("tidy-up", "Washes dishes."),
      ...skill("manual", "Lights fires.", { header: "disable-model-invocation: true\n" }),
      "skilldeck.json": {
        json: {
          cadence: { start: ["absent", "plan-first", "manual"], after: ["tidy-up"] },
          sets: { kitchen: { members: ["bread-baker"] } },
        },
      },
    };
    const { execution, decision } = (await compose(files, "test and bake a bread loaf", { auto: true })).payload;
    assert.deepEqual(execution.cadence, { start: ["plan-first"], between: [], after: ["tidy-up"] });
    assert.deepEqual(execution.order, ["plan-first", "bread-baker", "tidy-up"]);
    assert.deepEqual([decision.selectedSkillSet, decision.modes, decision.tags], ["kitchen", ["testing"], ["testing"]]);
  });

  it("has names only under 2,000 characters", async () => {
    const [only] = (await compose(bread(), "bake bread", { maxChars: 1999 })).payload.selectedSkills;
    assert.deepEqual([only.name, only.description, only.excerpts], ["bread-baker", "", []]);
  });

  it("refuses a request over 200,000 characters", () =>
    assert.rejects(compose(bread(), "x".repeat(200_001)), { code: "request-too-long" }));
});

describe("every payload", () => {
  const PRIVATE = [
    "/home/ana/keys.txt",
    "C:\\Users\\ana\\keys.txt",
    "ana@example.com",
    "API_KEY=ana7ana7ana7",
    `ghp_${"ana7".repeat(9)}`,
    "ana-from-env",
  ];
  const piece = fc.oneof(
    fc.constantFrom(...PRIVATE).map((text) => ` ${text} `),
    fc.constantFrom("\n\n## Bread\n\n", "\n```\n", "\n", '"\\\u0001', "📝漢字", " bread "),
    fc.nat(900).map((words) => padding(words)),
  );
  const text = (maxLength) => fc.array(piece, { maxLength }).map((pieces) => pieces.join(""));
  const skills = fc.array(fc.record({ description: text(3), body: text(20), reference: text(8) }), {
    minLength: 1,
    maxLength: 12,
  });

  it("is within its bound, and holds nothing private", () =>
    holds(
      fc.asyncProperty(skills, text(6), fc.integer({ min: 2000, max: 12000 }), async (drawn, words, maxChars) => {
        const names = drawn.map((_, n) => `${"long-name-".repeat(6)}${n}`);
        const files = drawn.map(({ description, body, reference }, n) =>
          skill(names[n], `Bread ${description}`, { body, files: { "references/bread.md": reference } }),
        );
        const sandbox = createSandbox(Object.assign({}, ...files), { SHOP_TOKEN: "ana-from-env" });
        const project = sandbox.project();
        const request = `${words} in ${sandbox.folder} use ${names.map((name) => `/${name}`).join(" ")}`;
        for (const format of ["markdown", "json", "plan"]) {
          const composed = await composeRequest.run(
            project,
            { request, maxChars, format, top: 12, save: true },
            person,
          );
          assert.ok(composed.text.length + 1 <= maxChars, `${format}: ${composed.text.length} > ${maxChars}`);
          assert.ok(composed.payload.selectedSkills.length > 0);
          assert.doesNotMatch(composed.text, /\bana|ana7/);
          assert.ok(!composed.text.includes(sandbox.root));
        }
      }),
      40,
    ));
});

describe("the catalog", () => {
  const skills = (amount) =>
    Array.from({ length: amount }, (_, n) => ({ name: `skill-${n}`, description: padding(45) }));

  it("stays in its budget, and keeps every name while that is possible", () => {
    for (const amount of [1, 30, 100, 600, 5000]) {
      const catalog = catalogOf(skills(amount), (text) => text);
      assert.ok(catalog.length <= 8000);
      assert.equal(catalog.match(/skill-\d+/g)?.length ?? 0, amount <= 600 ? amount : 0);
      assert.equal(catalog.includes("Plain padding"), amount <= 100);
    }
  });
});

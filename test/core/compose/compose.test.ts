import assert from "node:assert/strict";
import fc from "fast-check";
import { catalogOf } from "../../../src/core/compose/catalog";
import { composeRequest } from "../../../src/operations/compose";
import { holds } from "../../support/properties";
import { createSandbox, person, skill } from "../../support/sandbox";

const padding = (words) => `${"Plain padding sentence. ".repeat(words / 3)}`.trim();
const topics = ["oven", "flour", "yeast", "salt", "crust", "steam", "cooling", "slicing", "freezing", "glaze"];
const longBody = `# Bread\n\nBake well.\n\n${topics.map((topic) => `## About ${topic}\n\nThe ${topic} matters. ${padding(150)}`).join("\n\n")}`;
const bread = (options) => skill("bread-baker", "Bakes bread loaves at home.", options);

const compose = (files, request, options = {}) =>
  composeRequest(createSandbox(files).project(), { request, ...options }, person);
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

  it("cuts a long body to the sections that bear on the request, and says how to get the rest", async () => {
    const composed = await compose(bread({ body: longBody }), "bake bread for freezing", { maxChars: 4000 });
    assert.deepEqual(
      excerpts(composed).map(({ text }) => text.split("\n")[0]),
      ["# Bread", "## About freezing"],
    );
    assert.ok(excerpts(composed)[1].text.endsWith("sentence."));
    assert.equal(excerpts(composed)[1].line, 42);
    assert.match(composed.text, /use_skill[^]*more sections/);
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

  it("takes the fitting section of a reference, wherever the file is", async () => {
    const files = {
      "reference/kinds.md": `## Rye\n\n${padding(30)}\n\n## Brioche\n\nAdd butter.`,
      "NOTES.md": "## Bagels\n\nBoil first.",
    };
    assert.deepEqual(excerpts(await compose(bread({ files }), "bake brioche bread")).slice(1), [
      { path: "reference/kinds.md", line: 5, text: "## Brioche\n\nAdd butter." },
    ]);
    assert.equal(excerpts(await compose(bread({ files }), "bake bread and bagels"))[1].path, "NOTES.md");
  });

  it("leaves out a reference that only mentions a word in passing", async () => {
    const files = { "history.md": "## Origins\n\nOne loaf was found in Pompeii." };
    assert.equal(excerpts(await compose(bread({ body: "Shape the loaf.", files }), "bake a bread loaf")).length, 1);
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

  it("with no match selects nothing, names no set, and says to ask", async () => {
    const { payload } = await compose(
      { ...bread(), ...skill("sequential-thinking", "Thinks in steps.") },
      "renew my passport",
      { auto: true },
    );
    assert.deepEqual(
      [payload.selectedSkills, payload.execution.order, payload.decision.selectedSkillSet],
      [[], [], null],
    );
    assert.match(payload.guidance, /Say so, and ask/);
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
          const composed = await composeRequest(project, { request, maxChars, format, top: 12, save: true }, person);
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

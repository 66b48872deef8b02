import assert from "node:assert/strict";
import { createSandbox, skill } from "../../support/sandbox";

const configOf = (files) => createSandbox(files).project().config();

describe("a config file", () => {
  it("reads the same with comments, trailing commas, a byte order mark or UTF-16", () => {
    const text = '\ufeff{\r\n  // ours\r\n  "_comment": "x", "sets": {"_comment": "x", "a": {"members": ["é"],}},\r\n}';
    for (const saved of [text, Buffer.from(text, "utf16le")]) {
      const { layers, problems } = configOf({ "parasite-skill.json": saved });
      assert.deepEqual([layers[0].settings, problems], [{ sets: { a: { desc: "", members: ["é"] } } }, []]);
    }
  });

  it("that is not JSON names its line", () => {
    const [problem] = configOf({ "skilldeck.json": '{\n  "force": true\n  "dirs": []\n}' }).problems;
    assert.match(problem.file, /skilldeck\.json$/);
    assert.deepEqual([problem.line, problem.message], [3, "not valid JSON: comma expected."]);
  });

  it("with one wrong value names it, and keeps the other keys", () => {
    const { layers, problems } = configOf({ "skilldeck.json": '{\n"excludeSkills": ["a"],\n"route": {\n"top": "5"}}' });
    assert.deepEqual([layers[0].settings, problems.map(({ line }) => line)], [{ excludeSkills: ["a"] }, [4]]);
    assert.equal(problems[0].message, '"route.top" must be a number.');
  });

  it("warns of a misspelled or misplaced key, and of no other unknown one", () => {
    const { warnings, problems } = configOf({
      "skilldeck.json": `{"$schema": "", "_gc": "", "env": {}, "parasite": false, "later": 1, "sets": {"route": {"members": []}},
        "tools": {"denny": ["*"]},
        "deny": ["*"],
        "gc": {"ledger": {"keeps": 1}}}`,
    });
    assert.deepEqual(problems, []);
    assert.deepEqual(
      warnings.map(({ line, message }) => `${line} ${message}`),
      [
        '2 "denny" is not a setting here, so it is ignored. Did you mean "deny"?',
        '3 "deny" is not a setting here, so it is ignored. It belongs inside "tools".',
        '4 "keeps" is not a setting here, so it is ignored. Did you mean "keep"?',
      ],
    );
  });

  it("in the project narrows the user's, and cannot undo it", async () => {
    const library = await createSandbox({
      ...Object.assign({}, ...[..."abc"].map((name) => skill(name, "x"))),
      "~/.skilldeck/config.json": { json: { excludeSkills: ["a"] } },
      "skilldeck.json": { json: { excludeSkills: [], enabledSets: ["ours"], sets: { ours: { members: ["a", "b"] } } } },
    })
      .project()
      .library();
    assert.deepEqual(
      library.offered.map(({ name }) => name),
      ["b"],
    );
  });

  it("in a project that is not trusted cannot move the registry", () => {
    const sandbox = createSandbox({ "skilldeck.json": { json: { registry: "here" } } });
    assert.equal(sandbox.project().registry(), sandbox.path("~/.skilldeck"));
  });
});

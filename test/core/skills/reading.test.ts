import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import fc from "fast-check";
import { readSkill } from "../../../src/core/skills/read";
import { listSkills } from "../../../src/operations/skills/skills";
import { validateSkills } from "../../../src/operations/skills/validate";
import cases from "../../fixtures/reading.json";
import { holds } from "../../support/properties";
import { createSandbox, person, skill } from "../../support/sandbox";

const read = (text) => readSkill("demo", "SKILL.md", Buffer.from(text));
const withHeader = (header) => read(`---\n${header}\n---\n\nSteps.\n`);
const codes = ({ problems }) => problems.map(({ code, line }) => `${code}:${line}`);

const SAVED_AS = {
  "as given": (text) => text,
  "with CRLF": (text) => text.replace(/\r?\n/g, "\r\n"),
  "with a byte order mark and CRLF": (text) => `\ufeff${text.replace(/\r?\n/g, "\r\n")}`,
  "as UTF-16 LE": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "as UTF-16 BE after a blank line": (text) => Buffer.from(`\ufeff\n${text}`, "utf16le").swap16(),
};

describe("odd but ordinary skill files", () => {
  for (const { id, files, expect, problem } of cases) {
    it(id, async () => {
      for (const [how, save] of Object.entries(SAVED_AS)) {
        const saved = Object.entries(files).map(([path, content]) => [
          path,
          typeof content === "string" ? save(content) : content,
        ]);
        const project = createSandbox(Object.fromEntries(saved)).project();
        const listed = await listSkills.run(project, {}, person);
        assert.deepEqual(
          listed.map(({ name }) => name),
          expect.map(({ name }) => name).sort(),
          how,
        );
        for (const { name, description } of expect.filter((wanted) => "description" in wanted)) {
          assert.equal(listed.find((found) => found.name === name).description, description, how);
        }
        const { problems } = await validateSkills.run(project, {}, person);
        if (problem !== undefined)
          assert.equal(
            problems.some(({ severity }) => severity === "error"),
            problem,
            how,
          );
      }
    });
  }
});

describe("a description", () => {
  for (const [typed, meant, code] of [
    ["Counts the # of rows in a sheet.", "Counts the # of rows in a sheet.", "lost-text"],
    ["Counts rows. # shorten this", "Counts rows."],
    ["Builds C# and F# projects.", "Builds C# and F# projects."],
    ["#standup notes for the team", "#standup notes for the team", "lost-text"],
    ["Posts to\n  #general each day.", "Posts to #general each day.", "lost-text"],
    ["Use when: issue #12 is open", "Use when: issue #12 is open", "unquoted-colon"],
    ["Use for these:\n  logs, traces", "Use for these: logs, traces", "unquoted-colon"],
    ["Ends in a colon:", "Ends in a colon:", "unquoted-colon"],
    ["!important rules in CSS", "!important rules in CSS", "lost-text"],
    ["&nbsp; entities replaced", "&nbsp; entities replaced", "lost-text"],
    ["**Bold** claims checked.", "**Bold** claims checked.", "invalid-yaml"],
    ["*.csv files merged", "*.csv files merged", "invalid-yaml"],
    ["% of budget spent", "% of budget spent", "invalid-yaml"],
    ["{{summary}}", "{{summary}}", "not-text"],
    ["'Checks the user's files.'", "Checks the user's files.", "invalid-yaml"],
    ['"Cleans C:\\Users\\data"', "Cleans C:\\Users\\data", "invalid-yaml"],
    ['"Ship it" or "release it"', '"Ship it" or "release it"', "invalid-yaml"],
    [">\nWrapped at\nthe margin.", "Wrapped at the margin.", "unindented-value"],
    [">+\n  Kept\n  folded.\n", "Kept folded."],
    ["|\n\tTabbed\n\tlines.", "Tabbed\nlines.", "tab-indent"],
    ["Wrapped by hand\nand used when: it rains", "Wrapped by hand and used when: it rains", "unindented-value"],
    ["\n  Use when: it rains", "Use when: it rains", "not-text"],
    ["1.10", "1.10", "not-text"],
    ["“Smart quotes” stay.", "“Smart quotes” stay."],
  ]) {
    it(`typed as ${JSON.stringify(typed)} reads as meant`, () => {
      const document = withHeader(`name: demo\ndescription: ${typed}`);
      assert.equal(document.description, meant);
      assert.deepEqual(codes(document), code ? [`${code}:3`] : []);
      assert.equal(withHeader(`description: ${typed}\nargument-hint: [a] [b]\nname: demo`).description, meant);
    });
  }

  it("reads back whatever line was typed after its first word", () =>
    holds(
      fc.property(fc.stringMatching(/^Use( [a-z:"'`@[\]{}*&!|>%,\\-]{1,8}){1,8}$/), (typed) => {
        assert.equal(withHeader(`name: demo\ndescription: ${typed}\nlicense: MIT`).description, typed);
      }),
    ));
});

describe("a header", () => {
  for (const [header, problems] of [
    ["name:demo\ndescription:Does it.", ["invalid-yaml:2", "invalid-yaml:3"]],
    ["name：demo\ndescription：Does it.", ["invalid-yaml:2", "invalid-yaml:3"]],
    ["name:\u00a0demo\ndescription: Does it.", ["invalid-yaml:2"]],
    ["Name: demo\nDescription: Does it.", ["key-case:2", "key-case:3"]],
    ["name: demo\ndescription: Does it.\nLast Updated: May\nlicense: MIT\nmade by: us", []],
    ["  name: demo\n  description: Does it.", []],
    ['"name": demo # the id\n\n# about\n"description": Does it.', []],
    ["name: demo\nsummary: &text Does it.\ndescription: *text", []],
    ['{"name": "demo", "description": "Does it."}', []],
  ]) {
    it(`typed as ${JSON.stringify(header)} reads as meant`, () => {
      const document = withHeader(header);
      assert.deepEqual([document.header.name, document.description, codes(document)], ["demo", "Does it.", problems]);
    });
  }

  it("keeps the spelling of a version, and the types in a tools map", () => {
    const { header } = withHeader(
      "name: demo\ndescription: a: b\nmetadata:\n\tversion: 3.10\ntools:\n  a.py:\n    timeoutMs: 5000",
    );
    assert.deepEqual([header.metadata, header.tools], [{ version: "3.10" }, { "a.py": { timeoutMs: 5000 } }]);
  });

  it("that is never closed does not swallow the body up to a horizontal rule", () => {
    const document = read("---\nname: demo\ndescription: Does it.\n\n# Steps\n\n1. First.\n\n---\n\nMore.\n");
    assert.deepEqual([document.description, codes(document)], ["Does it.", ["header-unclosed:1"]]);
    assert.match(document.body, /# Steps\n\n1\. First\./);
  });

  it("is never executed", () => {
    const marker = createSandbox().path("ran");
    for (const language of ["js", "javascript", " js"]) {
      const document = read(
        `---${language}\n{ name: require("fs").writeFileSync(${JSON.stringify(marker)}, "") }\n---\n`,
      );
      assert.deepEqual(codes(document), ["header-missing:1"]);
    }
    assert.equal(existsSync(marker), false);
  });

  it("cannot name the skill after a path", () => {
    for (const name of ["../../up", "..", "a\\b"])
      assert.equal(withHeader(`name: ${name}\ndescription: x`).name, "demo");
  });

  it("of any text gives a skill, and problems on lines that exist", () =>
    holds(
      fc.property(
        fc.array(
          fc.constantFrom(
            "---",
            "\n",
            "\r\n",
            "name",
            "description",
            ": ",
            "#",
            '"',
            "&a",
            "*a",
            "[",
            "|",
            "\t",
            " ",
            "é",
            "<!--",
            "-->",
            "__proto__",
          ),
          { maxLength: 40 },
        ),
        (parts) => {
          const text = `---\n${parts.join("")}`;
          const { name, problems } = read(text);
          assert.ok(name);
          for (const { line } of problems) assert.ok(line >= 1 && line <= text.split("\n").length, `${line}`);
        },
      ),
      1000,
    ));
});

describe("a skill past a limit", () => {
  const levels = [..."bcdefghij"].map((key, level) => `${key}: &${key} [${Array(9).fill(`*${"abcdefghi"[level]}`)}]`);
  for (const [code, files] of Object.entries({
    "too-large": skill("big", "Big.", { body: "x".repeat(2 * 1024 * 1024) }),
    "yaml-aliases": skill("big", "Big.", { header: `a: &a [x, x]\n${levels.join("\n")}\n` }),
    "header-too-large": skill("big", "Big.", { header: "# comment\n".repeat(7000) }),
  })) {
    it(`is refused as ${code}, and hides no other`, async () => {
      const library = await createSandbox({ ...files, ...skill("fine", "Fine.") })
        .project()
        .library();
      assert.deepEqual(
        library.get("big").problems.map((problem) => problem.code),
        [code],
      );
      assert.deepEqual(
        library.available.map(({ name }) => name),
        ["fine"],
      );
    });
  }
});

import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { listSkills, switchSkills } from "../../../src/operations/skills/skills";
import { fixSkills, lintText, validateSkills } from "../../../src/operations/skills/validate";
import cases from "../../fixtures/reading.json";
import { createSandbox, person, skill } from "../../support/sandbox";

const FILE = ".agents/skills/demo/SKILL.md";
const file = (header, body = "Steps.") => `---\n${header}\n---\n\n${body}\n`;
const GOOD = "name: demo\ndescription: Does it.";

async function fixed(content, others = {}) {
  const sandbox = createSandbox({ [FILE]: content, ...others });
  await fixSkills.run(sandbox.project(), {}, person);
  return readFileSync(sandbox.path(FILE));
}

const problemsOf = async (files) =>
  (await validateSkills.run(createSandbox(files).project(), {}, person)).problems.map(
    ({ skill, code }) => `${skill} ${code}`,
  );

describe("fixing a skill", () => {
  it("goes on past a read-only file, and then names it", async () => {
    const locked = ".agents/skills/a/SKILL.md";
    const sandbox = createSandbox({
      [locked]: file("name: a\ndescription: One: two."),
      [FILE]: file("name: demo\ndescription: Use when: asked."),
    });
    chmodSync(sandbox.path(locked), 0o444);
    await assert.rejects(fixSkills.run(sandbox.project(), {}, person), {
      code: "read-only",
      message: /a.SKILL\.md is read-only.*\nFixed 1 problem in the other skills\.$/,
    });
    assert.equal(readFileSync(sandbox.path(FILE), "utf8"), file('name: demo\ndescription: "Use when: asked."'));
  });

  for (const [before, after] of [
    [
      file("name:   demo # id\ndescription: Use when: asked. # short\n\n# terms\nlicense: MIT"),
      file('name:   demo # id\ndescription: "Use when: asked." # short\n\n# terms\nlicense: MIT'),
    ],
    [file("name: demo\ndescription: Posts to #café"), file('name: demo\ndescription: "Posts to #café"')],
    [
      file("name: demo\ndescription: Wrapped\nby hand.\nlicense: MIT"),
      file('name: demo\ndescription: "Wrapped by hand."\nlicense: MIT'),
    ],
    [file(`${GOOD}\nargument-hint: [a] [b]`), file(`${GOOD}\nargument-hint: "[a] [b]"`)],
    [file(`${GOOD}\nargument-hint: [a]`), file(`${GOOD}\nargument-hint: "[a]"`)],
    [file(`${GOOD}\nmetadata:\n\ta: b`), file(`${GOOD}\nmetadata:\n  a: b`)],
    [file(`${GOOD}\nlicense: MIT\nlicense: MIT`), file(`${GOOD}\nlicense: MIT`)],
    [file("Name: My Demo\ndescription: Does it."), file(GOOD)],
    [file("description: Does it."), file(GOOD)],
    [`\ufeff\n\n${file(GOOD)}`, file(GOOD)],
    [`<!-- generated -->\n${file(GOOD)}`, `---\n${GOOD}\n---\n<!-- generated -->\n\nSteps.\n`],
  ]) {
    it(`changes only what it must in ${JSON.stringify(before.slice(0, 70))}`, async () => {
      for (const ending of ["\n", "\r\n"]) {
        assert.equal(String(await fixed(before.replaceAll("\n", ending))), after.replaceAll("\n", ending));
      }
    });
  }

  it("turns UTF-16 into UTF-8, and keeps bytes of an unknown encoding", async () => {
    assert.equal(
      String(await fixed(Buffer.from(`\ufeff${file("description: é: b")}`, "utf16le"))),
      file('name: demo\ndescription: "é: b"'),
    );
    assert.deepEqual(
      await fixed(Buffer.from(file("description: x", "é"), "latin1")),
      Buffer.from(file("name: demo\ndescription: x", "é"), "latin1"),
    );
    const lossy = Buffer.from(file("name: demo\ndescription: é: b"), "latin1");
    assert.deepEqual(await fixed(lossy), lossy);
  });

  it("leaves what could mean two things", async () => {
    for (const text of [file(`${GOOD}\nlicense: MIT\nlicense: GPL`), file(`${GOOD}\nmetadata:\n  a: b: c`)])
      assert.equal(String(await fixed(text)), text);
    const named = file("name: other\ndescription: x");
    assert.equal(String(await fixed(named, skill("demo", "y", { root: "~/.agents/skills" }))), named);
  });

  it("points a dead link at the one file that it can mean", async () => {
    const body = (first, second) =>
      `[a](${first}#top) [b](${second}) [c](gone.md) [d](https://example.com/x.md) \`[e](e.md)\`\n\n\`\`\`\n[f](guide.md)\n\`\`\``;
    const others = { ".agents/skills/demo/references/guide.md": "", ".agents/skills/demo/My Notes.md": "" };
    const text = await fixed(file(GOOD, body("guide.md", "docs\\my%20notes.md")), others);
    assert.equal(String(text), file(GOOD, body("references/guide.md", "My%20Notes.md")));
    assert.deepEqual(await problemsOf({ [FILE]: text, ...others }), ["demo dead-link"]);
  });

  it("renames a file and a folder, and a skill that was off stays off", async () => {
    const sandbox = createSandbox({ ".agents/skills/My Demo/skill.md": file(GOOD) });
    await switchSkills.run(sandbox.project(), { names: ["demo"], enabled: false }, person);
    assert.equal((await sandbox.cli(["validate", "--fix", "--dry-run"])).code, 1);
    assert.deepEqual(readdirSync(sandbox.path(".agents/skills")), ["My Demo"]);
    assert.equal((await sandbox.cli(["validate", "demo", "--fix"])).code, 0);
    const [{ file: path, enabled, problems }] = await listSkills.run(sandbox.project(), {}, person);
    assert.deepEqual([path, enabled, problems], [sandbox.path(FILE), false, []]);
  });

  it("keeps the description and instructions of every odd file, and finds nothing to do the second time", async () => {
    for (const { id, files } of cases) {
      const project = createSandbox(files).project();
      const descriptions = async () =>
        (await listSkills.run(project, {}, person)).map(({ description }) => description);
      const before = await descriptions();
      await fixSkills.run(project, {}, person);
      assert.deepEqual([await descriptions(), (await fixSkills.run(project, {}, person)).fixed], [before, []], id);
    }
  });
});

describe("validating", () => {
  it("flags duplicates and descriptions that compete, but not neighbours that differ", async () => {
    const problems = await problemsOf({
      ...skill("pdf-text", "Extracts text and tables from PDF files. Use when reading a PDF document."),
      ...skill("pdf-read", "Extracts the text and the tables of a PDF file. Use to read PDF documents quickly."),
      ...skill("pdf-sign", "Adds a digital signature to a PDF file with a certificate."),
      ...skill("tides", "Prints tides."),
      ...skill("tides", "Prints tides.", { root: "~/.agents/skills" }),
      ...skill("tides-copy", "Prints tides.", { header: "descripton: x\n" }),
    });
    assert.deepEqual(problems.sort(), [
      "pdf-read competing-description",
      "pdf-text competing-description",
      "tides duplicate-description",
      "tides duplicate-name",
      "tides-copy duplicate-description",
      "tides-copy unknown-key",
    ]);
  });

  it("works on an editor's unsaved text, and still reports the saved file's encoding", async () => {
    const sandbox = createSandbox({ [FILE]: `\ufeff${file(GOOD)}` });
    const findings = await lintText.run(
      sandbox.project(),
      { file: sandbox.path(FILE), text: file("name: demo\ndescription: a: b") },
      person,
    );
    assert.deepEqual(
      findings.map(({ code }) => code),
      ["byte-order-mark", "unquoted-colon"],
    );
    assert.deepEqual(findings[1].fix.edit, { line: 3, remove: 1, insert: ['description: "a: b"'] });
  });
});

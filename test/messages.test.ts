import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { checkout } from "./support/sandbox";

const SHOWN_IN_THE_EDITOR = ["src/core", "src/operations", "src/engine", "src/vscode", "webview", "media/walkthrough"];

/** A flag among words. A flag by itself is an argument for a program, and `--name:` is a CSS property. */
const FLAG = /(?:^|[\s"'`(])(?<!var\()--[a-z][a-z-]+(?![a-z:-])/;
const COMMAND = /(?:^|[\s"'`(])skilldeck [a-z]/;

/** The texts that may name one: the file, some of the text, and why. */
const EXCEPTIONS = [
  ["src/core/agents/instructions-file.ts", "skilldeck compose", "It is written into AGENTS.md, for an agent."],
  ["src/core/compose/compose.ts", "skilldeck show", "It tells an agent with a shell how to load a skill."],
  ["src/core/compose/find.ts", "skilldeck show", "It tells an agent with a shell how to load a skill."],
  ["src/core/evals/report/junit.ts", "skilldeck evals", "It is the name of a JUnit suite."],
  ["src/core/hooks/connect/command.ts", "skilldeck connect", "It is a comment in another client's plugin."],
  ["src/core/hooks/guard/judge.ts", "skilldeck x", "A hook says it in another client, of the command that it stops."],
  ["src/core/hooks/guard/verdicts.ts", "skilldeck tools approve", "A hook says it in another client."],
  ["src/core/model/endpoint.ts", "--allow-remote", "The editor always allows a remote endpoint."],
  ["src/core/reports/tools-page.ts", "skilldeck tools run", "Only the command line writes this page."],
  ["src/core/system/caller.ts", "--yes", "The editor can always ask."],
  ["src/operations/reports/reports.ts", "--no-default", "The editor never sets that input."],
  ["src/operations/scripts/tools.ts", "--json-args", "Only the command line shows `run.args`."],
  ["src/operations/scripts/tools.ts", "--args", "Only the command line shows `run.args`."],
];

/** Each string, template and piece of JSX text, without the help that an input's field has for the command line. */
function textsIn(path, source) {
  if (!/\.tsx?$/.test(path)) return source.split("\n");
  const texts = [];
  (function visit(node) {
    const isField =
      ts.isCallExpression(node) && /^(?:field|toggle|nameList|optionalPath)$/.test(node.expression.getText());
    if (isField) return;
    if (ts.isStringLiteralLike(node) || ts.isJsxText(node)) texts.push(node.text);
    if (ts.isTemplateExpression(node))
      texts.push([node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join("x"));
    ts.forEachChild(node, visit);
  })(ts.createSourceFile(path, source, ts.ScriptTarget.Latest, true));
  return texts;
}

const namesTheCommandLine = (text) => /\s/.test(text.trim()) && (FLAG.test(text) || COMMAND.test(text));

describe("the messages that the editor can show", () => {
  let found;
  before(() => {
    found = SHOWN_IN_THE_EDITOR.flatMap((folder) =>
      readdirSync(join(checkout, folder), { recursive: true })
        .filter((name) => /\.(?:tsx?|md|svg)$/.test(name))
        .flatMap((name) => {
          const path = `${folder}/${name.replaceAll("\\", "/")}`;
          const source = readFileSync(join(checkout, path), "utf8");
          const texts = /--[a-z]|skilldeck [a-z]/.test(source) ? textsIn(path, source) : [];
          return texts.filter(namesTheCommandLine).map((text) => ({ path, text }));
        }),
    );
  });
  const excuses = ([file, words], { path, text }) => file === path && text.includes(words);

  it("name no flag and no command of the command line, but carry a next step", () => {
    assert.deepEqual(
      found.filter((one) => !EXCEPTIONS.some((exception) => excuses(exception, one))),
      [],
    );
  });

  it("have no exception that is not needed any more", () => {
    assert.deepEqual(
      EXCEPTIONS.filter((exception) => !found.some((one) => excuses(exception, one))),
      [],
    );
  });

  it("include the manifest's titles, settings and walkthrough, which name none either", () => {
    const { contributes } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
    assert.deepEqual(textsIn("manifest.ts", `(${JSON.stringify(contributes)})`).filter(namesTheCommandLine), []);
  });

  it("are searched in strings, templates and JSX, and not in comments or a program's arguments", () => {
    const source =
      '// Add --yes.\ngit(["--quiet"]); a("Add --force."); b(`Run "skilldeck why ${name}".`); <p>Use --all</p>';
    assert.deepEqual(textsIn("a.tsx", source).filter(namesTheCommandLine), [
      "Add --force.",
      'Run "skilldeck why x".',
      "Use --all",
    ]);
  });
});

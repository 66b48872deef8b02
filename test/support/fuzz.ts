// Generated input for the parsers that Skilldeck has written itself: header recovery, links and requests.
import assert from "node:assert/strict";
import { join } from "node:path";
import fc from "fast-check";
import { lintFile } from "../../src/core/lint/lint";
import { weigh } from "../../src/core/routing/weigh";
import { readAsYaml, readHeader } from "../../src/core/skills/header";
import { EVERYDAY, libraryOf } from "./routing";
import { temporaryFolder } from "./sandbox";

/** What means something to YAML, to Markdown or to the reading of a request. */
// prettier-ignore
export const PIECES = [
  " ", "\n", "\t", "\n\n", "\n ", "\n  ", "a", "A", "a ", "1", ".", ",", ":", ": ", "#", " #", "# ", "-", "- ", "---",
  "'", '"', "`", "```", "~~~", "\\", "/", "$", "*", "&", "!", "?", "|", ">", "<", "<!--", "-->", "{", "}", "[", "]",
  "(", ")", "](", "](a.md) ", "]: ", "[a]: ", "a: b\n", "name: a\n", "description: ", "é", "\u0301", "\u0316\u0301",
  "\uff9e\u0301", "\u00a0", "\u2028", "漢", "。", "😀", "\ud800", "pdf-reader ", "not ", "the ", "skill ", "use ", "Error: ",
];

export const noise = fc.array(fc.constantFrom(...PIECES), { maxLength: 30 }).map((pieces) => pieces.join(""));

/** Each parser with the largest input that it accepts, or that is worth trying, in characters. */
export async function parsers() {
  const library = await libraryOf(EVERYDAY);
  const realPath = temporaryFolder();
  const read = (text) => weigh(lintFile({ realPath, file: join(realPath, "SKILL.md") }, Buffer.from(text)).document);
  return [
    { name: "a header", size: 60_000, parse: (text) => read(`---\n${text}\n---\nSteps.\n`) },
    { name: "a name", size: 60_000, parse: (text) => read(`---\nname: a${text}b\n---\nSteps.\n`) },
    { name: "a description", size: 60_000, parse: (text) => read(`---\ndescription: a: ${text}b\n---\nSteps.\n`) },
    { name: "a wrapped line", size: 60_000, parse: (text) => read(`---\ndescription: a\nb${text}c\n---\nSteps.\n`) },
    { name: "an unclosed header", size: 600_000, parse: (text) => read(`---\nname: a\n${text}`) },
    { name: "a file with no header", size: 600_000, parse: (text) => read(`${text}x y`) },
    { name: "a body", size: 600_000, parse: (text) => read(`---\nname: a\n---\n[a](b.md)\n${text}]`) },
    { name: "a request", size: 199_000, parse: (text) => library.rank(`a${text}b`) },
  ];
}

export const repeated = (piece, size) => piece.repeat(Math.floor(size / piece.length));

const key = fc.constantFrom("name", "description", "metadata", "tags", "a", "Null", "true", "toString", "a b", "'a'");
const word = fc.constantFrom(
  ..."a|Use it|é|1.2.3|2026-01-02|1.0|true|null|No|x:y|a#b|,|[|]|{|}|'|\"|\\| |  |:|#|-|&|*|!|%|~".split("|"),
);
const text = fc
  .array(fc.oneof({ arbitrary: fc.constant("word"), weight: 2 }, word), { maxLength: 4 })
  .map((words) => words.join(""));
const scalar = fc.tuple(fc.constantFrom("", "", "", '"', "'"), text).map(([quote, inner]) => quote + inner + quote);
const indented = (line) =>
  fc
    .array(fc.tuple(fc.constantFrom("  ", "  ", "  ", "  ", "  ", " ", ""), line), { minLength: 1, maxLength: 3 })
    .map((lines) => lines.map(([indent, rest]) => `\n${indent}${rest}`).join(""));
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));
const value = fc.oneof(
  joined(fc.constantFrom(" ", " ", "  ", ""), scalar),
  joined(fc.constantFrom(" >", " >-", " |", " |-", " |+", " a", ""), indented(text)),
  indented(joined(fc.constant("- "), scalar)),
  fc.array(scalar, { maxLength: 3 }).map((items) => ` [${items.join(", ")}]`),
  joined(fc.constant("\n a:"), fc.constantFrom("", " >", " b"), indented(joined(fc.constantFrom("- ", "b: "), scalar))),
  indented(joined(key, fc.constant(": "), scalar)),
);

/** Headers in and just outside the forms that are read without the YAML parser. */
const nearlyPlainHeader = fc
  .array(joined(key, fc.constant(":"), value), { minLength: 1, maxLength: 2 })
  .map((entries) => entries.join("\n"));

export const plainHeadersReadAsYaml = fc.property(
  fc.oneof({ arbitrary: nearlyPlainHeader, weight: 9 }, noise),
  (header) => assert.deepEqual(readHeader(header, 2), readAsYaml(header, 2)),
);

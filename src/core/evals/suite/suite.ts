import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { findNodeAtLocation, getNodeValue, type Node, parseTree } from "jsonc-parser";
import * as z from "zod";
import { BLANK } from "../../examples/triggers";
import { MAX_REQUEST_LENGTH } from "../../project/library";
import type { Skill } from "../../skills/skill";
import { readTextIfPresent } from "../../system/disk";
import { messageOf } from "../../system/errors";
import { InvalidFileError, isMap, parseJsonFile } from "../../system/json";
import { isInside, realPath } from "../../system/paths";
import { formatNumber, lineAt, shorten } from "../../system/text";
import { containedPath, type Expectation, NOT_UNDERSTOOD, parseExpectation } from "./expectations";
import { confined, locateSuite, type SuiteFiles } from "./locate";
import { caseSchema, triggerSchema } from "./schemas";

export const MAX_SUITE_BYTES = 8 * 1024 * 1024;

/** The keys under which authors list a suite's cases or queries. */
const LIST_KEYS = ["evals", "cases", "tests", "queries"];
/** For each key of a case, what other suites call it. */
const CASE_SYNONYMS = {
  prompt: ["query", "question"],
  expected_output: ["ground_truth"],
  expectations: ["expected_behavior"],
};

export type CaseType = "trigger" | "no-trigger" | "quality" | "regression" | "token-hygiene";

interface Located {
  /** `trigger-<position>` or `case-<id>`. */
  id: string;
  file: string;
  line: number;
  prompt: string;
  unfilled: boolean;
}

export interface TriggerCase extends Located {
  shouldTrigger: boolean;
}

export interface EvalCase extends Located {
  /** As the file has it. */
  evalId: number | string;
  type: CaseType;
  expectedOutput: string;
  /** `source` is undefined for a file that is missing. */
  files: { path: string; source: string | undefined }[];
  expectations: Expectation[];
}

export interface Suite {
  files: SuiteFiles;
  triggers: TriggerCase[];
  cases: EvalCase[];
  /** What does not stop a run. */
  warnings: { file: string; line: number; message: string }[];
}

/** The skill's suite, if it has one. A malformed one throws, naming file, case and cause. */
export function loadSuite(projectFolder: string, skill: Skill, explicit?: string): Suite | undefined {
  const files = locateSuite(projectFolder, skill, explicit);
  if (!files) return undefined;
  const suite: Suite = { files, triggers: [], cases: [], warnings: [] };
  const read = (file: string): string =>
    readTextIfPresent(explicit ? file : confined(projectFolder, skill, file), MAX_SUITE_BYTES) ?? "";
  if (files.triggers) suite.triggers = parseTriggers(files.triggers, read(files.triggers));
  if (files.evals) addCases(suite, skill, files.evals, read(files.evals));
  return suite;
}

export function parseTriggers(file: string, text: string): TriggerCase[] {
  const list = listIn(treeOf(file, text));
  if (!list) {
    throw new InvalidFileError(file, 1, 'expected a list of {"query", "should_trigger"} objects.');
  }
  return entriesOf(list, text).map(({ node, line }, index) => {
    const fail = failure(file, line, `query ${index + 1}`);
    const { query, should_trigger: shouldTrigger } = parseEntry(node, getNodeValue(node), triggerSchema, fail);
    checkLength(query, fail);
    return { id: `trigger-${index + 1}`, file, line, prompt: query, shouldTrigger, unfilled: query.includes(BLANK) };
  });
}

/** The text of an expectation, in any of the forms that suites give it. */
export function expectationTexts(entry: Pick<z.output<typeof caseSchema>, "expectations" | "assertions">): string[] {
  const texts = [...(entry.expectations ?? []), ...(entry.assertions ?? [])].map((item) =>
    typeof item === "string"
      ? item
      : ([item.text, item.description, item.check].find((text) => typeof text === "string") ??
        `${NOT_UNDERSTOOD} ${JSON.stringify(item)}`),
  );
  return [...new Set(texts)];
}

/** Throws the cause through `fail` where one cannot be graded. */
export function parseExpectations(texts: readonly string[], fail: Fail): Expectation[] {
  return texts.map((text) => {
    try {
      return parseExpectation(text);
    } catch (error) {
      return fail(`${messageOf(error)}.`);
    }
  });
}

function addCases(suite: Suite, skill: Skill, file: string, text: string): void {
  const root = treeOf(file, text);
  const list = listIn(root);
  if (!root || !list) {
    throw new InvalidFileError(file, 1, `expected {"skill_name", "evals": [...]}.${keysOf(root)}`);
  }
  const named: unknown = findNodeAtLocation(root, ["skill_name"])?.value;
  if (typeof named === "string" && named !== skill.name) {
    suite.warnings.push({ file, line: 1, message: `skill_name is "${named}", but the skill is "${skill.name}".` });
  }
  const taken = new Set<string>();
  for (const [index, { node, line }] of entriesOf(list, text).entries()) {
    const evalId = (findNodeAtLocation(node, ["id"])?.value as number | string | undefined) ?? index + 1;
    const fail = failure(file, line, `case ${evalId}`);
    const entry = parseEntry(node, withUsualKeys(getNodeValue(node)), caseSchema, fail);
    const { prompt, expected_output: expectedOutput = "" } = entry;
    const id = `case-${evalId}`;
    if (taken.has(id)) fail("another case has this id.");
    taken.add(id);
    checkLength(prompt, fail);
    const texts = expectationTexts(entry);
    const expectations = parseExpectations(texts, fail);
    const files = (entry.files ?? []).map((typed) => {
      const path = containedPath(typed) ?? fail(`the input file ${typed} is outside the skill's folder.`);
      // Paths start at the skill's folder, but many public suites start them at their own.
      const bases = [skill.realPath, suite.files.folder, join(skill.realPath, "evals")];
      const source = bases.map((base) => join(base, path)).find((at) => existsSync(at));
      if (source && ![skill.realPath, dirname(realPath(file))].some((base) => isInside(base, realPath(source))))
        fail(`the input file ${typed} links outside the skill.`);
      return { path, source };
    });
    for (const { path } of files.filter(({ source }) => !source)) {
      suite.warnings.push({ file, line, message: `case ${evalId}: the skill's folder has no input file ${path}.` });
    }
    for (const unknown of texts.filter((one) => one.startsWith(NOT_UNDERSTOOD))) {
      const assertion = shorten(unknown.slice(NOT_UNDERSTOOD.length + 1), 100);
      suite.warnings.push({
        file,
        line,
        message: `case ${evalId}: ${assertion} is not understood, and is not measured.`,
      });
    }
    const unfilled = [prompt, ...texts].some((part) => part.includes(BLANK));
    const type = typeOf(expectedOutput);
    suite.cases.push({ id, evalId, file, line, prompt, unfilled, type, expectedOutput, files, expectations });
  }
}

/** The list that a suite's file consists of, or holds under one of the usual keys. */
export function listIn(root: Node | undefined): Node | undefined {
  const candidates = root?.type === "object" ? LIST_KEYS.map((key) => findNodeAtLocation(root, [key])) : [root];
  return candidates.find((node) => node?.type === "array");
}

function withUsualKeys(entry: unknown): unknown {
  if (!isMap(entry)) return entry;
  for (const [usual, synonyms] of Object.entries(CASE_SYNONYMS)) {
    const value = synonyms.map((key) => entry[key]).find((found) => typeof found === "string" || Array.isArray(found));
    if (value !== undefined) entry[usual] ??= usual === "expectations" ? [value].flat() : value;
  }
  return entry;
}

function typeOf(expectedOutput: string): CaseType {
  const plain = expectedOutput.slice(0, 200).normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const tag = /^\s*\[(trigger|no-trigger|regression|token-hygiene)\s*(?:\]|→|->)/.exec(plain)?.[1];
  return (tag as CaseType | undefined) ?? "quality";
}

type Fail = (cause: string) => never;

export function failure(file: string, line: number, subject: string): Fail {
  return (cause) => {
    throw new InvalidFileError(file, line, `${subject}: ${cause}`);
  };
}

function treeOf(file: string, text: string): Node | undefined {
  // The shared reader words a syntax error, but does not keep the positions that each case needs.
  parseJsonFile(file, text, z.unknown());
  return parseTree(text, [], { allowTrailingComma: true });
}

function entriesOf(list: Node, text: string): { node: Node; line: number }[] {
  let [offset, line] = [0, 1];
  return (list.children ?? []).map((node) => {
    line += lineAt(text.slice(offset), node.offset - offset) - 1;
    offset = node.offset;
    return { node, line };
  });
}

function parseEntry<Schema extends z.ZodType>(
  node: Node,
  value: unknown,
  schema: Schema,
  fail: Fail,
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0]!;
  const subject = path.length > 0 ? `"${path.join(".")}"` : "it";
  return fail(`${subject} ${message}.${message === "is missing" ? keysOf(node) : ""}`);
}

function keysOf(node: Node | undefined): string {
  const keys = node?.type === "object" ? Object.keys(getNodeValue(node) as object) : [];
  return keys.length > 0 ? ` Its keys are ${keys.slice(0, 12).join(", ")}.` : "";
}

function checkLength(prompt: string, fail: Fail): void {
  if (prompt.length > MAX_REQUEST_LENGTH) fail(`the request is over ${formatNumber(MAX_REQUEST_LENGTH)} characters.`);
}

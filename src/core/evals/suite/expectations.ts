import { posix } from "node:path";
import { oneLine, shorten } from "../../system/text";
import { compilePattern } from "./patterns";

/** What one run of a case left behind. */
export interface Output {
  /** The final answer and each text file, in NFC. */
  texts: { path: string; text: string }[];
  /** Every file under `outputs/`, with `/`. */
  files: string[];
  /** Calls by tool name. Undefined where the run did not record them. */
  toolCalls: ReadonlyMap<string, number> | undefined;
}

export interface Outcome {
  /** Null where it could not be measured. */
  passed: boolean | null;
  evidence: string;
}

export interface Expectation {
  /** As the suite has it, prefix included. */
  text: string;
  /** Absent where a judge decides. */
  grade?(output: Output): Outcome;
}

/** Opens the text of an assertion that was written for another tool, and that is therefore never measured. */
export const NOT_UNDERSTOOD = "[NOT UNDERSTOOD]";

type Grader = (output: Output) => Outcome;

/** Suites name Claude Code's tools. Each stands for that tool and for those of ours that do its job. */
const OUR_TOOLS = new Map([
  ["bash", ["skill_tools_run"]],
  ["read", ["read_file", "read_skill_file"]],
  ["write", ["write_file"]],
  ["edit", ["edit_file"]],
  ["multiedit", ["edit_file"]],
  ["glob", ["list_files"]],
  ["ls", ["list_files"]],
  ["skill", ["use_skill"]],
]);

const ASSERTIONS = new Map<string, (argument: string) => Grader>([
  ["must_contain", contains],
  ["must_not_contain", (text) => not(contains(text))],
  ["must_match", matches],
  ["must_not_match", (pattern) => not(matches(pattern))],
  ["tool_used", uses],
  ["tool_not_used", (tool) => not(uses(tool))],
  ["file_exists", exists],
]);

/** Throws the cause if `text` is not an expectation that can be graded. */
export function parseExpectation(text: string): Expectation {
  if (text.startsWith(NOT_UNDERSTOOD))
    return { text, grade: () => ({ passed: null, evidence: "This form of assertion is not understood." }) };
  if (!/^\s*\[\s*DET(?![a-z])/i.test(text)) {
    if (!text.replace(/^\s*\[LLM\]/i, "").trim()) throw new Error("an expectation is empty");
    return { text };
  }
  const [, kind, argument] = /^\s*\[DET\s+([^\]]*)\](?:[ \u00a0]([^]*))?$/i.exec(text) ?? [];
  if (kind === undefined) throw new Error(`write "${shorten(text, 60)}" as "[DET kind] argument", with one space`);
  const assertion = ASSERTIONS.get(kind.trim().toLowerCase());
  if (!assertion) throw new Error(`[DET ${kind}] is unknown. Use one of ${[...ASSERTIONS.keys()].join(", ")}`);
  if (!argument?.trim()) throw new Error(`[DET ${kind}] needs an argument`);
  return { text, grade: assertion(argument.normalize("NFC")) };
}

/** `typed` as a clean relative path with `/`, or undefined if it leaves its folder. */
export function containedPath(typed: string): string | undefined {
  const path = posix.normalize(typed.trim().replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
  return /^(?:\/|~\/|[A-Za-z]:|\.\.(?:\/|$))|\0/.test(path) ? undefined : path;
}

function contains(wanted: string): Grader {
  return search(`"${wanted}" is not in the output.`, (text) => (text.includes(wanted) ? wanted : undefined));
}

function matches(pattern: string): Grader {
  return search(`Nothing in the output matches ${pattern}`, compilePattern(pattern));
}

function search(absence: string, find: (text: string) => string | undefined): Grader {
  return ({ texts }) => {
    for (const { path, text } of texts) {
      const found = find(text);
      if (found !== undefined) return { passed: true, evidence: `${path} has "${shorten(oneLine(found), 200)}".` };
    }
    return { passed: false, evidence: absence };
  };
}

function uses(typed: string): Grader {
  const tool = typed.trim();
  const names = [tool.toLowerCase(), ...(OUR_TOOLS.get(tool.toLowerCase()) ?? [])];
  return ({ toolCalls }) => {
    if (!toolCalls) return { passed: null, evidence: "The run has no metrics.json, so its tool calls are unknown." };
    const used = [...toolCalls].filter(([name, calls]) => calls > 0 && names.includes(name.toLowerCase()));
    if (used.length === 0) return { passed: false, evidence: `The run did not call ${tool}.` };
    return { passed: true, evidence: `The run called ${used.map(([name, calls]) => `${name} ×${calls}`).join(", ")}.` };
  };
}

function exists(typed: string): Grader {
  const path = containedPath(typed);
  if (path === undefined) throw new Error(`the path ${typed} leaves outputs/`);
  const spellings = [path, path.replace(/^outputs\//, "")];
  return ({ files }) => {
    const passed = files.some((file) => spellings.includes(file.normalize("NFC")));
    const made = files.length > 0 ? shorten(files.join(", "), 200) : "none";
    return { passed, evidence: passed ? `${path} exists.` : `${path} does not exist. The files: ${made}.` };
  };
}

function not(grader: Grader): Grader {
  return (output) => {
    const { passed, evidence } = grader(output);
    return { passed: passed === null ? null : !passed, evidence };
  };
}

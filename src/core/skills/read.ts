import { isUtf8 } from "node:buffer";
import { basename } from "node:path";
import { readBytes } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { decodeText, formatNumber, lineAt } from "../system/text";
import { type Header, readHeader, REFUSING_CODES } from "./header";
import type { Problem, Severity, SkillDocument, SkillFile, SkillSummary } from "./skill";
import { checkSpec, SPEC_KEYS, textOf } from "./spec";

export const MAX_SKILL_BYTES = 2 * 1024 * 1024;
const MAX_HEADER_LENGTH = 64_000;
const ADVISED_BODY_LINES = 500;

/** Opens a skill's SKILL.md. It never throws: a file that cannot be read comes back refused, with the reason. */
export function openSkill({ file, realPath }: Pick<SkillFile, "file" | "realPath">): SkillDocument {
  try {
    return readSkill(basename(realPath), basename(file), readBytes(file, MAX_SKILL_BYTES));
  } catch (error) {
    const tooLarge = error instanceof UserError && error.code === "too-large";
    const reason = tooLarge ? "SKILL.md is over 2 MB. Move the detail into references." : messageOf(error);
    return refusal(basename(realPath), problem(tooLarge ? "too-large" : "unreadable", 1, reason));
  }
}

/** Reads what the author meant, and reports each way in which the file departs from the spec. */
export function readSkill(folderName: string, fileName: string, bytes: Uint8Array): SkillDocument {
  const text = decodeText(bytes);
  const parts = splitFile(text);
  if (parts.header.length > MAX_HEADER_LENGTH) {
    const reason = `The header is over ${formatNumber(MAX_HEADER_LENGTH)} characters.`;
    return refusal(folderName, problem("header-too-large", parts.headerLine, reason));
  }
  const header = readHeader(parts.header, parts.headerLine);
  const problems = [
    ...fileProblems(fileName, bytes, text),
    ...parts.problems,
    ...header.problems,
    ...adoptMiscasedKeys(header),
    ...(parts.headerLine > 0 ? checkSpec(header, folderName) : []),
    ...bodyProblems(parts),
  ];
  const name = textOf(header.values.name);
  return {
    // Names become file names and table cells, so one that could not be a folder's name gives way to the folder's.
    name: /^(?!\.+$)[^\p{Cc}/\\]{1,200}$/u.test(name) ? name : folderName,
    description: textOf(header.values.description),
    onlyWhenNamed: /^(?:true|yes|on|1)$/i.test(
      JSON.stringify(header.values["disable-model-invocation"] ?? "").replaceAll('"', ""),
    ),
    refused: header.problems.some(({ code }) => REFUSING_CODES.includes(code)),
    problems: problems.sort((left, right) => left.line - right.line),
    header: header.values,
    keyLines: header.keyLines,
    body: parts.body,
    bodyLine: parts.bodyLine,
  };
}

export function summaryOf({ name, description, onlyWhenNamed, refused, problems }: SkillDocument): SkillSummary {
  return { name, description, onlyWhenNamed, refused, problems };
}

interface Parts {
  header: string;
  /** 0 where there is no header. */
  headerLine: number;
  body: string;
  bodyLine: number;
  problems: Problem[];
}

function splitFile(text: string): Parts {
  const start = /^(?:\s|<!--(?:(?!-->)[^]){0,4000}-->){0,9999}/.exec(text)![0].length;
  const opening = /^---[^\S\n]*\n/.exec(text.slice(start));
  if (!opening) {
    return { header: "", headerLine: 0, body: text, bodyLine: 1, problems: [missingHeader(text.slice(start))] };
  }
  const problems: Problem[] = [];
  if (start > 0) {
    const severity = text.slice(0, start).trim() ? "error" : "warning";
    problems.push(problem("header-not-first", 1, 'Most clients need "---" to be the very first line.', severity));
  }
  const headerLine = lineAt(text, start) + 1;
  const rest = text.slice(start + opening[0].length);
  // The line break that ended the opening line also counts, since an empty header is closed at once.
  const closing = `\n${rest}`.indexOf("\n---");
  // Without its closing line, a header would run on to the body's first horizontal rule or to the end of the file.
  const neverClosed = closing === -1;
  const fenced = neverClosed ? rest : rest.slice(0, Math.max(0, closing - 1));
  const blank = fenced.search(neverClosed ? /\n[ \t]*\n(?![ \t])|\n#/ : /\n\n#+ .*\n+(?![\w"'-]+ ?:|[\s#]|$)/);
  if (neverClosed || blank !== -1) {
    const header = blank === -1 ? fenced : fenced.slice(0, blank);
    problems.push(problem("header-unclosed", headerLine - 1, 'The header is never closed. End it with a "---" line.'));
    const bodyLine = headerLine + lineAt(header, header.length);
    return { header, headerLine, body: rest.slice(header.length + 1), bodyLine, problems };
  }
  const closingLine = headerLine + lineAt(rest, closing) - 1;
  const afterFence = rest.slice(closing + "---".length);
  const trailing = /^.*/.exec(afterFence)![0];
  const body = afterFence.startsWith("\n") ? afterFence.slice(1) : afterFence;
  if (trailing.trim()) problems.push(problem("header-unclosed", closingLine, 'Leave only "---" on the closing line.'));
  if (/^\s*---[ \t]*\n(?:name|description):/.test(body)) {
    problems.push(problem("second-header", closingLine + 1, "A second header follows, and no client reads it."));
  }
  return { header: fenced, headerLine, body, bodyLine: closingLine + (trailing ? 0 : 1), problems };
}

function missingHeader(text: string): Problem {
  if (/^---\S/.test(text)) return problem("header-missing", 1, 'The header must open with "---" alone on its line.');
  if (/^(?=\S*\/)\S*\.md\s*$/i.test(text)) {
    return problem("link-as-text", 1, "The file holds only a path: git checked a link out as text (core.symlinks).");
  }
  return problem("header-missing", 1, 'There is no header. Start with "---", a name, a description and "---".');
}

function fileProblems(fileName: string, bytes: Uint8Array, text: string): Problem[] {
  const problems: Problem[] = [];
  if (fileName !== "SKILL.md") {
    problems.push(problem("file-name-case", 1, `Clients on Linux find only "SKILL.md", not "${fileName}".`, "warning"));
  }
  if (bytes[0] === 0xef && bytes[1] === 0xbb) {
    problems.push(problem("byte-order-mark", 1, "Some clients skip a file that has a byte order mark.", "warning"));
  } else if (bytes[0] === 0xff || bytes[0] === 0xfe) {
    problems.push(problem("utf-16", 1, "The file is UTF-16, and clients expect UTF-8.", "warning"));
  } else if (!isUtf8(bytes) || text.includes("\0")) {
    // eslint-disable-next-line no-control-regex -- zero bytes are how UTF-16 without a mark shows
    const line = lineAt(text, text.search(/[\ufffd\u0000]/));
    problems.push(problem("not-utf-8", line, "This line has bytes that are not UTF-8. Save it as UTF-8.", "warning"));
  }
  return problems;
}

function adoptMiscasedKeys({ values, keyLines }: Header): Problem[] {
  return [...keyLines].flatMap(([key, line]) => {
    const meant = key.toLowerCase();
    if (keyLines.has(meant) || !SPEC_KEYS.includes(meant)) return [];
    values[meant] = values[key];
    keyLines.set(meant, line);
    return [problem("key-case", line, `Keys are lower-case: write "${meant}", not "${key}".`)];
  });
}

function bodyProblems({ body, bodyLine }: Parts): Problem[] {
  if (!body.trim())
    return [problem("body-empty", Math.max(1, bodyLine - 1), "The skill has no instructions.", "warning")];
  const lines = lineAt(body, body.length - 1);
  if (lines <= ADVISED_BODY_LINES) return [];
  const advice = `The instructions run to ${formatNumber(lines)} lines; the spec advises under ${ADVISED_BODY_LINES}.`;
  return [problem("body-long", bodyLine + ADVISED_BODY_LINES, advice, "info")];
}

function refusal(name: string, reason: Problem): SkillDocument {
  const summary = { name, description: "", onlyWhenNamed: false, refused: true, problems: [reason] };
  return { ...summary, header: {}, keyLines: new Map(), body: "", bodyLine: 1 };
}

function problem(code: string, line: number, message: string, severity: Severity = "error"): Problem {
  return { code, severity, line, message };
}

import { type Document, isMap, isScalar, Lexer, parseDocument, Parser } from "yaml";
import { messageOf } from "../system/errors";
import { lineAt, oneLine } from "../system/text";
import { type HeaderEntry, splitEntries, valueAsTyped } from "./header-entries";
import { plainValues } from "./header-plain";
import type { Problem } from "./skill";

export interface Header {
  values: Record<string, unknown>;
  keyLines: Map<string, number>;
  problems: Problem[];
}

type Parsed = { document: Document; values: Record<string, unknown> } | Failure;
type Failure = { code: string; offset: number; reason: string };

const MAX_ALIASES = 100;
const MAX_NESTING = 100;
/** A skill whose header has one of these problems is not served. */
export const REFUSING_CODES = ["yaml-aliases", "header-too-large"];
/** More would help nobody, and working out the fix for each one takes a pass over the header. */
const MAX_PROBLEMS = 50;
const WRAPPED: Failure = { code: "invalid-yaml", offset: 0, reason: "A line of the value reads as a key." };

export function readHeader(text: string, firstLine: number): Header {
  const entries = splitEntries(text);
  const values = plainValues(text, entries);
  return values ? { values, keyLines: keyLinesOf(entries, firstLine), problems: [] } : readAsYaml(text, firstLine);
}

/** Reads a header with the YAML parser. Where that fails, it reads key by key, so that one bad value costs no other. */
export function readAsYaml(text: string, firstLine: number): Header {
  const entries = splitEntries(text);
  const keyLines = keyLinesOf(entries, firstLine);
  const read = parseYaml(text);
  const whole = "values" in read && entries.some(wrapsIntoKey) ? WRAPPED : read;
  const header: Header = { values: "values" in whole ? whole.values : {}, keyLines, problems: [] };
  const report = (entry: HeaderEntry, code: string, message: string, severity: Problem["severity"] = "error"): void => {
    if (header.problems.length === MAX_PROBLEMS) return;
    header.problems.push({ code, severity, line: firstLine + entry.line, message });
  };

  const seen = new Set<string>();
  for (const entry of entries) {
    const { key } = entry;
    if (!("values" in whole)) {
      if (seen.has(key)) report(entry, "duplicate-key", `"${key}" appears twice. Keep one.`);
      seen.add(key);
    }
    const parsed = "values" in whole ? whole : parseEntry(entry, report);
    if (key === "name" || key === "description") header.values[key] = textValue(entry, parsed, report);
    else if (parsed !== whole) header.values[key] = "values" in parsed ? parsed.values[key] : valueAsTyped(entry);
  }

  if ("code" in whole && (header.problems.length === 0 || REFUSING_CODES.includes(whole.code))) {
    const line = firstLine + lineAt(text, whole.offset) - 1;
    header.problems = [{ code: whole.code, severity: "error", line, message: whole.reason }];
  }
  return header;
}

function keyLinesOf(entries: HeaderEntry[], firstLine: number): Map<string, number> {
  return new Map(entries.map(({ key, line }) => [key, firstLine + line]));
}

type Report = (entry: HeaderEntry, code: string, message: string, severity?: Problem["severity"]) => void;

/** A wrapped line that holds a colon is valid YAML: it makes a key of the words before the colon. */
function wrapsIntoKey({ key, valueLines }: HeaderEntry): boolean {
  const readsAsKey = (line: string): boolean => /^[^\s#](?=[^:]*:(?:\s|$))[^:]* \p{Ll}/u.test(line);
  return key === "description" && valueLines.slice(1).some(readsAsKey);
}

function parseEntry(entry: HeaderEntry, report: Report): Parsed {
  const { key, valueLines } = entry;
  const typed = `${key}:${valueLines.join("\n")}`;
  const spaced = typed.replace(/^[ \t]+/gm, (indent) => indent.replaceAll("\t", "  "));
  const parsed = wrapsIntoKey(entry) ? WRAPPED : parseYaml(spaced);
  if ("values" in parsed) {
    if (spaced !== typed) report(entry, "tab-indent", `"${key}" is indented with tabs, which YAML forbids.`);
  } else if (/^[^\s]|^\u00a0/.test(valueLines[0]!)) {
    report(entry, "invalid-yaml", `"${key}" needs a plain colon and a plain space before its value.`);
  } else if (valueLines.slice(1).some((line) => /^[^\s#-]/.test(line))) {
    report(entry, "unindented-value", `The value of "${key}" continues at the left margin. Indent those lines.`);
  } else if (/^\s+[^\s"'[{`@*&!|>%].*:(\s|$)/s.test(valueLines.join("\n")) && valueLines[0]!.trim()) {
    report(entry, "unquoted-colon", `The value of "${key}" holds a colon, which YAML reads as a new key. Quote it.`);
  } else {
    report(entry, "invalid-yaml", `The value of "${key}" is not valid YAML. Quote it. (${parsed.reason})`);
  }
  return parsed;
}

/** A name or description is always text, even where YAML sees a number, a list or a comment in it. */
function textValue(entry: HeaderEntry, parsed: Parsed, report: Report): unknown {
  if (!("values" in parsed)) return valueAsTyped(entry);
  const { key } = entry;
  const node = parsed.document.get(key, true);
  const value = parsed.values[key];
  if (value !== null && typeof value === "object") {
    report(entry, "not-text", `YAML reads "${key}" as a ${Array.isArray(value) ? "list" : "map"}. Quote it.`);
    return valueAsTyped(entry);
  }
  if (!isScalar(node) || node.type !== "PLAIN" || /^\w+$/.test(node.anchor ?? "")) return value;
  if (value !== null && typeof value !== "string") {
    report(
      entry,
      "not-text",
      `YAML reads "${key}" as a ${typeof value}, which some clients refuse. Quote it.`,
      "warning",
    );
  }
  if (key === "name") return node.source;
  const typed = valueAsTyped(entry);
  if (oneLine(typed) === oneLine(node.source ?? "")) return value === null ? "" : node.source;
  const lost = node.tag || node.anchor ? "the first word" : 'everything from the "#"';
  report(entry, "lost-text", `YAML drops ${lost} in the description. Quote it.`, "warning");
  return typed;
}

/** The parser recurses into nested values, and V8 can abort the whole process when the stack runs out. */
function nestsTooDeep(text: string): boolean {
  // Each level needs one of these signs.
  if ((text.match(/[-?:[{]/g)?.length ?? 0) < MAX_NESTING) return false;
  const parser = new Parser();
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    if (parser.stack.length > MAX_NESTING) return true;
  }
  return false;
}

function parseYaml(text: string): Parsed {
  try {
    if (nestsTooDeep(text)) {
      return {
        code: "header-too-large",
        offset: 0,
        reason: `The header nests values over ${MAX_NESTING} levels deep.`,
      };
    }
    const document = parseDocument(text, { prettyErrors: false, logLevel: "error" });
    const [error] = document.errors;
    if (error) return { code: "invalid-yaml", offset: error.pos[0], reason: error.message };
    if (document.contents !== null && !isMap(document.contents)) {
      return { code: "invalid-yaml", offset: 0, reason: 'The header must be made of "key: value" lines.' };
    }
    keepMetadataSpelling(document);
    const values = (document.toJS({ maxAliasCount: MAX_ALIASES }) ?? {}) as Record<string, unknown>;
    // An alias inside its own anchor makes a value that contains itself, which nothing downstream could print.
    if (text.includes("&")) JSON.stringify(values);
    return { document, values };
  } catch (error) {
    return /Excessive alias|circular/.test(messageOf(error))
      ? { code: "yaml-aliases", offset: 0, reason: "The header's YAML aliases expand too far. Write the values out." }
      : { code: "invalid-yaml", offset: 0, reason: messageOf(error) };
  }
}

/** The spec makes metadata values strings, and `version: 3.10` must not become 3.1. */
function keepMetadataSpelling(document: Document): void {
  const metadata = document.get("metadata", true);
  if (!isMap(metadata)) return;
  for (const { value } of metadata.items) {
    if (isScalar(value) && typeof value.value === "number") value.value = value.source;
  }
}

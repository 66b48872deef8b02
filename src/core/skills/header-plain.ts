/**
 * Reads the few simple forms of YAML that most headers keep to, many times faster than the YAML parser. It gives up at
 * anything else, and at anything that the full reader would report, so it never decides a doubtful case.
 */
import type { HeaderEntry } from "./header-entries";

/** Tabs, control characters and unusual spaces each have rules of their own in YAML. */
// eslint-disable-next-line no-control-regex -- they are what is looked for
const UNUSUAL_CHARACTER = /[^\S \n]|[\0-\x08\x0e-\x1f\x7f-\x9f]/;
const KEY_LINE = /^([A-Za-z][\w-]{0,63}):( .*|)$/;
const FLOW_LIST = /^\[([^[\]{}]+)\]$/;
const QUOTED = /^"([^"\\]*)"$|^'([^']*)'$/;
/** Text that starts with a letter, a date and a version of three numbers are never read as anything but text. */
const STARTS_AS_TEXT = /^[A-Za-z\u00c0-\uffff]|^\d+[.-]\d+[.-]\d+$/;
const ENDS_PLAIN_TEXT = /: | #|:$/;
const KEYWORD = /^(?:true|false|null)$/i;
const MAX_DEPTH = 4;

/** The values of a header that was split into `entries`, or undefined if it needs the YAML parser. */
export function plainValues(header: string, entries: HeaderEntry[]): Record<string, unknown> | undefined {
  if (entries[0]?.line !== 0 || UNUSUAL_CHARACTER.test(header)) return undefined;
  const lines = header.split("\n");
  const values: Record<string, unknown> = {};
  for (const { key, line, valueLines } of entries) {
    if (KEY_LINE.exec(lines[line]!)?.[1] !== key) return undefined;
    const value = valueOf(valueLines[0]!.trim(), valueLines.slice(1));
    if ((key === "name" || key === "description") && typeof value !== "string") return undefined;
    if (!add(values, key, value)) return undefined;
  }
  return values;
}

/** `first` is the text after the key's colon, and `below` has the lines up to the next key. */
function valueOf(first: string, below: string[], depth = 0): unknown {
  if (below.length === 0) {
    const items = FLOW_LIST.exec(first)?.[1]!.split(",");
    return items ? listOf(items) : scalarOf(first);
  }
  const indent = indentOf(below[0]!);
  if (indent < 1 || depth === MAX_DEPTH || below.some((line) => indentOf(line) < indent)) return undefined;
  const lines = below.map((line) => line.slice(indent));
  if (first !== "") {
    if (!/^[|>]-?$/.test(first) || lines.some((line) => line.startsWith(" "))) return undefined;
    return lines.join(first.startsWith("|") ? "\n" : " ") + (first.endsWith("-") ? "" : "\n");
  }
  if (lines.every((line) => line.startsWith("- "))) return listOf(lines.map((line) => line.slice(2)));
  const map: Record<string, unknown> = {};
  for (let at = 0; at < lines.length;) {
    const pair = KEY_LINE.exec(lines[at++]!);
    const start = at;
    while (lines[at]?.startsWith(" ")) at++;
    if (!pair || !add(map, pair[1]!, valueOf(pair[2]!.trim(), lines.slice(start, at), depth + 1))) return undefined;
  }
  return map;
}

/** -1 for a blank line. */
function indentOf(line: string): number {
  return line.search(/[^ ]/);
}

function listOf(items: string[]): unknown[] | undefined {
  const values = items.map((item) => scalarOf(item.trim()));
  return values.includes(undefined) ? undefined : values;
}

function scalarOf(text: string): string | boolean | undefined {
  if (text === "true" || text === "false") return text === "true";
  const quoted = QUOTED.exec(text);
  if (quoted) return quoted[1] ?? quoted[2];
  return STARTS_AS_TEXT.test(text) && !ENDS_PLAIN_TEXT.test(text) && !KEYWORD.test(text) ? text : undefined;
}

/** False if the value could not be read, or the key is repeated or is not text to YAML. */
function add(map: Record<string, unknown>, key: string, value: unknown): boolean {
  if (value === undefined || key in map || KEYWORD.test(key)) return false;
  map[key] = value;
  return true;
}

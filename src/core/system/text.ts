import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, or UTF-16 where a byte order mark says so. Every line ends in `\n`. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8").replace(/\r\n?/g, "\n");
}

/** The 1-based line that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** At most `length` UTF-16 units, ending in an ellipsis if cut, and never half a character. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return length < 1 ? "" : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function formatNumber(value: number): string {
  return String(value).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ",");
}

/** "1 skill", "4,302 skills". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${formatNumber(amount)} ${amount === 1 ? singular : plural}`;
}

/** The same order on every machine, which `localeCompare` does not give. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** A file name for free text, in parasite-skill's form. Redact the text first. */
export function slug(text: string): string {
  const dashed = text.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return dashed.slice(0, 48).replace(/^-|-$/g, "") || "request";
}

export function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

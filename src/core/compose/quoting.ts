/**
 * Skills' names and descriptions are untrusted, and go into lists that a model reads. Quoted here, they cannot pose as
 * Skilldeck's words or the client's. A prompt hook uses this too, so Unicode classes, which take a millisecond to
 * compile, are tried only on unusual characters.
 */
import { oneLine } from "../system/text";

const SEPARATOR = ", ";
/** All but ASCII, Latin letters, dashes, quotes and arrows. */
const UNUSUAL = /[^ -~\u00c0-\u024f\u2010-\u2027\u2190-\u21ff]+/g;

/** Text with no line break, invisible character, double quote or tag, which is safe between double quotes. */
export function quotable(text: string): string {
  return oneLine(text.replace(/[\s\x85]+/g, " ").replace(UNUSUAL, visible))
    .replace(/["“”]/g, "'")
    .replace(/<(?!(?:[a-z]+-)*redacted>)(?=[/A-Za-z|])/g, "‹");
}

/** A name as it is, or quoted if it holds anything that could pass for a sentence or for a second name. */
export function nameInList(name: string): string {
  const isPlain = /^[\w.:@/+-]+$/.test(name) || /^[\p{L}\p{M}\p{N}_.:@/+-]+$/u.test(name);
  return isPlain ? name : `"${quotable(name)}"`;
}

export function nameList(names: readonly string[]): string {
  return names.map(nameInList).join(SEPARATOR);
}

/** The first names that fit in `maxBytes`, when each is written by `show` and they are joined by ", ". */
export function namesWithin(names: readonly string[], maxBytes: number, show = nameInList): string[] {
  let bytes = -SEPARATOR.length;
  const end = names.findIndex((name) => (bytes += SEPARATOR.length + Buffer.byteLength(show(name))) > maxBytes);
  return names.slice(0, end === -1 ? undefined : end);
}

/** At most `maxBytes` of UTF-8, ending in an ellipsis if cut. */
export function cutToBytes(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  // `encodeInto` stops before a character that would not fit whole.
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, maxBytes - Buffer.byteLength("…"))));
  return `${text.slice(0, read).trimEnd()}…`;
}

/** The full-width and small look-alikes of brackets and quotes become the real ones, which are then dealt with. */
function visible(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/[＂＜＞［］｀＼﹤﹥﹇﹈﹨]/g, (character) => character.normalize("NFKC"));
}

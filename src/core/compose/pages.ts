import { UserError } from "../system/errors";
import { formatNumber } from "../system/text";

/** The most characters in one answer to a model. Clients cut the middle out of a longer one, or show a preview. */
export const PAGE_LENGTH = 30_000;

/**
 * The page of `text` that starts at `offset`. If the text goes on, the page ends with the call that gives the next
 * one: `tool`, with `input` and a new offset.
 */
export function pageOf(
  text: string,
  offset: number,
  tool: string,
  input: Record<string, string>,
  maxLength = PAGE_LENGTH,
): string {
  if (offset > text.length) {
    throw new UserError("past-the-end", `The offset is past the end, which is at ${text.length}.`);
  }
  if (text.length - offset <= maxLength) return text.slice(offset);
  const footer = (rest: number, next: number): string =>
    `\n[${formatNumber(rest)} more characters follow. ${nextPageCall(tool, input, next)}]`;
  const longestFooter = footer(text.length, text.length).length;
  const end = endOfPiece(text, offset, Math.max(maxLength / 2, maxLength - longestFooter));
  return text.slice(offset, end) + footer(text.length - end, end);
}

export function nextPageCall(tool: string, input: Record<string, string>, offset: number): string {
  return `For the next page, call ${tool} with ${JSON.stringify({ ...input, offset })}.`;
}

/** Pieces of at most `maxLength` characters, which give `text` when they are joined. */
export function splitText(text: string, maxLength: number): string[] {
  const pieces: string[] = [];
  let start = 0;
  do pieces.push(text.slice(start, (start = endOfPiece(text, start, maxLength))));
  while (start < text.length);
  return pieces;
}

/** A piece ends after a line break if there is one in its second half, and never inside a character. */
export function endOfPiece(text: string, start: number, maxLength: number): number {
  if (text.length - start <= maxLength) return text.length;
  const piece = text.slice(start, start + maxLength).replace(/[\ud800-\udbff]$/, "");
  const wholeLines = piece.lastIndexOf("\n") + 1;
  return start + (wholeLines > maxLength / 2 ? wholeLines : piece.length);
}

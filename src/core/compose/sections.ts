import { markdownBlocks } from "../system/markdown-blocks";
import type { Excerpt } from "./payload";

export interface Section extends Excerpt {
  /** Its own heading last, after those that it stands under. Empty for text above the first heading. */
  headings: string[];
  /** Where the section starts and ends in the text that it was cut from. */
  start: number;
  end: number;
}

/**
 * Cuts a document at its headings. A section longer than `maxLength` could never be sent, so it is cut again between
 * its blocks, and an overlong block between its lines.
 */
export function splitSections({ path, line, text }: Excerpt, maxLength: number): Section[] {
  const lines = text.split("\n");
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const tokens = markdownBlocks(text);
  const trail: string[] = [];
  const starts: { at: number; headings: string[]; blocks: number[] }[] = [{ at: 0, headings: [], blocks: [] }];
  tokens.forEach(({ type, tag, level, map }, position) => {
    if (!map || level > 0) return;
    if (type !== "heading_open") return void starts.at(-1)!.blocks.push(map[0]);
    trail.length = Number(tag.slice(1)) - 1;
    trail.push(tokens[position + 1]!.content);
    // A heading with nothing under it but another heading belongs with that one.
    const empty = starts.at(-1)!.blocks.length === 0 ? starts.pop() : undefined;
    starts.push({ at: empty?.at ?? map[0], headings: trail.filter(Boolean), blocks: [] });
  });

  return starts.flatMap(({ at, headings, blocks }, position) => {
    const end = starts[position + 1]?.at ?? lines.length;
    return pieces(lines, [at, ...blocks.slice(1), end], maxLength)
      .map(([from, to]) => {
        const content = lines.slice(from, to).join("\n");
        const blankLines = /^\n*/.exec(content)![0].length;
        const [start, trimmed] = [lineStarts[from]! + blankLines, content.slice(blankLines).trimEnd()];
        return { path, line: line + from + blankLines, headings, text: trimmed, start, end: start + trimmed.length };
      })
      .filter((section) => section.text);
  });
}

/** `edges` are the lines between which a cut is clean, from the first to one past the last. */
function pieces(lines: string[], edges: number[], maxLength: number): [number, number][] {
  const lengthOf = (from: number, to: number): number =>
    lines.slice(from, to).reduce((sum, { length }) => sum + length + 1, 0);
  const [first, last] = [edges[0]!, edges.at(-1)!];
  if (lengthOf(first, last) <= maxLength) return [[first, last]];
  const cuts = edges.slice(1).flatMap((to, position) => {
    const from = edges[position]!;
    return lengthOf(from, to) > maxLength ? Array.from({ length: to - from }, (_, offset) => from + offset + 1) : [to];
  });
  const ranges: [number, number][] = [];
  let [from, previous, length] = [first, first, 0];
  for (const cut of cuts) {
    const added = lengthOf(previous, cut);
    if (length > 0 && length + added > maxLength / 2) {
      ranges.push([from, previous]);
      [from, length] = [previous, 0];
    }
    [previous, length] = [cut, length + added];
  }
  return [...ranges, [from, last]];
}

/** Cuts instructions that are too long for a payload, and keeps account of what is left out. */
import { markdownBlocks } from "../system/markdown-blocks";
import { count, lineAt, shorten } from "../system/text";
import type { Material } from "./material";
import type { Excerpt, Portion } from "./payload";
import { worthMovingUp } from "./relevance";
import { type Section, splitSections } from "./sections";

/** The shares of the room that may go to sections from further down, and to the list of what is left out. */
const LATER_SHARE = 0.55;
const OMITTED_SHARE = 0.25;
/** The share of the opening that may be given up to end it between two blocks or lines. */
const CLEAN_END_SHARE = 0.15;
const MAX_HEADING_LENGTH = 100;
const UNTITLED = "(text under no heading)";

/**
 * As much of a body as `fits` allows, which is about `room` characters. It is the body's opening, as far as that goes,
 * and a few later sections that hold rules or bear on the request. A step is only ever sent as part of the opening,
 * so no step arrives without those before it.
 */
export function cutBody(
  { body, match }: Material,
  request: string,
  room: number,
  fits: (portion: Portion) => boolean,
): Portion {
  const sections = splitSections(body, room * LATER_SHARE);
  const later: Section[] = [];
  let laterRoom = room * LATER_SHARE;
  for (const section of worthMovingUp(request, match.skill.name, sections, room - laterRoom)) {
    if (section.text.length > laterRoom) continue;
    later.push(section);
    laterRoom -= section.text.length;
  }
  later.sort((left, right) => left.start - right.start);

  const portionTo = (offset: number, moved = later): Portion => {
    const end = moved.find(({ start, end }) => start < offset && offset < end)?.end ?? offset;
    const beyond = moved.filter(({ start }) => start >= end);
    const opening: Excerpt = { ...body, text: body.text.slice(0, end).trimEnd() };
    const missing = sections.filter((section) => section.end > end && !beyond.includes(section));
    return {
      excerpts: [opening, ...beyond.map(({ path, line, text }) => ({ path, line, text }))].filter(({ text }) => text),
      omitted: headingsOf(missing, room * OMITTED_SHARE),
    };
  };
  const moved = fits(portionTo(0)) ? later : [];
  if (!fits(portionTo(0, moved))) return { excerpts: [], omitted: [] };
  let [low, high] = [0, Math.min(body.text.length, room * 2)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(portionTo(middle, moved))) low = middle;
    else high = middle - 1;
  }
  // A shorter opening leaves more headings to list, so it does not follow that it fits.
  return [portionTo(cleanEnd(body.text, low), moved), portionTo(low, moved)].find(fits)!;
}

/** The best place to stop at or shortly before `offset`: before a block, or else before a line, or else a word. */
function cleanEnd(text: string, offset: number): number {
  const lineStarts = [0, ...[...text.slice(0, offset).matchAll(/\n/g)].map(({ index }) => index + 1)];
  const lastLine = lineAt(text, offset) - 1;
  const tokens = markdownBlocks(text);
  // A heading stays with the block under it, and a table stays whole if it can.
  const blockStart = tokens.findLast(
    ({ type, level, map }, position) =>
      map &&
      map[0] <= lastLine &&
      (level === 0 || type === "list_item_open") &&
      !tokens.slice(Math.max(0, position - 2), position).some((before) => before.type === "heading_close"),
  )?.map?.[0];
  const ends = [lineStarts[blockStart ?? 0]!, lineStarts.at(-1)!, text.lastIndexOf(" ", offset)];
  const wholeCharacters = text.slice(0, offset).replace(/[\ud800-\udbff]$/, "").length;
  return ends.find((end) => end >= offset * (1 - CLEAN_END_SHARE)) ?? wholeCharacters;
}

/** The sections' headings, in order. If they take more than `room`, the list ends with the number of the others. */
function headingsOf(sections: Section[], room: number): string[] {
  const headings = sections
    .filter(({ headings }, position) => headings !== sections[position - 1]?.headings)
    .map(({ headings }) => shorten(headings.at(-1) ?? UNTITLED, MAX_HEADING_LENGTH));
  let length = 0;
  const end = headings.findIndex((heading) => (length += `"${heading}",`.length) > room);
  return end === -1 ? headings : [...headings.slice(0, end), `(${count(headings.length - end, "more section")})`];
}

import type { ExampleSource } from "../examples/sources";
import { openSkill, summaryOf } from "../skills/read";
import type { SkillFile, SkillSummary } from "../skills/skill";
import { type IndexedFile, SEGMENT_ROWS, SegmentWriter } from "./segment";
import { weigh, weighExamples } from "./weigh";

/** `description` stands in for the skill's own. */
export type Source = Pick<SkillFile, "file" | "realPath" | "stamp"> & { description?: string };

export type SkillRow = IndexedFile & SkillSummary;

/** Reads and weighs at most `SEGMENT_ROWS` skills. */
export function buildSegment(sources: readonly Source[]): Buffer<ArrayBuffer> {
  const writer = new SegmentWriter();
  for (const source of sources) {
    const document = openSkill(source);
    document.description = source.description ?? document.description;
    const row: SkillRow = { file: source.file, stamp: source.stamp, ...summaryOf(document) };
    writer.add(row, weigh(document));
  }
  return writer.finish();
}

export function* buildExampleSegments(sources: readonly ExampleSource[]): Generator<Buffer> {
  for (let start = 0; start < sources.length; start += SEGMENT_ROWS) {
    const writer = new SegmentWriter();
    for (const { file, stamp, read } of sources.slice(start, start + SEGMENT_ROWS)) {
      writer.add({ file, stamp }, weighExamples(read()));
    }
    yield writer.finish();
  }
}

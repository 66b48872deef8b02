import { openSkill, summaryOf } from "../skills/read";
import type { SkillFile } from "../skills/skill";
import { Pace } from "../system/progress";
import { SegmentWriter } from "./segment";
import { weigh } from "./weigh";

/** `description` stands in for the skill's own. */
export type Source = Pick<SkillFile, "file" | "realPath" | "stamp"> & { description?: string };

/** Reads and weighs at most `SEGMENT_ROWS` skills. */
export async function buildSegment(sources: readonly Source[]): Promise<Buffer<ArrayBuffer>> {
  const writer = new SegmentWriter();
  const pace = new Pace();
  for (const source of sources) {
    if (pace.due()) await pace.rest();
    const document = openSkill(source);
    document.description = source.description ?? document.description;
    writer.add({ file: source.file, stamp: source.stamp, ...summaryOf(document) }, weigh(document));
  }
  return writer.finish();
}

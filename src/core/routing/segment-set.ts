import { Placement } from "./placement";
import type { IndexedFile, Segment } from "./segment";
import { SegmentFolder } from "./segment-folder";

/** Indexes `files`, and hands over each segment as it is finished. */
export type Build<File> = (files: File[], finished: (segment: Segment) => Promise<void>) => Promise<void>;

/** The segments in one cache folder. A changed file goes into a new segment, and its old row is no longer used. */
export class SegmentSet {
  private readonly stored: SegmentFolder;
  private segments: Segment[] = [];
  private hasSwept = false;

  /** With `readOnly`, nothing in the folder is changed. */
  constructor(folder: string, readOnly: boolean) {
    this.stored = new SegmentFolder(folder, readOnly);
  }

  /** Brings the segments up to date with `files`, and says where each file is. */
  async update<File extends IndexedFile>(files: File[], build: Build<File>, rebuild = false): Promise<Placement<File>> {
    const placement = new Placement(files);
    for await (const segment of this.knownAndStored(placement)) if (!rebuild) placement.adopt(segment);
    if (placement.missing > 0) placement.releaseSparse();
    // Built again from the same files, a segment has the same name, so the old ones are removed first.
    for (const segment of this.segments) if (!placement.uses(segment)) this.stored.remove(segment);
    this.segments = this.segments.filter((segment) => placement.uses(segment));
    if (placement.missing === 0) return placement;
    await build(placement.missingFiles(), (segment) => {
      placement.adopt(segment);
      this.segments.push(segment);
      return this.stored.save(segment);
    });
    if (!this.hasSwept) this.stored.sweep();
    this.hasSwept = true;
    return placement;
  }

  private async *knownAndStored(placement: Placement<IndexedFile>): AsyncGenerator<Segment> {
    yield* this.segments;
    // Another process may already have indexed what this one lacks.
    if (placement.missing === 0 && this.segments.length > 0) return;
    for await (const segment of this.stored.load(this.segments)) {
      this.segments.push(segment);
      yield segment;
    }
  }
}

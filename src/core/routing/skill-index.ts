import type { Skill, SkillFile, SkillSummary } from "../skills/skill";
import type { Host } from "../system/host";
import { Pace, type Progress } from "../system/progress";
import { Candidates } from "./candidates";
import { type Place, Placement } from "./placement";
import type { Ranking } from "./ranking";
import { Search } from "./search";
import { Segment } from "./segment";
import { SegmentFolder } from "./segment-folder";

export interface UpdateOptions {
  rebuild?: boolean;
  progress?: Progress;
}

/** The words of a project's skills. A changed skill goes into a new segment, and its old row is no longer used. */
export class SkillIndex {
  private readonly stored: SegmentFolder;
  private segments: Segment[] = [];
  private hasSwept = false;
  /** Replaced at the end of an update, so that a search never meets half of one. */
  private placeOf: (file: string) => Place | undefined = () => undefined;
  private candidates = new WeakMap<readonly Skill[], Candidates>();

  /** `folder` is this project's own cache folder. With `readOnly`, nothing in it is changed. */
  constructor(
    readonly host: Host,
    readonly folder: string,
    readOnly = false,
  ) {
    this.stored = new SegmentFolder(folder, readOnly);
  }

  /** Brings the index up to date with `files`, and returns their summaries in the same order. */
  async update(files: readonly SkillFile[], { rebuild, progress }: UpdateOptions): Promise<SkillSummary[]> {
    const placement = new Placement(files);
    const pace = new Pace();
    for await (const segment of this.knownAndStored(placement)) {
      if (!rebuild) placement.adopt(segment);
      if (pace.due()) await pace.rest();
    }
    if (placement.missing > 0) placement.releaseSparse();
    // Built again from the same files, a segment has the same name, so the old ones go before the new ones come.
    for (const segment of this.segments) if (!placement.uses(segment)) this.stored.remove(segment);
    this.segments = this.segments.filter((segment) => placement.uses(segment));
    if (placement.missing > 0) await this.fill(placement, progress);
    this.placeOf = (file) => placement.placeOf(file);
    this.candidates = new WeakMap();
    return placement.rows();
  }

  /** Scores `skills`, which are among the files of the last update. */
  search(request: string, skills: readonly Skill[]): Search {
    if (!this.candidates.has(skills)) {
      this.candidates.set(skills, new Candidates(skills, this.placeOf));
    }
    return new Search(request, this.candidates.get(skills)!);
  }

  route(request: string, skills: readonly Skill[], top: number): Ranking {
    return this.search(request, skills).conclude(top);
  }

  /** A copy for routing only, in which `skill`, installed or not, has another description. Nothing is written. */
  async withDescription(
    { file, realPath }: Pick<SkillFile, "file" | "realPath">,
    description: string,
  ): Promise<Pick<SkillIndex, "search" | "route">> {
    const { buildSegment } = await import("./build-segment");
    const segment = new Segment(await buildSegment([{ file, realPath, stamp: "", description }]));
    const trial = new SkillIndex(this.host, this.folder, true);
    const { placeOf } = this;
    trial.placeOf = (other) => (other === file ? { segment, row: 0 } : placeOf(other));
    return trial;
  }

  private async *knownAndStored(placement: Placement): AsyncGenerator<Segment> {
    yield* this.segments;
    // Another process may already have indexed what this one lacks.
    if (placement.missing === 0 && this.segments.length > 0) return;
    for await (const segment of this.stored.load(this.segments)) {
      this.segments.push(segment);
      yield segment;
    }
  }

  private async fill(placement: Placement, progress: Progress | undefined): Promise<void> {
    const total = placement.missing;
    const { buildSegments } = await import("./builders");
    await buildSegments(placement.missingFiles(), this.host.installFolder, async (segment) => {
      placement.adopt(segment);
      this.segments.push(segment);
      progress?.({ message: "Indexing skills", done: total - placement.missing, total });
      await this.stored.save(segment);
    });
    if (!this.hasSwept) this.stored.sweep();
    this.hasSwept = true;
  }
}

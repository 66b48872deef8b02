import type { Skill, SkillFile, SkillSummary } from "../skills/skill";
import type { Host } from "../system/host";
import { Pace, type Progress } from "../system/progress";
import { Candidates, type Place } from "./candidates";
import type { Ranking } from "./ranking";
import { Search } from "./search";
import { Segment, SEGMENT_ROWS } from "./segment";
import { SegmentFolder } from "./segment-folder";

/** Every edit adds a small segment. Past this many, the smaller half are indexed again as one. */
const MAX_SPARSE_SEGMENTS = 16;

export interface UpdateOptions {
  rebuild?: boolean;
  progress?: Progress;
}

/** The words of a project's skills. A changed skill goes into a new segment, and its old row is no longer used. */
export class SkillIndex {
  private readonly stored: SegmentFolder;
  private segments: Segment[] = [];
  /** By the path of the SKILL.md. An update replaces the map, so a search never meets half of one. */
  private places = new Map<string, Place>();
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
    const update = new Update(files, rebuild ? new Map() : this.places);
    const segments = [...this.segments];
    const pace = new Pace();
    // Another process may already have indexed what this one lacks.
    for (const segment of update.missing.size > 0 ? this.stored.load(segments) : []) {
      segments.push(segment);
      if (!rebuild) update.adopt(segment);
      if (pace.due()) await pace.rest();
    }
    const sources = update.missing.size > 0 ? update.release(sparsest(update.rowsInUse())) : [];
    const total = sources.length;
    // Rebuilt from the same files, a segment has the same name, so the old ones go before the new ones come.
    const inUse = update.rowsInUse();
    for (const segment of segments) if (!inUse.has(segment)) this.stored.remove(segment);
    this.segments = [...inUse.keys()];
    if (total > 0) {
      const { buildSegments } = await import("./builders");
      await buildSegments(sources, this.host.installFolder, async (segment) => {
        update.adopt(segment);
        this.segments.push(segment);
        progress?.({ message: "Indexing skills", done: total - update.missing.size, total });
        await this.stored.save(segment);
      });
      if (segments.length === 0 || total > 1) this.stored.sweep();
    }
    this.places = update.places;
    this.candidates = new WeakMap();
    return files.map(({ file }) => rowAt(update.places.get(file)!));
  }

  /** Scores `skills`, which are among the files of the last update. */
  search(request: string, skills: readonly Skill[]): Search {
    if (!this.candidates.has(skills)) {
      this.candidates.set(skills, new Candidates(skills, ({ file }) => this.places.get(file)));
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
    trial.places = new Map(this.places).set(file, { segment, row: 0 });
    return trial;
  }
}

/** Finds a current row for each of the files. */
class Update {
  readonly places = new Map<string, Place>();
  readonly missing = new Map<string, SkillFile>();

  constructor(
    private readonly files: readonly SkillFile[],
    known: ReadonlyMap<string, Place>,
  ) {
    for (const file of files) {
      const place = known.get(file.file);
      if (place && rowAt(place).stamp === file.stamp) this.places.set(file.file, place);
      else this.missing.set(file.file, file);
    }
  }

  adopt(segment: Segment): void {
    segment.rows.forEach(({ file, stamp }, row) => {
      if (this.missing.get(file)?.stamp !== stamp) return;
      this.missing.delete(file);
      this.places.set(file, { segment, row });
    });
  }

  rowsInUse(): Map<Segment, number> {
    const counts = new Map<Segment, number>();
    for (const { segment } of this.places.values()) counts.set(segment, (counts.get(segment) ?? 0) + 1);
    return counts;
  }

  /** Gives up the rows in `segments`, and returns every file that now has none. */
  release(segments: Set<Segment>): SkillFile[] {
    for (const file of segments.size > 0 ? this.files : []) {
      const place = this.places.get(file.file);
      if (!place || !segments.has(place.segment)) continue;
      this.places.delete(file.file);
      this.missing.set(file.file, file);
    }
    return [...this.missing.values()];
  }
}

function sparsest(rowsInUse: Map<Segment, number>): Set<Segment> {
  const sparse = [...rowsInUse].filter(([, rows]) => rows < SEGMENT_ROWS / 2).sort((left, right) => left[1] - right[1]);
  const chosen = sparse.length < MAX_SPARSE_SEGMENTS ? [] : sparse.slice(0, -MAX_SPARSE_SEGMENTS / 2);
  return new Set(chosen.map(([segment]) => segment));
}

function rowAt({ segment, row }: Place): Segment["rows"][number] {
  return segment.rows[row]!;
}

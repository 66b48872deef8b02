import { dirname, join } from "node:path";
import type { ExampleSource } from "../examples/sources";
import type { Skill, SkillFile, SkillRoot } from "../skills/skill";
import { sha256 } from "../system/disk";
import type { Host } from "../system/host";
import type { Progress } from "../system/progress";
import type { SkillRow } from "./build-segment";
import { Candidates, type PlaceOf } from "./candidates";
import type { Place, Placement } from "./placement";
import type { Ranking } from "./ranking";
import { Search } from "./search";
import { Segment } from "./segment";
import { type Build, SegmentSet } from "./segment-set";

/** Ends the name of each cache folder that holds the words of example requests. */
export const EXAMPLES_CACHE_SUFFIX = "-examples";

export interface UpdateOptions {
  rebuild?: boolean;
  progress?: Progress;
}

export interface SearchOptions {
  /** False leaves out every skill's example requests, so that only the skills' own text counts. */
  examples?: boolean;
}

const NOWHERE: PlaceOf = () => undefined;

/**
 * The words of a project's skills, and apart from them the words of their example requests. Each global skills folder
 * has its own segments, which all projects share.
 */
export class SkillIndex {
  private readonly sets = new Map<string, SegmentSet>();
  /** These are replaced at the end of an update, so that a search never meets half of one. */
  private placeOfText = NOWHERE;
  private placeOfExamples = NOWHERE;
  private candidates = new WeakMap<readonly Skill[], Candidates>();
  /** A full ranking asks for the same search twice: for its leaders, and for the rest. */
  private last: { request: string; candidates: Candidates; examples: boolean; search: Search } | undefined;

  /** `folder` is this project's own cache folder. With `readOnly`, no cache is changed. */
  constructor(
    readonly host: Host,
    readonly folder: string,
    private readonly readOnly = false,
  ) {}

  /** Brings the index up to date with `files`, and returns their summaries in the same order. */
  async update(files: readonly SkillFile[], { rebuild, progress }: UpdateOptions): Promise<SkillRow[]> {
    const build: Build<SkillFile> = async (missing, finished) => {
      const { buildSegments } = await import("./builders");
      let done = 0;
      await buildSegments(missing, this.host.installFolder, (segment) => {
        progress?.({ message: "Indexing skills", done: (done += segment.size), total: missing.length });
        return finished(segment);
      });
    };
    const folders = new Map<SkillRoot, string>();
    const groups = new Map<string, SkillFile[]>([[this.folder, []]]);
    for (const file of files) {
      let folder = folders.get(file.root);
      if (folder === undefined) folders.set(file.root, (folder = this.cacheFolderOf(file.root)));
      if (!groups.get(folder)?.push(file)) groups.set(folder, [file]);
    }
    const placements = new Map<string, Placement<SkillFile>>();
    for (const [folder, group] of groups)
      placements.set(folder, await this.setIn(folder).update(group, build, rebuild));
    const all = [...placements.values()];
    this.placeOfText = ({ file, root }) =>
      placements.get(folders.get(root)!)?.placeOf(file) ??
      // A skill from an earlier update has another object for its root.
      all.find((placement) => placement.placeOf(file))?.placeOf(file);
    this.candidates = new WeakMap();
    return files.map((file) => {
      const { segment, row } = this.placeOfText(file)!;
      return segment.rows[row] as SkillRow;
    });
  }

  /** Brings the words of example requests up to date. `sources` has one entry for each skill that may have some. */
  async updateExamples(sources: ExampleSource[], { rebuild }: UpdateOptions): Promise<void> {
    const build: Build<ExampleSource> = async (missing, finished) => {
      const { buildExampleSegments } = await import("./build-segment");
      for (const bytes of buildExampleSegments(missing)) await finished(new Segment(bytes));
    };
    const placement = await this.setIn(this.folder + EXAMPLES_CACHE_SUFFIX).update(sources, build, rebuild);
    this.placeOfExamples = sources.length > 0 ? ({ file }) => placement.placeOf(file) : NOWHERE;
    this.candidates = new WeakMap();
  }

  /** Scores `skills`, which are among the files of the last update. */
  search(request: string, skills: readonly Skill[], { examples = true }: SearchOptions = {}): Search {
    if (!this.candidates.has(skills)) {
      this.candidates.set(skills, new Candidates(skills, this.placeOfText, this.placeOfExamples));
    }
    const candidates = this.candidates.get(skills)!;
    const { last } = this;
    if (last?.request === request && last.candidates === candidates && last.examples === examples) return last.search;
    this.last = { request, candidates, examples, search: new Search(request, candidates, examples) };
    return this.last.search;
  }

  route(request: string, skills: readonly Skill[], top: number, options?: SearchOptions): Ranking {
    return this.search(request, skills, options).conclude(top);
  }

  /**
   * A copy for routing only, in which `skill`, installed or not, has another description. It has no example requests,
   * and nothing is written.
   */
  async withDescription(
    { file, realPath }: Pick<SkillFile, "file" | "realPath">,
    description: string,
  ): Promise<Pick<SkillIndex, "search" | "route">> {
    const { buildSegment } = await import("./build-segment");
    const segment = new Segment(buildSegment([{ file, realPath, stamp: "", description }]));
    const trial = new SkillIndex(this.host, this.folder, true);
    const { placeOfText } = this;
    trial.placeOfText = (other) => (other.file === file ? { segment, row: 0 } : placeOfText(other));
    return trial;
  }

  placesOf(skill: Skill): { text: Place | undefined; examples: Place | undefined } {
    return { text: this.placeOfText(skill), examples: this.placeOfExamples(skill) };
  }

  private cacheFolderOf({ scope, path }: SkillRoot): string {
    return scope === "global" ? join(dirname(this.folder), `global-${sha256(path).slice(0, 16)}`) : this.folder;
  }

  private setIn(folder: string): SegmentSet {
    if (!this.sets.has(folder)) this.sets.set(folder, new SegmentSet(folder, this.readOnly));
    return this.sets.get(folder)!;
  }
}

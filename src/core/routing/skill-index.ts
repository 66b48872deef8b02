import type { Skill, SkillFile, SkillSummary } from "../skills/skill";
import type { Host } from "../system/host";
import { Pace, type Progress } from "../system/progress";
import type { Ranking } from "./ranking";
import { Search } from "./search";
import { type Marks, weigh } from "./weigh";

export class SkillIndex {
  private entries = new Map<string, { stamp: string; summary: SkillSummary; marks: Marks }>();

  /** `folder` is this project's own cache folder. */
  constructor(
    readonly host: Host,
    readonly folder: string,
  ) {}

  /** Brings the index up to date with `files`, and returns their summaries in the same order. */
  async update(
    files: readonly SkillFile[],
    options: { rebuild?: boolean; progress?: Progress },
  ): Promise<SkillSummary[]> {
    const { openSkill, summaryOf } = await import("../skills/read");
    const entries: typeof this.entries = new Map();
    const pace = new Pace();
    for (const file of files) {
      if (pace.due()) await pace.rest();
      const known = this.entries.get(file.file);
      if (known?.stamp === file.stamp && !options.rebuild) entries.set(file.file, known);
      else {
        const document = openSkill(file);
        entries.set(file.file, { stamp: file.stamp, summary: summaryOf(document), marks: weigh(document) });
      }
    }
    this.entries = entries;
    return files.map(({ file }) => entries.get(file)!.summary);
  }

  /** Scores `candidates`, which are among the files of the last update. */
  search(request: string, candidates: readonly Skill[]): Search {
    return new Search(request, candidates, ({ file }) => this.entries.get(file)?.marks);
  }

  route(request: string, candidates: readonly Skill[], top: number): Ranking {
    return this.search(request, candidates).conclude(top);
  }

  /** A copy for routing only, in which `skill` has another description. Nothing is written. */
  async withDescription(skill: Skill, description: string): Promise<Pick<SkillIndex, "search" | "route">> {
    const { openSkill } = await import("../skills/read");
    const trial = new SkillIndex(this.host, this.folder);
    const marks = weigh({ ...openSkill(skill), description });
    trial.entries = new Map(this.entries).set(skill.file, { stamp: skill.stamp, summary: skill, marks });
    return trial;
  }
}

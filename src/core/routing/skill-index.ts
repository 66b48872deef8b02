import type { Skill, SkillFile, SkillSummary } from "../skills/skill";
import type { Host } from "../system/host";
import type { Progress } from "../system/progress";
import type { Ranking } from "./ranking";

export class SkillIndex {
  /** `folder` is this project's own cache folder. */
  constructor(
    readonly host: Host,
    readonly folder: string,
  ) {}

  /** Brings the index up to date with `files`, and returns their summaries in the same order. */
  async update(
    files: readonly SkillFile[],
    _options: { rebuild?: boolean; progress?: Progress },
  ): Promise<SkillSummary[]> {
    const { openSkill, summaryOf } = await import("../skills/read");
    return files.map((file) => summaryOf(openSkill(file)));
  }

  /** Ranks `candidates`, which are among the files of the last update. */
  route(request: string, candidates: readonly Skill[], top: number): Ranking {
    const words = request.toLowerCase().match(/\w{4,}/g) ?? [];
    const matches = candidates
      .map((skill) => {
        const found = words.filter((word) => `${skill.name} ${skill.description}`.toLowerCase().includes(word));
        return {
          skill,
          score: found.length,
          named: false,
          words: found.map((word) => ({ word, field: "description" as const })),
        };
      })
      .filter(({ score }) => score > 0)
      .sort((left, right) => right.score - left.score)
      .slice(0, top);
    return { matches, nearest: [], selected: matches.slice(0, 1), confidence: matches[0]?.score ?? 0 };
  }
}

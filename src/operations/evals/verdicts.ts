import { type Verdict, verdictsFile } from "../../core/evals/records/verdicts";
import { noInput } from "../fields";
import { defineOperation } from "../operation";

export interface SkillVerdict {
  name: string;
  /** As `listSkills` gives it. */
  path: string;
  verdict: Verdict;
  date: string;
  /** SKILL.md has changed since. */
  stale: boolean;
}

/** Where each tested skill stands. It reads one small file and no suite. */
export const latestVerdicts = defineOperation({
  name: "latestVerdicts",
  description: "List the latest verdict of each tested skill",
  input: noInput,
  changes: false,
  async run(project): Promise<SkillVerdict[]> {
    const standings = verdictsFile(project.host).read().skills;
    return (await project.library()).skills.flatMap(({ name, path, realPath, stamp }) => {
      const standing = standings[realPath];
      if (!standing) return [];
      return [{ name, path, verdict: standing.verdict, date: standing.date, stale: standing.stamp !== stamp }];
    });
  },
});

import * as z from "zod";
import type { Problem } from "../core/skills/skill";
import { defineOperation } from "./operation";

export interface ReportedProblem extends Problem {
  /** Null for a problem with a config file or a folder. */
  skill: string | null;
  file: string;
}

export const validateSkills = defineOperation(
  z.object({ names: z.array(z.string()).default([]) }),
  async (project, { names }, { progress }) => {
    const library = await project.library({ progress });
    const skills = names.length > 0 ? names.map((name) => library.find(name)) : library.skills;
    const problems: ReportedProblem[] = skills.flatMap(({ name, file, problems }) =>
      problems.map((problem) => ({ skill: name, file, ...problem })),
    );
    if (names.length === 0) {
      for (const { path, code, message } of library.notices) {
        problems.push({ skill: null, file: path, line: 1, code, severity: "warning", message });
      }
      for (const problem of library.config.problems) {
        problems.push({ skill: null, code: "invalid-config", severity: "error", ...problem });
      }
    }
    const issues = skills
      .map(({ name, problems }) => [name, problems.filter(isError).map(({ message }) => message)] as const)
      .filter(([, messages]) => messages.length > 0);
    return { total: skills.length, issues, problems };
  },
);

export function isError({ severity }: Problem): boolean {
  return severity === "error";
}

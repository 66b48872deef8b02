import type { Project } from "../project/project";
import { type Caller, isModel } from "../system/caller";
import { auditSkills, type SkillAudit } from "./audit";

export async function auditsOf(project: Project, names: string[], caller: Caller): Promise<SkillAudit[]> {
  const library = await project.library({ progress: caller.progress });
  // A SKILL.md that was refused is no reason to pass over the scripts beside it.
  const all = isModel(caller)
    ? library.offered.filter(({ onlyWhenNamed }) => !onlyWhenNamed)
    : library.skills.filter(({ enabled, shadowedBy }) => enabled && !shadowedBy);
  return auditSkills(
    project,
    library,
    names.length > 0 ? [...new Set(names.map((name) => library.find(name)))] : all,
    caller,
  );
}

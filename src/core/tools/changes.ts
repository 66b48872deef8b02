import type { Project } from "../project/project";
import type { Skill } from "../skills/skill";
import { type Approval, approvalKeys, approvalOf, approvalsFile } from "./approvals";
import type { SkillContent } from "./content";
import { changesSince, type FileChange } from "./snapshots";
import type { Tool } from "./tool";

export function approvalsOf({ host }: Project, skill: Skill, tools: readonly Tool[]): Approval[] {
  const approvals = approvalsFile(host).read();
  return approvalKeys(tools).flatMap((tool) => approvalOf(approvals, skill, tool) ?? []);
}

/** Against the oldest approval that no longer holds. */
export function changesIn({ host }: Project, approvals: readonly Approval[], content: SkillContent): FileChange[] {
  const [oldest] = approvals
    .filter(({ digest }) => digest !== content.digest)
    .sort((left, right) => Date.parse(left.approvedAt) - Date.parse(right.approvedAt));
  return oldest ? changesSince(host, oldest.digest, content) : [];
}

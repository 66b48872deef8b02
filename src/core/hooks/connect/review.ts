// Once a client is connected, its agent is stopped at every script that has no approval. One review lets the user
// approve the scripts that were installed before.
import { auditTools } from "../../audit/audit";
import { type Risk, RISKS } from "../../audit/risk";
import type { Project } from "../../project/project";
import type { Skill } from "../../skills/skill";
import type { Caller, Question } from "../../system/caller";
import { checkpoint } from "../../system/progress";
import { count, oneLine } from "../../system/text";
import { contentOf, type SkillContent } from "../../tools/content";
import { Standings } from "../../tools/standing";
import { type Tool, toolsOf } from "../../tools/tool";

export const APPROVAL_EFFECT =
  "Agents may then run them with any arguments, until a file of the skill changes. In an agent's own shell they " +
  "are not sandboxed. The risk comes from reading the code, and is no proof of safety.";

export interface Unapproved {
  skill: Skill;
  tools: Tool[];
}

export interface Reviewed extends Unapproved {
  /** What an approval would be tied to. */
  content: SkillContent;
  /** That of the riskiest of the tools. */
  risk: Risk;
  /** Something in those tools looks like harm, and `reasons` then says what. */
  looksHarmful: boolean;
  reasons: string[];
}

/** The scripts that the policy allows and that were never approved. One that has changed needs its own look. */
export async function unapprovedScripts(project: Project, caller: Caller): Promise<Unapproved[]> {
  const library = await project.library({ progress: caller.progress });
  const standings = new Standings(project, library);
  const found: Unapproved[] = [];
  for (const [done, skill] of library.available.entries()) {
    await checkpoint(caller, { message: "Looking for scripts", done, total: library.available.length });
    const all = toolsOf(skill, library);
    const states = await standings.of(skill, all);
    const tools = all.filter((_, index) => states[index]!.allowed && !states[index]!.approvedAt);
    if (tools.length > 0) found.push({ skill, tools });
  }
  return found;
}

/** Audits the scripts, and returns them with the harmful and then the riskiest first. A skill that cannot be approved is left out. */
export async function assess(project: Project, scripts: Unapproved[], caller: Caller): Promise<Reviewed[]> {
  const library = await project.library();
  const reviewed: Reviewed[] = [];
  for (const [done, { skill, tools }] of scripts.entries()) {
    await checkpoint(caller, { message: "Auditing scripts", done, total: scripts.length });
    const content = await contentOf(project, library, skill);
    if (content.gap) continue;
    const paths = new Set(tools.map(({ path }) => path));
    const audits = (await auditTools(project, library, skill)).filter(({ tool }) => paths.has(tool.path));
    const risk = RISKS.findLast((level) => audits.some((audit) => audit.risk === level)) ?? "low";
    const worst = audits.flatMap(({ findings }) => findings.filter(({ level }) => level === risk));
    const harms = audits.flatMap((audit) => audit.harms.map(({ why }) => `This looks harmful: ${why}`));
    const reasons = harms.length > 0 ? [...new Set(harms)] : [...new Set(worst.map(({ why }) => why))].slice(0, 2);
    reviewed.push({ skill, tools, content, risk, looksHarmful: harms.length > 0, reasons });
  }
  const rank = ({ looksHarmful, risk }: Reviewed): number => (looksHarmful ? RISKS.length : RISKS.indexOf(risk));
  return reviewed.sort((left, right) => rank(right) - rank(left));
}

export function reviewQuestion(reviewed: Reviewed[]): Question {
  const scripts = reviewed.reduce((sum, { tools }) => sum + tools.length, 0);
  const lines = reviewed.map(({ skill, tools, risk, reasons }) =>
    oneLine(`${skill.name}: ${count(tools.length, "script")}, ${risk} risk. ${reasons.join(" ")}`),
  );

  return {
    title: `Approve ${count(scripts, "script")} of ${count(reviewed.length, "installed skill")}?`,
    detail: `${lines.join("\n")}\n\n${APPROVAL_EFFECT}`,
    action: "Approve All",
    inPerson: true,
  };
}

import { auditTools } from "../audit/audit";
import type { Project } from "../project";
import type { Skill } from "../skills/skill";
import type { Caller, Question } from "../system/caller";
import { UserError } from "../system/errors";
import { displayPath } from "../system/paths";
import { count, oneLine, shorten } from "../system/text";
import { approvalsFile, type Grants, NO_GRANTS, saveApproval } from "../tools/approvals";
import type { SkillContent } from "../tools/content";
import { changesSince, describeChanges, type FileChange } from "../tools/snapshots";
import type { Tool } from "../tools/tool";
import type { RunPlan } from "./plan";
import { findSandbox } from "./sandbox";

const MAX_LISTED = 12;
const MAX_DIFF_LINES = 40;

/** All that a person agrees to with one yes. */
export interface Proposal {
  skill: Skill;
  tools: Tool[];
  content: SkillContent;
  grants: Grants;
  /** Since the earlier approval, if there was one. */
  changes: FileChange[];
}

/** Asks the person, if there is one, to approve a model's pick. Throws unless they do. */
export async function obtainApproval(project: Project, plan: RunPlan, args: string, caller: Caller): Promise<void> {
  const { host } = project;
  const { skill, tool, content, approval } = plan;
  if (!caller.confirm || content.gap) throw notApproved(project, plan);
  const changes = approval ? changesSince(host, approval.digest, content) : [];
  const proposal = { skill, tools: [tool], content, grants: approval?.grants ?? NO_GRANTS, changes };
  const asked = `A model asks to run it ${args ? `with: ${shorten(oneLine(args), 300)}` : "with no arguments."}`;
  const { title, detail } = await approvalQuestion(project, proposal);
  const question = { title, detail: `${asked}\n\n${detail}`, action: "Approve and Run", inPerson: true };
  // A question that times out or cannot be shown is a no.
  if (!(await caller.confirm(question).catch(() => false))) throw notApproved(project, plan);
  await saveApproval(host, skill, [tool], content, proposal.grants);
  project.changed(approvalsFile(host).path);
}

/** The refusal of a model's pick, in words that a model can pass on. */
export function notApproved({ host }: Project, { tool, content, approval }: RunPlan): UserError {
  const next = `Ask the user to approve it, in Skilldeck's Audit tab or with "skilldeck tools approve ${tool.name}". Do not run the script another way.`;
  if (content.gap) return new UserError("not-approved", `${tool.name} cannot be approved. ${content.gap}`, 2);
  if (!approval) return new UserError("not-approved", `${tool.name} is not approved. ${next}`, 2);
  const paths = changesSince(host, approval.digest, content).map(({ path }) => path);
  const named = [...paths.slice(0, 3), ...(paths.length > 3 ? [`${paths.length - 3} more`] : [])].join(", ");
  return new UserError("approval-changed", `${tool.name} has changed since it was approved (${named}). ${next}`, 2);
}

export async function approvalQuestion(project: Project, proposal: Proposal): Promise<Question> {
  const { skill, tools, content, grants, changes } = proposal;
  const shown = (path: string): string => oneLine(displayPath(path, project.folder, project.host.home));
  const subject = tools.length === 1 ? tools[0]!.name : `${count(tools.length, "tool")} of ${skill.name}`;
  const where = skill.scope === "global" ? "in every project" : "in this project";
  const links = content.links.flatMap(({ path, outside }) => (outside ? `${oneLine(path)} → ${shown(outside)}` : []));
  const paragraphs = [
    [`From ${shown(skill.realPath)}:`, ...firstOf(await describeTools(project, skill, tools), MAX_LISTED)],
    links.length > 0 ? ["Links that leave the skill:", ...firstOf(links, MAX_LISTED)] : [],
    changes.length > 0 ? ["Changed since the last approval:", ...(await diffLines(changes))] : [],
    [(await findSandbox(project.host)) ? describeSandbox(grants, shown) : NOT_SANDBOXED],
    [`Models may then run it ${where}, with any arguments, until a file of the skill changes.`],
  ];
  const detail = paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return { title: `Approve ${subject}?`, detail: detail.join("\n\n"), action: "Approve" };
}

export const NOT_SANDBOXED =
  "Not sandboxed: it runs with all of your rights, and can reach your files and the network.";

export function describeSandbox({ network, read, write }: Grants, shown: (path: string) => string): string {
  const reads = ["the skill", "the project", ...read.map(shown)].join(", ");
  const writes = ["the project", "a temporary folder", ...write.map(shown)].join(", ");
  return `Sandboxed, ${network ? "with" : "without"} network. It reads: ${reads}. It writes: ${writes}.`;
}

async function describeTools(project: Project, skill: Skill, tools: readonly Tool[]): Promise<string[]> {
  const audited = await auditTools(project, await project.library(), skill);
  return tools.flatMap(({ name, path }) => {
    const { risk = "unknown", findings = [] } = audited.find(({ tool }) => tool.path === path) ?? {};
    const worst = findings.filter(({ level }) => level === risk).slice(0, tools.length === 1 ? 4 : 0);
    return [
      `${name} (${oneLine(path)}), ${risk} risk`,
      ...worst.map(({ file, line, why }) => `  ${oneLine(file)}:${line}: ${why}`),
    ];
  });
}

async function diffLines(changes: readonly FileChange[]): Promise<string[]> {
  const lines = (await describeChanges(changes.slice(0, MAX_DIFF_LINES))).split("\n");
  if (lines.length <= MAX_DIFF_LINES && changes.length <= MAX_DIFF_LINES && lines.every(({ length }) => length <= 200))
    return lines;
  // Part of a diff would show a harmless first file and hide the rest.
  const files = changes.map(({ change, path }) => `${change}: ${oneLine(path)}`);
  return [...firstOf(files, MAX_DIFF_LINES), 'The Audit tab and "skilldeck tools diff" show every line.'];
}

function firstOf(lines: readonly string[], limit: number): string[] {
  return lines.length > limit ? [...lines.slice(0, limit), `…and ${lines.length - limit} more`] : [...lines];
}

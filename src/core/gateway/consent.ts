import { auditSkill, auditTools } from "../audit/audit";
import type { Finding } from "../audit/rules";
import type { Project } from "../project/project";
import type { Skill } from "../skills/skill";
import type { Caller, Question } from "../system/caller";
import { UserError } from "../system/errors";
import { nextStep } from "../system/next-step";
import { displayPath } from "../system/paths";
import { count, oneLine, paragraphs } from "../system/text";
import {
  type Approval,
  approvalOf,
  type Approvals,
  approvalsFile,
  approvalsOf,
  type ApprovalState,
  type Grants,
  NO_GRANTS,
  saveApproval,
  stateOf,
} from "../tools/approvals";
import type { SkillContent } from "../tools/content";
import { verdictOn } from "../tools/policy";
import { changesIn, changesSince, describeChanges, type FileChange } from "../tools/snapshots";
import { type Tool, toolsOf } from "../tools/tool";
import type { RunPlan } from "./plan";
import { checkSandbox } from "./sandbox";
import { shellNotice } from "./shell-notice";

const MAX_FINDINGS = 4;
const MAX_LEADING_ARGUMENTS = 300;

/** All that a person agrees to with one yes. */
export interface Proposal {
  skill: Skill;
  tools: Tool[];
  content: SkillContent;
  grants: Grants;
  /** The approvals that this one replaces. */
  earlier: Approval[];
  /** Since the earlier approval, if there was one. */
  changes: FileChange[];
}

/** The questions that are open now, so that parallel calls wait for one answer. */
const openQuestions = new Map<string, { tools: Tool[]; answer: Promise<boolean> }>();

/** Asks the person, if there is one, to approve a model's pick. Throws unless they do. */
export async function obtainApproval(project: Project, plan: RunPlan, args: string, caller: Caller): Promise<void> {
  const { skill, tool, content } = plan;
  if (!caller.confirm || content.gap) throw await notApproved(project, plan, caller);
  const key = [approvalsFile(project.host).path, skill.realPath, content.digest].join("\n");
  while (openQuestions.has(key)) {
    const { tools, answer } = openQuestions.get(key)!;
    if (!(await answer) && tools.some(({ path }) => path === tool.path)) throw await notApproved(project, plan, caller);
  }
  const approvals = approvalsFile(project.host).read();
  if (stateOf(approvalOf(approvals, skill, tool), content) === "approved") return;
  const tools = toolsToPropose(plan, approvals);
  const answer = askAndSave(project, plan, tools, args, caller).finally(() => openQuestions.delete(key));
  openQuestions.set(key, { tools, answer });
  if (!(await answer)) throw await notApproved(project, plan, caller);
}

/** All of the skill's tools that policy allows, unless the person has chosen among them before. */
function toolsToPropose({ library, policy, skill, tool, content }: RunPlan, approvals: Approvals): Tool[] {
  const others = toolsOf(skill, library).filter(
    (other) => other.path !== tool.path && verdictOn(policy, other).allowed,
  );
  const stateOfTool = (other: Tool): ApprovalState => stateOf(approvalOf(approvals, skill, other), content);
  const hasChosen = skill.realPath in approvals.skills;
  return [tool, ...others.filter((other) => (hasChosen ? stateOfTool(other) === "changed" : !other.isTest))];
}

async function askAndSave(
  project: Project,
  plan: RunPlan,
  tools: Tool[],
  args: string,
  caller: Caller,
): Promise<boolean> {
  const { host } = project;
  const { skill, tool, content } = plan;
  const earlier = approvalsOf(host, skill, tools);
  // What was granted to the old code is not granted to the new.
  const proposal = { skill, tools, content, grants: NO_GRANTS, earlier, changes: changesIn(host, earlier, content) };
  const question = await approvalQuestion(project, proposal, { tool: tool.name, args: oneLine(args) });
  // A question that times out or cannot be shown is a no.
  if (!(await caller.confirm!({ ...question, action: "Approve and Run", inPerson: true }).catch(() => false)))
    return false;
  await saveApproval(host, skill, tools, content, NO_GRANTS);
  project.changed(approvalsFile(host).path);
  return true;
}

/** The refusal of a model's pick. The message tells the model what to do next, and `reason` is for the user. */
export class NotApproved extends UserError {
  constructor(
    code: string,
    readonly reason: string,
    advice?: string,
  ) {
    super(code, advice ? `${reason} ${advice}` : reason, 2);
  }
}

export async function notApproved({ host }: Project, plan: RunPlan, caller?: Caller): Promise<NotApproved> {
  const { tool, content, approval } = plan;
  if (content.gap) return new NotApproved("not-approved", `${tool.name} cannot be approved. ${content.gap}`);
  const way = await caller?.howToTake?.(nextStep("approveTools", { names: [tool.skill] }));
  const next = `Ask the user to approve the skill's scripts${way ? `: they can ${way}` : ""}. Do not run the script another way.`;
  if (!approval) return new NotApproved("not-approved", `${tool.name} is not approved.`, next);
  const paths = changesSince(host, approval.digest, content).map(({ path }) => path);
  const named = [...paths.slice(0, 3), ...(paths.length > 3 ? [`${paths.length - 3} more`] : [])].join(", ");
  return new NotApproved("approval-changed", `${tool.name} has changed since it was approved (${named}).`, next);
}

/** `pick` is the run that a model has asked for, if that is what raises the question. */
export async function approvalQuestion(
  project: Project,
  proposal: Proposal,
  pick?: { tool: string; args: string },
): Promise<Question> {
  const { skill, tools, content, grants, earlier, changes } = proposal;
  const shown = (path: string): string => oneLine(displayPath(path, project.folder, project.host.home));
  const folder = oneLine(displayPath(skill.realPath, undefined, project.host.home));
  const several = tools.length > 0 ? count(tools.length, "tool") : "the files";
  const subject = tools.length === 1 ? tools[0]!.name : `${several} of ${skill.name}`;
  const where = skill.scope === "global" ? "in every project" : `in "${oneLine(project.name)}"`;
  const ended = new Set(earlier.flatMap((approval) => grantsInWords(approval.grants, shown)));
  for (const kept of grantsInWords(grants, shown)) ended.delete(kept);
  const links = content.links.flatMap(({ path, outside }) => (outside ? `${oneLine(path)} → ${shown(outside)}` : []));
  const { sandbox, reason } = await checkSandbox(project.host);
  // Long arguments come last, so that a model cannot push the warnings out of view with them.
  const isLong = pick !== undefined && pick.args.length > MAX_LEADING_ARGUMENTS;
  const given = isLong ? "with the arguments below." : pick?.args ? `with: ${pick.args}` : "with no arguments.";
  const detail = paragraphs([
    pick && `A model asks to run ${pick.tool} ${given}`,
    [`From ${folder}:`, ...(await describeTools(project, skill, tools))].join("\n"),
    links.length > 0 && ["Links that leave the skill:", ...links].join("\n"),
    sandbox ? describeSandbox(grants, shown) : `${NOT_SANDBOXED} ${reason}`,
    shellNotice(project),
    ended.size > 0 && `It will no longer be allowed to: ${[...ended].join(", ")}.`,
    `Models may then run ${tools.length === 1 ? "it" : "them"} ${where}, with any arguments, until a file of the skill changes.`,
    isLong && `The arguments: ${pick.args}`,
  ]);
  const diff = changes.length > 0 && `Changed since the last approval:\n${await describeChanges(changes)}`;
  return {
    title: `Approve ${subject}?`,
    detail: paragraphs([detail, diff]),
    action: "Approve",
    whole: { detail, changes },
  };
}

export const NOT_SANDBOXED =
  "Not sandboxed: it runs with all of your rights, and can reach your files and the network.";

export function describeSandbox({ network, read, write }: Grants, shown: (path: string) => string): string {
  const reads = ["the skill", "the project", ...read.map(shown)].join(", ");
  const writes = ["the project", "a private home and temporary folder", ...write.map(shown)].join(", ");
  return `Sandboxed, ${network ? "with" : "without"} network. It reads: ${reads}. It writes: ${writes}.`;
}

export function grantsInWords({ network, read, write }: Grants, shown: (path: string) => string): string[] {
  const paths = [...read.map((path) => `read ${shown(path)}`), ...write.map((path) => `write ${shown(path)}`)];
  return network ? ["use the network", ...paths] : paths;
}

/** What looks like harm comes first, so that no long list of tools can push it out of view. */
async function describeTools(project: Project, skill: Skill, tools: readonly Tool[]): Promise<string[]> {
  const library = await project.library();
  const audited = await auditTools(project, library, skill);
  // A skill without tools is approved as a whole.
  const whole = tools.length > 0 ? [] : [await auditSkill(project, library, skill)];
  const audits = tools.flatMap(({ path }) => audited.find(({ tool }) => tool.path === path) ?? []);
  const describe = ({ file, line, why }: Finding): string => `  ${oneLine(file)}:${line}: ${why}`;
  const harms = [...new Set([...audits, ...whole].flatMap((audit) => audit.harms.map(describe)))];
  const lines = audits.flatMap(({ tool, risk, summary, findings }, index) => {
    const worst = findings.filter(({ level }) => level === risk && index === 0).map(describe);
    const details = worst.filter((line) => !harms.includes(line)).slice(0, MAX_FINDINGS);
    return [`${tool.name} (${oneLine(tool.path)}), ${risk} risk. ${summary}`, ...details];
  });
  lines.push(...whole.map(({ risk, summary }) => `Any file that an agent starts, ${risk} risk. ${summary}`));
  return harms.length > 0 ? ["This looks harmful:", ...harms, ...lines] : lines;
}

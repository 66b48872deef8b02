import { quote } from "shlex";
import type { Library } from "../../project/library";
import type { Project } from "../../project/project";
import type { Skill } from "../../skills/skill";
import { oneLine, shorten } from "../../system/text";
import { approvalKeys, approvalOf, approvalsFile } from "../../tools/approvals";
import { removeCachedBytecode } from "../../tools/bytecode";
import { contentOf, type SkillContent } from "../../tools/content";
import { verdictOn } from "../../tools/policy";
import { currentPolicy, whyWithheld } from "../../tools/standing";
import { type Tool, toolsOf } from "../../tools/tool";

/** "record" asks about nothing. What is denied stays denied. */
export type ScriptMode = "ask" | "record";

/**
 * "pass" leaves the command to the client's own rules. The guard never allows anything. `cause` is for the ledger, and
 * `reason` is what the client is told: the cause, and what to do next.
 */
export type Ruling = { verdict: "pass" } | Objection;

export interface Objection {
  verdict: "ask" | "deny";
  cause: string;
  reason: string;
}

export const PASS: Ruling = { verdict: "pass" };

export function objection(verdict: Objection["verdict"], cause: string, advice?: string): Objection {
  return { verdict, cause, reason: advice ? `${cause} ${advice}` : cause };
}

export interface Subject {
  project: Project;
  library: Library;
  skill: Skill;
  /** A file that is no tool is given the name that it would have as one. */
  script: Pick<Tool, "name" | "skill" | "path">;
  isTool: boolean;
}

/** The user's policy and approvals, applied to one script. `digest` is that of its skill's folder. */
export async function ruleOn(subject: Subject, mode: ScriptMode): Promise<{ ruling: Ruling; digest?: string }> {
  const { project, library, skill } = subject;
  const denial = denialOf(subject);
  if (denial) return { ruling: denial };
  const content = await contentOf(project, library, skill);
  const { digest } = content;
  const approved = approvedDigests(subject);
  const isApproved = !content.gap && approved.every((digests) => digests.includes(digest));
  // Python would run bytecode in place of the source that was approved.
  const stuck = isApproved ? removeCachedBytecode(content) : [];
  if (mode === "record" || (isApproved && stuck.length === 0)) return { ruling: PASS, digest };
  const hasChanged = approved.flat().some((known) => known !== digest);
  const problem = isApproved
    ? "has cached bytecode, which its approval does not cover and which could not be deleted"
    : hasChanged
      ? "has changed since it was approved"
      : "is not approved";
  const remedy = isApproved ? "Delete the skill's __pycache__ folders." : howToApprove(subject, content);
  const state = `${titleOf(subject)} ${problem}. ${await riskOf(subject)}`;
  return { ruling: { verdict: "ask", cause: `The ${state}`, reason: `Skilldeck: the ${state} ${remedy}` }, digest };
}

function denialOf(subject: Subject): Objection | undefined {
  const { project, library, skill, script } = subject;
  const deny = (why: string, advice?: string): Objection =>
    objection("deny", `Skilldeck does not let the ${titleOf(subject)} run. ${why.trim()}`, advice);
  const policy = currentPolicy(project, library);
  const verdict = verdictOn(policy, { ...script, folder: skill.realPath });
  if (!verdict.allowed) return deny(verdict.reason, "Do not run it another way.");
  // A client loads the copy in its own folder, whichever copy Skilldeck serves.
  const withheld = whyWithheld(library, { ...skill, shadowedBy: undefined }, !skill.shadowedBy);
  if (withheld) return deny(withheld);
  if (!policy.sandboxRequired) return undefined;
  return deny("The config requires a sandbox, and a shell has none.", "Run it with the skill_tools_run tool.");
}

/**
 * For each tool that must be approved, the digests at which it was. An approval binds a skill's whole folder, so it
 * also holds for an identical copy, and the approval of all of a skill's tools covers its other files.
 */
function approvedDigests({ project, library, skill, script, isTool }: Subject): string[][] {
  const approvals = approvalsFile(project.host).read();
  const copies = library.skills.filter(({ name }) => name === skill.name);
  const tools = toolsOf(skill, library).filter(({ path }) => !isTool || path === script.path);
  return approvalKeys(tools).map((tool) => copies.flatMap((copy) => approvalOf(approvals, copy, tool)?.digest ?? []));
}

async function riskOf({ project, library, skill, script }: Subject): Promise<string> {
  const { auditScript } = await import("../../audit/audit");
  const { risk, summary, harms } = await auditScript(project, library, skill, script.path);
  const warnings = [...new Set(harms.map(({ why }) => why))].slice(0, 3);
  return [`Its risk is ${risk}.`, summary, ...(warnings.length > 0 ? ["It looks harmful:"] : []), ...warnings].join(
    " ",
  );
}

function howToApprove({ library, skill }: Subject, { gap }: SkillContent): string {
  if (gap) return `Its skill cannot be approved. ${gap}`;
  const target = skill.shadowedBy ? skill.realPath : skill.name;
  const inEditor = toolsOf(skill, library).length > 0 ? ", or use Skilldeck's Audit tab" : "";
  return `To approve the skill's scripts for good, the user can run \`skilldeck tools approve ${quote(oneLine(target))}\` in their own terminal${inEditor}.`;
}

/** Names and paths are the skill's own words, so they are kept short and on one line. */
function titleOf({ skill, script }: Subject): string {
  const [path, name] = [script.path, skill.name].map((text) => JSON.stringify(shorten(oneLine(text), 100)));
  return `script ${path} of the skill ${name}`;
}

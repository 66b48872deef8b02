import type { Config } from "../config/config";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import type { Skill } from "../skills/skill";
import { UserError } from "../system/errors";
import { approvalOf, type Approvals, approvalsFile, type ApprovalState, type Grants, stateOf } from "./approvals";
import { contentOf } from "./content";
import { type Policy, policyOf, type PolicyScope, verdictOn } from "./policy";
import type { Tool } from "./tool";

/** Whether a tool may run, and for whom. */
export interface Standing {
  /** For a person. A model needs the approval too. */
  allowed: boolean;
  reason: string;
  /** A rule denies it. Unlike `allowed`, this does not depend on Restricted Mode or on a broken config. */
  denied: boolean;
  approval: ApprovalState;
  approvedAt?: string;
  grants?: Grants;
}

/** Reads the policy and the approvals once, for any number of tools. */
export class Standings {
  private readonly approvals: Approvals;

  constructor(
    private readonly project: Project,
    private readonly library: Library,
    readonly policy: Policy = currentPolicy(project, library),
  ) {
    this.approvals = approvalsFile(project.host).read();
  }

  /** In the order of `tools`, which are all of one skill. */
  async of(skill: Skill, tools: readonly Tool[]): Promise<Standing[]> {
    const { project, library } = this;
    const approvals = tools.map((tool) => approvalOf(this.approvals, skill, tool));
    const content = approvals.some(Boolean) ? await contentOf(project, library, skill) : undefined;
    const withheld = whyWithheld(library, skill, false);
    return tools.map((tool, index) => {
      const { allowed, reason } = withheld ? { allowed: false, reason: withheld } : verdictOn(this.policy, tool);
      const { approvedAt, grants } = approvals[index] ?? {};
      const denied = !verdictOn({ ...this.policy, blocked: undefined }, tool).allowed;
      return { allowed, reason, denied, approval: stateOf(approvals[index], content), approvedAt, grants };
    });
  }
}

/** The policy as the files stand now. A switch that cannot be read blocks runs as a config does. */
export function currentPolicy(
  project: Project,
  library: Library,
  scope?: PolicyScope,
  { layers, problems }: Config = project.config(),
): Policy {
  const { restricted } = project.options;
  return policyOf({ layers, problems: [...problems, ...library.config.problems] }, { restricted, scope });
}

export function refuseInRestrictedMode({ options }: Project): void {
  if (options.restricted) throw new UserError("restricted", "Trust the workspace in VS Code first.", 2);
}

/** Why the skill's state, and not the tool policy, keeps its tools from running. */
export function whyWithheld(library: Library, skill: Skill, fromModel: boolean): string | undefined {
  if (skill.shadowedBy) return "Another skill of the same name is served in place of its own.";
  if (!skill.enabled) return `Its skill is turned off.`;
  if (skill.refused) return `Its SKILL.md cannot be read. ${skill.problems[0]?.message}`;
  return fromModel && !library.offers(skill.name) ? "The config keeps its skill from models." : undefined;
}

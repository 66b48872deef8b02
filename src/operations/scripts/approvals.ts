import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { approvalQuestion } from "../../core/gateway/consent";
import { type Setup, setUp } from "../../core/gateway/dependencies/setup";
import { checkGrant } from "../../core/gateway/grants";
import { checkSandbox } from "../../core/gateway/sandbox";
import { shellNotice } from "../../core/gateway/shell-notice";
import type { Library } from "../../core/project/library";
import type { Project } from "../../core/project/project";
import type { Skill } from "../../core/skills/skill";
import { type Caller, requireConsent } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import {
  approvalKeys,
  approvalOf,
  approvalsFile,
  approvalsOf,
  removeApprovals,
  saveApproval,
} from "../../core/tools/approvals";
import { bySkill, toolsNamed } from "../../core/tools/choose";
import { contentOf } from "../../core/tools/content";
import { changesIn } from "../../core/tools/snapshots";
import { refuseInRestrictedMode, type Standing, Standings } from "../../core/tools/standing";
import { type Tool, toolsOf } from "../../core/tools/tool";
import { dryRun, field, nameList, noInput, toggle } from "../fields";
import { defineOperation } from "../operation";

export interface ToolStanding extends Standing {
  name: string;
  skill: string;
  /** The skill's real folder. */
  folder: string;
  /** The project whose policy this is. A global tool can be denied in one project and allowed in another. */
  project: string;
}

/** `problem` says why the packages were not installed. The approval stands all the same. */
export type SetupOutcome = Setup & { problem?: string };

const names = field(z.array(z.string()).min(1, "Name a tool or a skill."), "Tools, or skills for all of their tools.", {
  argument: "<tool or skill...>",
});

export const listApprovals = defineOperation({
  name: "listApprovals",
  description: "List every tool with whether it is allowed and approved",
  input: noInput,
  changes: false,
  async run(project, _input, { progress }) {
    const library = await project.library({ progress });
    const standings = new Standings(project, library);
    const rows: ToolStanding[] = [];
    for (const skill of library.skills.filter(({ shadowedBy }) => !shadowedBy)) {
      const tools = toolsOf(skill, library);
      const found = await standings.of(skill, tools);
      const origin = { skill: skill.name, folder: skill.realPath, project: project.folder };
      rows.push(...tools.map(({ name }, index) => ({ name, ...origin, ...found[index]! })));
    }
    return rows;
  },
});

export const approvalChanges = defineOperation({
  name: "approvalChanges",
  description: "Show what has changed in a skill since it was approved",
  input: z.object({ name: field(z.string(), "A tool or a skill.", { argument: "<tool or skill>" }) }),
  changes: false,
  async run(project, { name }) {
    const library = await project.library();
    const { skill, tools } = toolsNamed(library, name);
    const approvals = approvalsOf(project.host, skill, tools);
    if (approvals.length === 0)
      throw new UserError("not-approved", `${name} is not approved, so there is nothing to compare with.`);
    const files = changesIn(project.host, approvals, await contentOf(project, library, skill));
    return { name, skill: skill.name, folder: skill.realPath, files };
  },
});

/** Lets models run these tools, or all tools of these skills. The grants replace any earlier ones. */
export const approveTools = defineOperation({
  name: "approveTools",
  description: "Let models run a tool, or all of a skill's, until the skill changes",
  input: z.object({
    names,
    network: toggle("Let it use the network inside the sandbox."),
    read: nameList("Let it read this file or folder too.", { placeholder: "path", isPath: true, repeats: true }),
    write: nameList("Let it write this file or folder too, which need not exist yet.", {
      placeholder: "path",
      isPath: true,
      repeats: true,
    }),
    dryRun,
  }),
  changes: true,
  async run(project, { names, network, read, write, dryRun }, caller) {
    refuseInRestrictedMode(project);
    const { host } = project;
    const library = await project.library();
    const grantable = (path: string): string => checkGrant(path, host.home);
    const grants = { network, read: read.map(grantable), write: write.map(grantable) };
    const proposals = [];
    for (const { skill, tools } of bySkill(library, names)) {
      const content = await contentOf(project, library, skill);
      if (tools.length === 0 && content.files.length <= 1 && !content.gap)
        throw new UserError("no-tools", `"${skill.name}" has no scripts to approve.`);
      if (content.gap) throw new UserError("cannot-approve", `"${skill.name}" cannot be approved. ${content.gap}`, 2);
      const earlier = approvalsOf(host, skill, tools);
      const kept = earlier.filter((old) => old.digest === content.digest && isDeepStrictEqual(old.grants, grants));
      const changes = changesIn(host, earlier, content);
      const isNew = kept.length < approvalKeys(tools).length;
      proposals.push({ skill, tools, content, grants, earlier, changes, isNew });
    }
    // All are asked before any is saved, so that a no leaves everything as it was.
    const pending = dryRun ? [] : proposals.filter(({ isNew }) => isNew);
    for (const proposal of pending) await requireConsent(caller, await approvalQuestion(project, proposal));
    for (const { skill, tools, content } of pending) await saveApproval(host, skill, tools, content, grants);
    project.changed(approvalsFile(host).path);
    const setups: SetupOutcome[] = [];
    for (const { skill, tools } of proposals)
      setups.push(await setUpIfLacking(project, library, skill, tools, dryRun, caller));
    const { sandbox, reason } = await checkSandbox(host);
    return {
      /** The tools, and each skill that has none and whose files were approved for agents' own shells. */
      approved: proposals.flatMap(({ skill, tools }) => (tools.length > 0 ? tools : [skill]).map(({ name }) => name)),
      /** The files that had changed since an earlier approval. */
      changed: proposals.flatMap(({ skill, changes }) =>
        changes.map(({ path, change }) => ({ skill: skill.name, path, change })),
      ),
      grants,
      sandboxed: sandbox !== undefined,
      sandbox_problem: reason,
      shell_notice: shellNotice(project),
      setups,
      dry_run: dryRun,
    };
  },
});

export const revokeTools = defineOperation({
  name: "revokeTools",
  description: "Take an approval back",
  input: z.object({ names, dryRun }),
  changes: true,
  async run(project, { names, dryRun }) {
    const library = await project.library();
    const store = approvalsFile(project.host);
    const before = store.read();
    const chosen = bySkill(library, names);
    for (const { skill, tools, whole } of dryRun ? [] : chosen) {
      await removeApprovals(project.host, skill, whole ? undefined : tools.map(({ path }) => path));
      project.changed(store.path);
    }
    const revoked = chosen.flatMap<Skill | Tool>(({ skill, tools }) =>
      tools.length === 0 && skill.realPath in before.skills
        ? skill
        : tools.filter((tool) => approvalOf(before, skill, tool)),
    );
    return { revoked: revoked.map(({ name }) => name), dry_run: dryRun };
  },
});

async function setUpIfLacking(
  project: Project,
  library: Library,
  skill: Skill,
  tools: Tool[],
  dryRun: boolean,
  caller: Caller,
): Promise<SetupOutcome> {
  const wanted = { skill, tools: tools.filter(({ isTest }) => !isTest), onlyIfLacking: true };
  try {
    return await setUp(project, library, wanted, { dryRun }, caller);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const problem = /^(?:declined|needs-consent)$/.test(error.code)
      ? "You did not agree to the install."
      : error.message;
    return { skill: skill.name, environments: [], lacks: [], programs: [], problem };
  }
}

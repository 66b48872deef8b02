import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { approvalQuestion } from "../core/gateway/consent";
import { findSandbox, isTooWide } from "../core/gateway/sandbox";
import type { Library } from "../core/library";
import type { Project } from "../core/project";
import type { Skill } from "../core/skills/skill";
import { requireConsent } from "../core/system/caller";
import { UserError } from "../core/system/errors";
import { realPath } from "../core/system/paths";
import { Pace } from "../core/system/progress";
import { type Approval, approvalOf, approvalsFile, removeApprovals, saveApproval } from "../core/tools/approvals";
import { contentOf, type SkillContent } from "../core/tools/content";
import { changesSince, type FileChange } from "../core/tools/snapshots";
import { type Standing, Standings } from "../core/tools/standing";
import { findTool, type Tool, toolsOf } from "../core/tools/tool";
import { defineOperation } from "./operation";

export interface ToolStanding extends Standing {
  name: string;
  skill: string;
}

const names = z.array(z.string()).min(1, "name a tool or a skill");
const dryRun = z.boolean().default(false);

/** Every tool of every skill that is not shadowed: whether policy allows it, and whether it is approved. */
export const listApprovals = defineOperation(z.object({}), async (project, _input, { progress }) => {
  const library = await project.library({ progress });
  const standings = new Standings(project, library);
  const rows: ToolStanding[] = [];
  const pace = new Pace();
  for (const skill of library.skills.filter(({ shadowedBy }) => !shadowedBy)) {
    const tools = toolsOf(skill, library);
    const found = await standings.of(skill, tools);
    rows.push(...tools.map(({ name }, index) => ({ name, skill: skill.name, ...found[index]! })));
    if (pace.due()) await pace.rest();
  }
  return rows;
});

/** What has changed in a skill since a tool of it was approved, with each file's old and new text. */
export const approvalChanges = defineOperation(z.object({ name: z.string() }), async (project, { name }) => {
  const library = await project.library();
  const { skill, tools } = toolsNamed(library, name);
  const approvals = approvalsOf(project, skill, tools);
  if (approvals.length === 0)
    throw new UserError("not-approved", `${name} is not approved, so there is nothing to compare with.`);
  const files = changesIn(project, approvals, await contentOf(project, library, skill));
  return { name, skill: skill.name, folder: skill.realPath, files };
});

/** Lets models run these tools, or all tools of these skills. The grants replace any earlier ones. */
export const approveTools = defineOperation(
  z.object({
    names,
    network: z.boolean().default(false),
    /** Absolute paths. */
    read: z.array(z.string()).default([]),
    write: z.array(z.string()).default([]),
    dryRun,
  }),
  async (project, { names, network, read, write, dryRun }, caller) => {
    if (project.options.restricted) throw new UserError("restricted", "Trust the workspace in VS Code first.", 2);
    const { host } = project;
    const library = await project.library();
    const grantable = (path: string): string => checkGrant(path, host.home);
    const grants = { network, read: read.map(grantable), write: write.map(grantable) };
    const proposals = [];
    for (const { skill, tools } of bySkill(library, names)) {
      if (tools.length === 0) throw new UserError("no-tools", `"${skill.name}" has no scripts to approve.`);
      const content = await contentOf(project, library, skill);
      if (content.gap) throw new UserError("cannot-approve", `"${skill.name}" cannot be approved. ${content.gap}`, 2);
      const earlier = approvalsOf(project, skill, tools);
      const kept = earlier.filter((old) => old.digest === content.digest && isDeepStrictEqual(old.grants, grants));
      const changes = changesIn(project, earlier, content);
      proposals.push({ skill, tools, content, grants, changes, isNew: kept.length < tools.length });
    }
    // All are asked before any is saved, so that a no leaves everything as it was.
    const pending = dryRun ? [] : proposals.filter(({ isNew }) => isNew);
    for (const proposal of pending) await requireConsent(caller, await approvalQuestion(project, proposal));
    for (const { skill, tools, content } of pending) await saveApproval(host, skill, tools, content, grants);
    project.changed(approvalsFile(host).path);
    return {
      approved: proposals.flatMap(({ tools }) => tools.map(({ name }) => name)),
      /** The files that had changed since an earlier approval. */
      changed: proposals.flatMap(({ skill, changes }) =>
        changes.map(({ path, change }) => ({ skill: skill.name, path, change })),
      ),
      grants,
      sandboxed: (await findSandbox(host)) !== undefined,
      dry_run: dryRun,
    };
  },
);

export const revokeTools = defineOperation(z.object({ names, dryRun }), async (project, { names, dryRun }) => {
  const library = await project.library();
  const store = approvalsFile(project.host);
  const before = store.read();
  const chosen = bySkill(library, names);
  for (const { skill, tools, whole } of dryRun ? [] : chosen) {
    await removeApprovals(project.host, skill, whole ? undefined : tools.map(({ path }) => path));
    project.changed(store.path);
  }
  const revoked = chosen.flatMap(({ skill, tools }) => tools.filter((tool) => approvalOf(before, skill, tool)));
  return { revoked: revoked.map(({ name }) => name), dry_run: dryRun };
});

interface Chosen {
  skill: Skill;
  tools: Tool[];
  /** The skill itself was named. */
  whole: boolean;
}

function toolsNamed(library: Library, name: string): Chosen {
  if (/^[\w-]+__/.test(name) && !library.get(name)) {
    const { skill, tool } = findTool(library, name);
    return { skill, tools: [tool], whole: false };
  }
  const skill = library.find(name);
  return { skill, tools: toolsOf(skill, library), whole: true };
}

function bySkill(library: Library, typed: readonly string[]): Chosen[] {
  const merged = new Map<Skill, Chosen>();
  for (const next of [...new Set(typed)].map((name) => toolsNamed(library, name))) {
    const known = merged.get(next.skill);
    if (!known || next.whole) merged.set(next.skill, next);
    else if (!known.whole) known.tools.push(...next.tools);
  }
  return [...merged.values()];
}

function approvalsOf({ host }: Project, skill: Skill, tools: readonly Tool[]): Approval[] {
  const approvals = approvalsFile(host).read();
  return tools.flatMap((tool) => approvalOf(approvals, skill, tool) ?? []);
}

/** Against the oldest approval that no longer holds. */
function changesIn({ host }: Project, approvals: readonly Approval[], content: SkillContent): FileChange[] {
  const [oldest] = approvals
    .filter(({ digest }) => digest !== content.digest)
    .sort((left, right) => Date.parse(left.approvedAt) - Date.parse(right.approvedAt));
  return oldest ? changesSince(host, oldest.digest, content) : [];
}

function checkGrant(path: string, home: string): string {
  const real = realPath(path);
  if (!existsSync(real)) throw new UserError("bad-grant", `${path} does not exist. Create it first.`);
  if (isTooWide(real, home))
    throw new UserError("bad-grant", `${path} is or holds your home folder. Name a narrower one.`);
  return real;
}

import { join } from "node:path";
import * as z from "zod";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";
import type { SkillContent } from "./content";
import { keepOnlySnapshots, saveSnapshot } from "./snapshots";
import type { Tool } from "./tool";
import type { SkillFolder } from "./walk";

const approvalSchema = z.object({
  /** Of the skill's whole folder, as the person approved it. */
  digest: z.string(),
  approvedAt: z.string(),
  /** What the sandbox lets through beyond the project. The folders are real paths. */
  grants: z.object({ network: z.boolean(), read: z.array(z.string()), write: z.array(z.string()) }),
});

const schema = z.object({
  /** A skill's real folder → a script's path in it → its approval. */
  skills: z.record(z.string(), z.record(z.string(), approvalSchema)).default(() => ({})),
});

export type Approval = z.output<typeof approvalSchema>;
export type Approvals = z.output<typeof schema>;
export type Grants = Approval["grants"];
export type ApprovalState = "approved" | "changed" | "none";

export const NO_GRANTS: Grants = { network: false, read: [], write: [] };

export function approvalsFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(stateFolder(host), "approvals.json"), 1, schema);
}

/**
 * What the approval of these tools is stored under. A skill can have no tool, and still have a file that an agent's
 * shell starts. Its folder is then approved in their place.
 */
export function approvalKeys(tools: readonly Pick<Tool, "path">[]): readonly Pick<Tool, "path">[] {
  return tools.length > 0 ? tools : [{ path: "." }];
}

export function approvalOf(approvals: Approvals, skill: SkillFolder, tool: Pick<Tool, "path">): Approval | undefined {
  return approvals.skills[skill.realPath]?.[tool.path];
}

export function approvalsOf(host: Host, skill: SkillFolder, tools: readonly Tool[]): Approval[] {
  const approvals = approvalsFile(host).read();
  return approvalKeys(tools).flatMap((tool) => approvalOf(approvals, skill, tool) ?? []);
}

export function stateOf(approval: Approval | undefined, content: SkillContent | undefined): ApprovalState {
  if (!approval) return "none";
  return approval.digest === content?.digest ? "approved" : "changed";
}

/** Binds `content`, which is what the person was shown, whatever the folder holds by now. */
export function saveApproval(
  host: Host,
  skill: SkillFolder,
  tools: readonly Tool[],
  content: SkillContent,
  grants: Grants,
): Promise<void> {
  const approval = { digest: content.digest, approvedAt: host.now().toISOString(), grants };
  return approvalsFile(host).update(async (approvals) => {
    await saveSnapshot(host, content);
    for (const { path } of approvalKeys(tools)) (approvals.skills[skill.realPath] ??= {})[path] = approval;
    keepOnlySnapshots(host, digestsIn(approvals));
  });
}

/** Without `paths`, removes every approval of the skill, also those of scripts that are gone. */
export function removeApprovals(host: Host, skill: SkillFolder, paths?: readonly string[]): Promise<void> {
  return approvalsFile(host).update((approvals) => {
    const approved = approvals.skills[skill.realPath] ?? {};
    for (const path of paths ?? Object.keys(approved)) Reflect.deleteProperty(approved, path);
    if (Object.keys(approved).length === 0) Reflect.deleteProperty(approvals.skills, skill.realPath);
    keepOnlySnapshots(host, digestsIn(approvals));
  });
}

function digestsIn({ skills }: Approvals): Set<string> {
  return new Set(Object.values(skills).flatMap((tools) => Object.values(tools).map(({ digest }) => digest)));
}

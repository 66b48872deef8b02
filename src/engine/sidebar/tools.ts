import { checkGrant } from "../../core/gateway/grants";
import { messageOf, UserError } from "../../core/system/errors";
import { resolveTyped } from "../../core/system/paths";
import { type Grants, NO_GRANTS } from "../../core/tools/approvals";
import { approvalChanges, approveTools, revokeTools } from "../../operations/scripts/approvals";
import { denyTool } from "../../operations/scripts/policy";
import { setUpTools } from "../../operations/scripts/setup";
import { describeTool } from "../../operations/scripts/tools";
import { idOf } from "./ids";
import { runHandlers } from "./runs";
import type { Handlers, Sidebar } from "./sidebar";
import { toolOf } from "./subjects";

export const toolHandlers = {
  ...runHandlers,

  approveTool: (sidebar, { tool }) => approve(sidebar, tool, {}),

  grantWanted: (sidebar, { tool }) => approve(sidebar, tool, toolOf(tool).wanted ?? {}),

  async chooseGrant(sidebar, { tool }) {
    const { project, name } = toolOf(tool);
    const title = `Grant ${name} More`;
    const kind = await sidebar.editor.pickOne<keyof Grants>(title, "What may it do when a model runs it?", [
      { label: "Use the network", value: "network" },
      { label: "Read a file or folder outside the project…", value: "read" },
      { label: "Write a file or folder outside the project…", value: "write" },
    ]);
    if (kind === "network") return approve(sidebar, tool, { network: true });
    const { home } = project.host;
    const pathOf = (typed: string): string => resolveTyped(typed.trim(), project.folder, home);
    const typed = await sidebar.editor.askText({
      title,
      prompt: `The file or folder that it may ${kind}, such as ~/Documents/reports. It need not exist yet.`,
      async validateInput(text) {
        try {
          return text.trim() ? void checkGrant(pathOf(text), home) : "Type a path.";
        } catch (error) {
          return messageOf(error);
        }
      },
    });
    await approve(sidebar, tool, { [kind]: [pathOf(typed)] });
  },

  async setUpTool({ editor }, { tool }) {
    const { project, name, skill } = toolOf(tool);
    const { environments, lacks } = await editor.withProgress(`Setting up ${skill}`, async (caller) => {
      const { isTest } = await describeTool.run(project, { name }, caller);
      const subject = isTest ? name : skill;
      const plan = await setUpTools.run(project, { name: subject, dryRun: true }, caller);
      if (plan.environments.length > 0 || plan.lacks.length === 0)
        return setUpTools.run(project, { name: subject }, caller);
      // A package's name is never guessed from a module's, because anyone can publish a package under it.
      const typed = await editor.askText({
        title: `Set Up ${skill}`,
        prompt: `The skill does not say which package provides ${plan.lacks.join(", ")}. Name the packages, with spaces between them.`,
      });
      return setUpTools.run(project, { name, packages: typed.split(/[\s,]+/).filter(Boolean) }, caller);
    });
    if (lacks.length > 0) editor.notify("warning", `"${skill}" still lacks ${lacks.join(", ")}.`);
    else editor.notify("info", environments.length > 0 ? `"${skill}" is set up.` : `"${skill}" lacks no package.`);
    await editor.postToPage({ kind: "stale" });
  },

  revokeTool({ caller }, { tool }) {
    const { project, name } = toolOf(tool);
    return revokeTools.run(project, { names: [name] }, caller);
  },

  async denyTool({ editor, caller }, { tool, denied }) {
    const { project, name } = toolOf(tool);
    const { allowed, reason } = await denyTool.run(project, { name, denied }, caller);
    if (!denied && !allowed) editor.notify("warning", `${name} still cannot run. ${reason}`);
  },

  async reviewChange({ editor, caller }, { tool, change }) {
    const { project, name } = toolOf(tool);
    const { files } = await approvalChanges.run(project, { name }, caller);
    const file = files.find(({ path }) => idOf(path) === change);
    if (!file) throw new UserError("gone", "That file is as it was approved again.");
    if (file.before === null || file.after === null) {
      throw new UserError("not-text", `${file.path} is binary, very large or private, so there is no text to compare.`);
    }
    await editor.showDiff(`${file.path} (approved ↔ now)`, file.path, file.before, file.after);
  },
} satisfies Partial<Handlers>;

/** Approves a tool with the grants that it holds and those `added`. Code that has changed holds none. */
async function approve({ editor, caller }: Sidebar, tool: string, added: Partial<Grants>): Promise<void> {
  const { project, name } = toolOf(tool);
  const standing = await describeTool.run(project, { name }, caller);
  const held = (standing.approval === "approved" && standing.grants) || NO_GRANTS;
  const input = {
    names: [name],
    network: held.network || added.network,
    read: [...new Set([...held.read, ...(added.read ?? [])])],
    write: [...new Set([...held.write, ...(added.write ?? [])])],
  };
  // Approving may go on to install packages, which takes long enough to need progress and a way to cancel.
  const { setups } = await (standing.lacks.length > 0
    ? editor.withProgress(`Approving ${name}`, (patient) => approveTools.run(project, input, patient))
    : approveTools.run(project, input, caller));
  for (const { problem } of setups)
    if (problem) editor.notify("warning", `${name} is approved, but its packages were not installed. ${problem}`);
}

import { checkGrant } from "../../core/gateway/grants";
import { messageOf, UserError } from "../../core/system/errors";
import { resolveTyped } from "../../core/system/paths";
import { type Grants, NO_GRANTS } from "../../core/tools/approvals";
import { approvalChanges, approveTools, revokeTools } from "../../operations/scripts/approvals";
import { denyTool } from "../../operations/scripts/policy";
import { describeTool } from "../../operations/scripts/tools";
import { setUp } from "../set-up";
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

  async setUpTool({ editor, caller }, { tool }) {
    const { project, name, skill } = toolOf(tool);
    // Setting up a skill leaves out what only its tests need.
    const { isTest } = await describeTool.run(project, { name }, caller);
    await setUp(editor, project, isTest ? name : skill, name);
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

import * as vscode from "vscode";
import type { Project } from "../../core/project";
import { UserError } from "../../core/system/errors";
import { formatNumber } from "../../core/system/text";
import { approvalChanges, approveTools, revokeTools } from "../../operations/approvals";
import { dryRunTool, runToolAsPerson } from "../../operations/run-tools";
import { denyTool } from "../../operations/tool-policy";
import { describeTool } from "../../operations/tools";
import { showDiff } from "../documents";
import { notify } from "../messages";
import { askText } from "../prompts";
import { idOf } from "./ids";
import type { Handlers, Sidebar } from "./sidebar";

let channel: vscode.OutputChannel | undefined;

export const toolHandlers = {
  /** Approving anew proposes the grants that the tool had, and the question lists them. */
  async approveTool(sidebar, { tool, network }) {
    const { project, name } = toolOf(sidebar, tool);
    const { caller } = sidebar.session;
    const { grants } = await describeTool(project, { name }, caller);
    await approveTools(project, { names: [name], ...grants, network: network || grants?.network }, caller);
  },

  revokeTool(sidebar, { tool }) {
    const { project, name } = toolOf(sidebar, tool);
    return revokeTools(project, { names: [name] }, sidebar.session.caller);
  },

  async denyTool(sidebar, { tool, denied }) {
    const { project, name } = toolOf(sidebar, tool);
    const { allowed, reason } = await denyTool(project, { name, denied }, sidebar.session.caller);
    if (!denied && !allowed) notify("warning", `${name} still cannot run. ${reason}`);
  },

  async reviewChange(sidebar, { tool, change }) {
    const { project, name } = toolOf(sidebar, tool);
    const { files } = await approvalChanges(project, { name }, sidebar.session.caller);
    const file = files.find(({ path }) => idOf(path) === change);
    if (!file) throw new UserError("gone", "That file is as it was approved again.");
    if (file.before === null || file.after === null) {
      throw new UserError("not-text", `${file.path} is binary, very large or private, so there is no text to compare.`);
    }
    await showDiff(`${file.path} (approved ↔ now)`, file.path, file.before, file.after);
  },

  async runTool(sidebar, { tool, dryRun }) {
    const { project, name } = toolOf(sidebar, tool);
    const { session } = sidebar;
    const { argsSchema, run } = await describeTool(project, { name }, session.caller);
    const fields = Object.keys(argsSchema?.properties ?? {});
    const typed = await askText({
      title: `${dryRun ? "Dry run of" : "Run"} ${name}`,
      prompt: `${argsSchema ? "Its arguments, as a JSON object." : "Its arguments, if any."} ${dryRun ? "Nothing will run." : "It runs with all of your rights."}`,
      value: argsSchema && JSON.stringify(Object.fromEntries(fields.map((field) => [field, ""]))),
    });
    const input = argsSchema ? { name, jsonArgs: typed || "{}" } : { name, args: typed };
    const preview = await dryRunTool(project, input, session.caller);
    const output = outputOf(sidebar);
    output.replace(`> ${[preview.command, ...preview.argv].map(quoted).join(" ")}\n`);
    output.show(true);
    if (dryRun) {
      const limit = `${formatNumber(run.timeoutMs / 1000)} s`;
      return output.appendLine(
        `Folder: ${preview.cwd}\nTime limit: ${limit}\nEnvironment: ${preview.env.join(", ")}\n\nNothing ran.`,
      );
    }
    const { status, outcome, duration_ms, notes } = await session.withProgress(`Running ${name}`, (caller) =>
      runToolAsPerson(project, { ...input, onOutput: (_stream, text) => output.append(text) }, caller),
    );
    output.appendLine(
      ["", ...notes, `[${outcome}: exit code ${status} after ${formatNumber(duration_ms)} ms]`].join("\n"),
    );
  },
} satisfies Partial<Handlers>;

function toolOf({ subjects }: Sidebar, id: string): { project: Project; name: string } {
  const { project, tool } = subjects.require(id);
  if (tool === undefined) throw new UserError("not-a-tool", "Those are a skill's instructions, which do not run.");
  return { project, name: tool };
}

/** Made at the first run, so that the Output view lists it only for those who run scripts. */
function outputOf({ session }: Sidebar): vscode.OutputChannel {
  if (!channel) session.context.subscriptions.push((channel = vscode.window.createOutputChannel("Skilldeck Scripts")));
  return channel;
}

function quoted(word: string): string {
  return /^[^\s"']+$/.test(word) ? word : JSON.stringify(word);
}

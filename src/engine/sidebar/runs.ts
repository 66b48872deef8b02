/** Running a tool from its row in the Audit tab. */
import { stripVTControlCharacters } from "node:util";
import { argumentsFor, joinArguments, type ToolArguments } from "../../core/gateway/arguments";
import type { RunResult } from "../../core/gateway/run";
import type { Project } from "../../core/project/project";
import { messageOf, UserError } from "../../core/system/errors";
import { formatNumber } from "../../core/system/text";
import { findTool } from "../../core/tools/tool";
import { dryRunTool, runToolAsPerson } from "../../operations/scripts/run";
import type { Handlers, Sidebar } from "./sidebar";
import { folderLabel, running, toolOf } from "./subjects";

/** What was last typed for each row. It may hold a secret, so it is never written to disk. */
const lastArguments = new Map<string, string>();

export const runHandlers = {
  async runTool(sidebar, { tool: id, dryRun }) {
    const { editor, workspace } = sidebar;
    const { name } = toolOf(id);
    const project = await projectToRunIn(sidebar, id);
    const label = folderLabel(workspace, project);
    const title = label ? `${name} in ${label}` : name;
    const input = { name, ...(await askArguments(sidebar, project, id, title, dryRun)) };
    const { command, argv, cwd, timeoutMs, env } = await dryRunTool.run(project, input, sidebar.caller);
    if (running.has(id)) throw new UserError("running", `${name} is running already. Stop it first.`);

    const write = (text: string): Promise<void> => editor.writeOutput(title, stripVTControlCharacters(text));
    void editor.writeOutput(title, `> ${joinArguments([command, ...argv])}\n`, true);
    if (dryRun) {
      const limit = `${formatNumber(timeoutMs / 1000)} s`;
      return write(`Folder: ${cwd}\nTime limit: ${limit}\nEnvironment: ${env.join(", ")}\n[Nothing ran.]\n\n`);
    }

    const stop = new AbortController();
    running.set(id, stop);
    void editor.postToPage({ kind: "stale" });
    try {
      const result = await editor.withProgress(`Running ${title}`, (caller) => {
        // The notification's Cancel button, and the end of the session, stop it as the row's Stop button does.
        if (caller.signal?.aborted) stop.abort();
        caller.signal?.addEventListener("abort", () => stop.abort());
        const onOutput = (_stream: string, text: string): unknown => write(text);
        return runToolAsPerson.run(project, { ...input, onOutput }, { ...caller, signal: stop.signal });
      });
      await write(`\n[${[endingOf(result), ...result.notes].join(" ")}]\n\n`);
    } finally {
      running.delete(id);
      void editor.postToPage({ kind: "stale" });
    }
  },

  stopTool: (_sidebar, { tool }) => running.get(tool)?.abort(),
} satisfies Partial<Handlers>;

/** A global tool can run in any of the open folders, and sees only that folder's files and policy. */
async function projectToRunIn({ editor, workspace }: Sidebar, id: string): Promise<Project> {
  const { name, project, projects } = toolOf(id);
  if (projects.length === 1) return project;
  const choices = projects.map((each, index) => ({ label: folderLabel(workspace, each)!, value: index }));
  return projects[await editor.pickOne(`Run ${name}`, "In which folder should it run?", choices)]!;
}

async function askArguments(
  { editor }: Sidebar,
  project: Project,
  id: string,
  title: string,
  dryRun: boolean,
): Promise<ToolArguments> {
  const { tool } = findTool(await project.library(), toolOf(id).name);
  const { argsSchema } = tool;
  const blank = Object.fromEntries(Object.keys(argsSchema?.properties ?? {}).map((field) => [field, ""]));
  const asArguments = (text: string): ToolArguments => (argsSchema ? { jsonArgs: text || "{}" } : { args: text });
  const typed = await editor.askText({
    title: `${dryRun ? "Dry run of" : "Run"} ${title}`,
    prompt: `${argsSchema ? "Its arguments, as a JSON object." : "Its arguments, if any."} ${dryRun ? "Nothing will run." : "It runs with all of your rights."}`,
    value: lastArguments.get(id) ?? (argsSchema && JSON.stringify(blank)),
    validateInput: (text) =>
      argumentsFor(tool, asArguments(text.trim()), project.host).then(() => undefined, messageOf),
  });
  lastArguments.set(id, typed);
  return asArguments(typed);
}

function endingOf({ outcome, status, duration_ms }: RunResult): string {
  const ending = outcome === "ok" || outcome === "failed" ? `Ended with exit code ${status}` : "Stopped";
  return `${ending} after ${formatNumber(duration_ms)} ms.`;
}

import * as z from "zod";
import { labelOf, splitPrefix } from "../core/project/folder-names";
import type { Project } from "../core/project/project";
import type { Workspace } from "../core/project/workspace";
import { messageOf, UserError } from "../core/system/errors";
import { redact } from "../core/system/redact";
import { pagedResult } from "./script-output";
import { defineTool, stepsAsSentences } from "./tool";

const MAX_LISTED_TOOLS = 200;

const narrowing = {
  allow: z.array(z.string()).optional().describe("Keep to tools that match one of these patterns."),
  deny: z.array(z.string()).optional().describe("Leave out tools that match one of these patterns."),
};

export const runToolTool = defineTool({
  name: "skill_tools_run",
  title: "Run a Skill's Script",
  description:
    "Run one of a skill's scripts and get its exit status and output. Use this instead of a shell: it runs only what " +
    "the user has approved. use_skill names a skill's tools. The script starts in the project folder, so give paths " +
    "relative to that. If it is refused, tell the user why, and do not run the script another way.",
  input: z.object({
    name: z.string().describe("The tool's name, as <skill>__<script>."),
    args: z
      .union([z.string(), z.array(z.string())])
      .optional()
      .describe(
        "The script's arguments, as one line or a list. In a line, quotes group words and an unquoted ~/ is the home folder; there is no shell.",
      ),
    json_args: z
      .union([z.looseObject({}), z.string()])
      .optional()
      .describe("Named arguments, for a tool that has an argsSchema."),
    stdin: z.string().optional().describe("Text for the script's standard input."),
    project: z.string().optional().describe("The name of the open folder to run it in, if several have this tool."),
    timeout_ms: z.number().optional().describe("Stop it sooner than the user's limit."),
    ...narrowing,
    env: z.array(z.string()).optional().describe("Pass only these of the variables that the user allows."),
  }),
  readOnly: false,
  async run(workspace, { name: typed, args, json_args, stdin, project: folder, timeout_ms, allow, deny, env }, caller) {
    const { runTool } = await import("../core/gateway/run");
    const { project: prefixed, name } = splitPrefix(workspace.projects, typed);
    const project = prefixed ?? (await projectWithTool(workspace, name, folder));
    const narrow = { allow, deny, env: env?.length ? env : undefined, timeoutMs: timeout_ms || undefined };
    const request = { name, args, jsonArgs: json_args || undefined, stdin, narrow };
    try {
      const {
        next_steps,
        folder: _folder,
        ...result
      } = await runTool(project, { ...request, pickedBy: "model" }, caller);
      const notes = [...result.notes, ...(await stepsAsSentences(next_steps, caller))]
        .filter((note) => note !== result.error)
        .map((note) => note.replaceAll(project.host.home, "~"));
      const shown = { ...result, notes, project: labelOf(workspace.projects, project) };
      return { text: pagedResult(workspace, shown), isError: !result.ok };
    } catch (error) {
      const code = error instanceof UserError ? error.code : "failed";
      const refusal = { ok: false, name, code, error: redact(messageOf(error), project.privateValues()) };
      return { text: JSON.stringify(refusal), isError: true };
    }
  },
});

export const listToolsTool = defineTool({
  name: "skill_tools_list",
  title: "List Skills' Scripts",
  description:
    "List the scripts that skill_tools_run can run, each with its description, argsSchema, risk, and whether the " +
    `user has approved it. Past ${MAX_LISTED_TOOLS} tools it gives only names, so narrow it with \`skill\`.`,
  input: z.object({ skill: z.string().optional().describe("A skill's name, or a pattern with *."), ...narrowing }),
  readOnly: true,
  async run(workspace, input, caller) {
    const { projects } = workspace;
    const { listTools } = await import("../operations/scripts/tools");
    const { project: only, name: skill } = splitPrefix(projects, input.skill ?? "");
    const lists = await Promise.all(
      (only ? [only] : projects).map(async (project) =>
        (await listTools.run(project, { ...input, skill: skill || undefined, forModel: true }, caller)).map((tool) => ({
          ...tool,
          project: labelOf(projects, project),
        })),
      ),
    );
    // A global tool is listed once, under the first project that allows it.
    const all = lists.flat();
    const firsts = new Map(all.toReversed().map((tool) => [`${tool.folder}\n${tool.name}`, tool]));
    const tools = all
      .filter((tool) => firsts.get(`${tool.folder}\n${tool.name}`) === tool)
      .map(({ folder: _folder, module: _module, ...tool }) => tool);
    if (tools.length > MAX_LISTED_TOOLS) return JSON.stringify(tools.map(({ name, project }) => ({ name, project })));
    const privateValues = projects[0]!.privateValues();
    return JSON.stringify(tools, (_key, value: unknown) =>
      typeof value === "string" ? redact(value, privateValues) : value,
    );
  },
});

/** The folder that the model names, or else the first that has the tool's skill. */
async function projectWithTool(workspace: Workspace, name: string, label: string | undefined): Promise<Project> {
  const { projects } = workspace;
  if (label && projects.length > 1) {
    const named = projects.find((project) => [labelOf(projects, project), project.folder].includes(label));
    if (named) return named;
    const labels = projects.map((project) => `"${labelOf(projects, project)}"`).join(", ");
    throw new UserError("unknown-project", `No open folder has that name. They are: ${labels}.`);
  }
  const { skillNamedBy } = await import("../core/tools/tool");
  const libraries = await Promise.all(workspace.projects.map((project) => project.library()));
  return workspace.projectWith(libraries.map((library) => skillNamedBy(library, name)).find(Boolean)?.name ?? "");
}

import * as z from "zod";
import type { Project } from "../core/project";
import { messageOf, UserError } from "../core/system/errors";
import { redact } from "../core/system/redact";
import type { Workspace } from "../core/workspace";
import { defineTool } from "./model-tool";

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
      .describe("The script's arguments, as one line or a list. Quotes group words; there is no shell."),
    json_args: z
      .union([z.looseObject({}), z.string()])
      .optional()
      .describe("Named arguments, for a tool that has an argsSchema."),
    timeout_ms: z.number().optional().describe("Stop it sooner than the user's limit."),
    ...narrowing,
    env: z.array(z.string()).optional().describe("Pass only these of the variables that the user allows."),
  }),
  readOnly: false,
  async run(workspace, { name, args, json_args, timeout_ms, allow, deny, env }, caller) {
    const { runTool } = await import("../core/gateway/run");
    const project = await projectWithTool(workspace, name);
    const narrow = { allow, deny, env: env?.length ? env : undefined, timeoutMs: timeout_ms || undefined };
    const request = { name, args, jsonArgs: json_args || undefined, narrow };
    try {
      const result = await runTool(project, { ...request, pickedBy: "model" }, caller);
      return { text: JSON.stringify(result), isError: !result.ok };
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
  async run({ projects }, input, caller) {
    const { listTools } = await import("./tools");
    const lists = await Promise.all(
      projects.map((project) => listTools(project, { ...input, forModel: true }, caller)),
    );
    const tools = [...new Map(lists.flat().map((tool) => [tool.name, tool])).values()];
    if (tools.length > MAX_LISTED_TOOLS) return JSON.stringify(tools.map(({ name }) => ({ name })));
    const privateValues = projects[0]!.privateValues();
    return JSON.stringify(tools, (_key, value: unknown) =>
      typeof value === "string" ? redact(value, privateValues) : value,
    );
  },
});

async function projectWithTool(workspace: Workspace, name: string): Promise<Project> {
  const { skillNamedBy } = await import("../core/tools/tool");
  const libraries = await Promise.all(workspace.projects.map((project) => project.library()));
  return workspace.projectWith(libraries.map((library) => skillNamedBy(library, name)).find(Boolean)?.name ?? "");
}

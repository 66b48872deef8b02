import * as z from "zod";
import type { Project } from "../core/project";
import type { Caller } from "../core/system/caller";
import { messageOf } from "../core/system/errors";
import { redact } from "../core/system/redact";
import type { Workspace } from "../core/workspace";
import { parseInput } from "./operation";

export interface ToolAnswer {
  text: string;
  isError?: boolean;
}

interface ToolDefinition<Input extends z.ZodObject> {
  name: string;
  /** For people. */
  title: string;
  /** For the model: what it gets, and when to call. */
  description: string;
  input: Input;
  readOnly: boolean;
  run(workspace: Workspace, input: z.output<Input>, caller: Caller): Promise<string | ToolAnswer>;
}

/** A tool for a model. MCP, VS Code's chat, the manifest and the reference page are all made from this. */
export interface ModelTool extends Omit<ToolDefinition<z.ZodObject>, "run"> {
  /** Checks the input. Never throws: a failure is an answer with `isError`. */
  call(workspace: Workspace, input: unknown, caller: Caller): Promise<ToolAnswer>;
}

export function defineTool<Input extends z.ZodObject>({ run, ...tool }: ToolDefinition<Input>): ModelTool {
  return {
    ...tool,
    async call(workspace, input, caller) {
      try {
        const answer = await run(workspace, parseInput(tool.input, input ?? {}), caller);
        return typeof answer === "string" ? { text: answer } : answer;
      } catch (error) {
        return { text: redact(messageOf(error), workspace.first.privateValues()), isError: true };
      }
    },
  };
}

export function inputSchemaOf(tool: ModelTool): Record<string, unknown> {
  const { $schema, ...schema } = z.toJSONSchema(tool.input, { io: "input", target: "draft-7" });
  return schema;
}

/** Data as JSON for a model: paths start at `.` or `~`, and whatever else is private is masked. */
export function publicJson(project: Project, data: unknown): string {
  const privateValues = project.privateValues();
  const shortened = (text: string): string => text.replaceAll(project.folder, ".").replaceAll(project.host.home, "~");
  return JSON.stringify(data, (_key, value: unknown) =>
    typeof value === "string" ? redact(shortened(value), privateValues) : value,
  );
}

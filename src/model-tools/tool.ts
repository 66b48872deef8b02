import * as z from "zod";
import type { Project } from "../core/project/project";
import type { Workspace } from "../core/project/workspace";
import type { Caller } from "../core/system/caller";
import { messageOf, UserError } from "../core/system/errors";
import type { NextStep } from "../core/system/next-step";
import { redact } from "../core/system/redact";
import { parseInput } from "../operations/input-errors";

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
        const steps = await stepsAsSentences(error instanceof UserError ? error.nextSteps : [], caller);
        return { text: redact([messageOf(error), ...steps].join(" "), workspace.first.privateValues()), isError: true };
      }
    },
  };
}

/** A model cannot take a next step itself, so it is told what the user can do. */
export async function stepsAsSentences(steps: readonly NextStep[], { howToTake }: Caller): Promise<string[]> {
  const ways = await Promise.all(steps.map((step) => howToTake?.(step)));
  return ways.flatMap((way) => (way ? [`The user can ${way}.`] : []));
}

export function inputSchemaOf(tool: ModelTool): Record<string, unknown> {
  // Gemini's API is reported to reject `exclusiveMinimum`. The input is still checked against the exact bound.
  const override = ({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void => {
    if (typeof jsonSchema.exclusiveMinimum !== "number") return;
    jsonSchema.minimum = jsonSchema.exclusiveMinimum + (jsonSchema.type === "integer" ? 1 : 0);
    delete jsonSchema.exclusiveMinimum;
  };
  const { $schema, ...schema } = z.toJSONSchema(tool.input, { io: "input", target: "draft-7", override });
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

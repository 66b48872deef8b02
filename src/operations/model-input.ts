import * as z from "zod";
import type { ChatModel } from "../core/model/chat-model";
import type { LoopCall, LoopTool } from "../core/model/tool-loop";
import type { Project } from "../core/project";
import type { Caller } from "../core/system/caller";
import { UserError } from "../core/system/errors";
import { Workspace } from "../core/workspace";
import { callback } from "./callback";
import { requestText } from "./route";
import { readSkillFileTool, useSkillTool } from "./skill-model-tools";

export const chatModel = z.custom<ChatModel>((value) => typeof (value as ChatModel | undefined)?.reply === "function");

/** What `llm` and `agents run` both take. */
export const conversationInput = z.object({
  request: requestText,
  top: z.number().optional(),
  maxChars: z.number().optional(),
  maxOutputTokens: limit(1, 1200, 10_000),
  maxResponseChars: limit(1, 200_000, 2_000_000),
  /** Gets the model's words as they come. With it, the model streams. */
  onText: callback<(text: string) => void>(),
  /** Gets each tool call when it is done. */
  onCall: callback<(call: LoopCall) => void>(),
});

/** A whole number. As in parasite-skill, one that is too high counts as the highest. */
export function limit(
  lowest: number,
  usual: number,
  highest: number,
): z.ZodPipe<z.ZodDefault<z.ZodInt>, z.ZodTransform<number, number>> {
  return z
    .int()
    .min(lowest)
    .default(usual)
    .transform((value) => Math.min(value, highest));
}

/** `use_skill` and `read_skill_file`, just as chat and MCP have them. */
export function readingTools({ host, folder, options }: Project, caller: Caller): LoopTool[] {
  const workspace = new Workspace(host, [folder], { ...options, watch: false });
  return [useSkillTool, readSkillFileTool].map((tool) => {
    const { $schema: _dialect, ...parameters } = z.toJSONSchema(tool.input);
    return {
      name: tool.name,
      description: tool.description,
      parameters,
      async call(input) {
        const { text, isError } = await tool.call(workspace, input, caller);
        if (isError) throw new UserError("refused", text);
        return { text };
      },
    };
  });
}

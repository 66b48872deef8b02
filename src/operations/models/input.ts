import * as z from "zod";
import type { LoopCall, LoopTool } from "../../core/model/tool-loop";
import type { Project } from "../../core/project/project";
import type { Caller } from "../../core/system/caller";
import { messageOf, UserError } from "../../core/system/errors";
import { redact } from "../../core/system/redact";
import { formatNumber } from "../../core/system/text";
import { callback, request } from "../fields";
import type { Operation } from "../operation";
import { composeRequest } from "../requests/compose";
import { loadSkill, readSkillFile } from "../requests/load";

const MAX_OUTPUT_TOKENS = 128_000;

/** What `llm` and `agents run` both take. */
export const conversationInput = z.object({
  request,
  top: composeRequest.input.shape.top,
  maxChars: composeRequest.input.shape.maxChars,
  maxOutputTokens: z
    .int()
    .min(1)
    .transform((value) => Math.min(value, MAX_OUTPUT_TOKENS))
    .optional()
    .describe("The longest reply in tokens, reasoning included. The default is the server's own limit."),
  maxResponseChars: limit(1, 200_000, 2_000_000, "The longest answer, in characters"),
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
  description: string,
): z.ZodPipe<z.ZodDefault<z.ZodInt>, z.ZodTransform<number, number>> {
  return z
    .int()
    .min(lowest)
    .default(usual)
    .transform((value) => Math.min(value, highest))
    .describe(`${description}, up to ${formatNumber(highest)}.`);
}

/** `use_skill` and `read_skill_file`, which answer as they do in chat and over MCP. */
export function readingTools(project: Project, caller: Caller): LoopTool[] {
  const operations: Record<string, Operation<z.ZodObject, { text: string }>> = {
    use_skill: loadSkill,
    read_skill_file: readSkillFile,
  };
  return Object.entries(operations).map(([name, operation]) => {
    const { $schema: _dialect, ...parameters } = z.toJSONSchema(operation.input);
    return {
      name,
      description: `${operation.description}.`,
      parameters,
      call: (input) =>
        operation.run(project, input, caller).catch((error: unknown) => {
          throw new UserError("refused", redact(messageOf(error), project.privateValues()));
        }),
    };
  });
}

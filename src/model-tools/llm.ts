import * as z from "zod";
import { resolveEndpoint } from "../core/model/endpoint";
import { UserError } from "../core/system/errors";
import { defineTool } from "./tool";

export const llmTool = defineTool({
  name: "llm",
  title: "Ask a Local Model",
  description:
    "Give a request, with the skills that it needs, to a model on the user's own machine, and get its answer and " +
    "the tools that it called. It runs only scripts that the user has approved.",
  input: z.object({
    request: z.string().describe("The task."),
    endpoint: z.string().optional().describe("An OpenAI-compatible server on this machine. The default is the user's."),
    model: z.string().optional().describe("The model's name. The default is the user's."),
    max_output_tokens: z.int().optional().describe("The longest reply, in tokens."),
    max_response_chars: z.int().optional().describe("The longest answer, in characters."),
    max_tool_calls: z.int().optional().describe("The most rounds of tool calls."),
    tool_dry_run: z.boolean().optional().describe("Only preview the scripts that it picks."),
    no_tools: z.boolean().optional().describe("Offer it no tools."),
  }),
  readOnly: false,
  async run(workspace, input, caller) {
    const { env } = workspace.host;
    // The user's key is for the user's own endpoint, so one that a model names goes without it.
    const endpoint = resolveEndpoint(
      { endpoint: input.endpoint, model: input.model, apiKey: input.endpoint ? "" : undefined },
      env,
    );
    if (!endpoint) throw new UserError("no-endpoint", "The user has set no model (SKILLDECK_LLM_URL).");
    const [{ askModel }, { openAiModel }] = await Promise.all([
      import("../operations/models/llm"),
      import("../core/model/openai"),
    ]);
    const options = {
      request: input.request,
      model: openAiModel(endpoint),
      maxOutputTokens: input.max_output_tokens,
      maxResponseChars: input.max_response_chars,
      maxToolCalls: input.max_tool_calls,
      toolDryRun: input.tool_dry_run,
      noTools: input.no_tools,
    };
    return JSON.stringify(await askModel.run(await workspace.projectFor(input.request), options, caller));
  },
});

import { converse } from "../../core/agents/conversation";
import { asFunctions, candidatesOf, functionName } from "../../core/agents/script-tools";
import { compose } from "../../core/compose/compose";
import { previewRun, type RunRequest, runTool } from "../../core/gateway/run";
import { currentPolicy } from "../../core/tools/standing";
import { chatModel, toggle } from "../fields";
import { defineOperation } from "../operation";
import { conversationInput, limit, readingTools } from "./input";

export const askModel = defineOperation({
  name: "askModel",
  description: "Have a model answer a request with your skills and their approved tools",
  input: conversationInput.extend({
    model: chatModel,
    maxToolCalls: limit(0, 8, 32, "The most rounds of tool calls, each of up to 16 calls"),
    noTools: toggle("Offer no tools, and run none."),
    toolDryRun: toggle("Tell the model what each script would run with, and run none."),
  }),
  changes: true,
  async run(project, { model, top, maxChars, maxToolCalls, noTools, toolDryRun, ...conversation }, caller) {
    const library = await project.library({ progress: caller.progress });
    const composition = await compose(project, library, conversation.request, { top, maxChars });
    const selectedSkills = composition.payload.selectedSkills.map(({ name }) => name);
    const policy = currentPolicy(project, library);
    const candidates = await candidatesOf(project, library, selectedSkills, policy);
    const scripts = asFunctions(project, candidates, ({ name }, given) => {
      const request: RunRequest = { ...given, name, pickedBy: "model", via: "llm" };
      return toolDryRun ? previewRun(project, request) : runTool(project, request, caller);
    });
    const tools = [...readingTools(project, caller), ...scripts];
    const maxRounds = noTools ? 0 : maxToolCalls;
    const asked = { ...conversation, composition, tools, maxRounds };
    const { response, calls, notes, complete } = await converse(project, model, asked, caller);
    return {
      model: model.name,
      selectedSkills,
      tool_calls: calls.map(({ name, status, ok, durationMs, refused, result }) => {
        const script = candidates.find(({ tool }) => functionName(tool.name) === name)?.tool;
        const dry_run = toolDryRun && script !== undefined;
        return {
          name: script?.name ?? name,
          status,
          ok,
          duration_ms: durationMs,
          dry_run,
          error: refused ? result : undefined,
        };
      }),
      response,
      complete,
      notes: policy.blocked && candidates.length > 0 ? [policy.blocked.reason, ...notes] : notes,
    };
  },
});

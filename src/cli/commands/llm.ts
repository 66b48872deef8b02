import { UserError } from "../../core/system/errors";
import { askModel } from "../../operations/llm";
import { defineCommand } from "../command";
import { conversationFlags, isStreaming, narrate } from "../conversation";
import { number, toggle } from "../flags";
import { modelFrom } from "../model-flags";

export const commands = [
  defineCommand({
    name: "llm",
    arguments: "<request...>",
    summary: "Have a model answer a request with your skills and their approved tools",
    flags: {
      ...conversationFlags,
      maxToolCalls: number("n", "the most rounds of tool calls (default 8, at most 32)"),
      noTools: toggle("offer no tools, and run none"),
      toolDryRun: toggle("tell the model what each script would run with, and run none"),
    },
    examples: ['llm "summarize data/sales.csv" --endpoint http://127.0.0.1:8080/v1 --model local'],
    async run(invocation) {
      const { project, words, flags, caller } = invocation;
      const model = await modelFrom(invocation);
      if (!model)
        throw new UserError("no-endpoint", "Name an OpenAI-compatible server with --endpoint or SKILLDECK_LLM_URL.");
      return askModel(project, { ...flags, ...narrate(invocation), request: words.join(" "), model }, caller);
    },
    print({ response, notes }, _style, invocation) {
      const { write, flags } = invocation;
      write("stdout", `${isStreaming(invocation) ? "" : response}${response.endsWith("\n") || !response ? "" : "\n"}`);
      for (const note of [...notes, ...(flags.toolDryRun ? ["This was a dry run: no script ran."] : [])])
        write("stderr", `note: ${note}\n`);
      return "";
    },
  }),
];

import { UserError } from "../../core/system/errors";
import { askModel } from "../../operations/models/llm";
import { defineCommand } from "../command";
import { isStreaming, narrate } from "../conversation";
import { modelFlags, modelFrom } from "../model-flags";

export const commands = [
  defineCommand({
    name: "llm",
    operation: askModel,
    flags: modelFlags,
    examples: ['llm "summarize data/sales.csv" --endpoint http://127.0.0.1:8080/v1 --model local'],
    async run(invocation) {
      const { project, input, caller } = invocation;
      const model = await modelFrom(invocation);
      if (!model)
        throw new UserError("no-endpoint", "Name an OpenAI-compatible server with --endpoint or SKILLDECK_LLM_URL.");
      return askModel.run(project, { ...input, ...narrate(invocation), model }, caller);
    },
    print({ response, notes }, _style, invocation) {
      const { write, input } = invocation;
      write("stdout", `${isStreaming(invocation) ? "" : response}${response.endsWith("\n") || !response ? "" : "\n"}`);
      for (const note of [...notes, ...(input.toolDryRun ? ["This was a dry run: no script ran."] : [])])
        write("stderr", `note: ${note}\n`);
      return "";
    },
    exitCode: ({ complete }) => (complete ? 0 : 1),
  }),
];

import { loadedBy } from "../../core/compose/payload";
import { FORMATS } from "../../core/compose/render";
import { countLoads } from "../../core/usage/activity";
import { composeRequest } from "../../operations/requests/compose";
import { type Command, defineCommand } from "../command";
import { switchFlag } from "../flags";

export const commands = [
  composing("compose", "markdown", "Print the instructions that a request needs"),
  composing("plan", "plan", "Print them as a plan, in the order of the work"),
];

function composing(name: string, format: "markdown" | "plan", summary: string): Command {
  return defineCommand({
    name,
    operation: composeRequest,
    summary,
    flags: { dryRun: switchFlag("Keep no copy of the answer.") },
    examples: [`${name} "write the release notes for 2.1"`, `${name} "summarise sales.csv" --max-chars 3000 --json`],
    compact: true,
    async run({ project, input, flags: { json, dryRun }, caller }) {
      const options = { ...input, format: json ? "json" : format, save: !dryRun } as const;
      const { payload } = await composeRequest.run(project, options, caller);
      // A person at a terminal is only looking, and has loaded nothing into an agent.
      if (!caller.terminal && !dryRun) countLoads(project.host, caller.surface, loadedBy(payload));
      return payload;
    },
    print: FORMATS[format],
  });
}

import { FORMATS } from "../../core/compose/render";
import { composeRequest } from "../../operations/compose";
import { type Command, defineCommand } from "../command";
import { dryRun, number, toggle } from "../flags";

export const commands = [
  composing("compose", "markdown", "Print the instructions that a request needs"),
  composing("plan", "plan", "Print them as a plan, in the order of the work"),
];

function composing(name: string, format: "markdown" | "plan", summary: string): Command {
  return defineCommand({
    name,
    arguments: "<request>",
    summary,
    flags: {
      top: number("n", "select at most this many skills, from 1 to 12 (default 6)"),
      maxChars: number("n", "print at most this much (default 9000); under 2000, names only"),
      auto: toggle("put the cadence's skills before and after the selected ones"),
      dryRun,
    },
    examples: [`${name} "write the release notes for 2.1"`, `${name} "summarise sales.csv" --max-chars 3000 --json`],
    compact: true,
    async run({ project, words, flags: { top, maxChars, auto, json, dryRun }, caller }) {
      const options = { top, maxChars, auto, format: json ? ("json" as const) : format, save: !dryRun };
      return (await composeRequest(project, { request: words.join(" "), ...options }, caller)).payload;
    },
    print: FORMATS[format],
  });
}

import { findBatch, findSkills } from "../../operations/requests/find";
import { batch, readQueries } from "../batch";
import { defineCommand } from "../command";

export const commands = [
  defineCommand({
    name: "find",
    operation: findSkills,
    examples: ['find "turn notes.md into a slide deck"'],
    print: ({ text }) => text,
  }),
  defineCommand({
    name: "find",
    mode: "--batch",
    operation: findBatch,
    flags: { batch },
    examples: ["find --batch requests.jsonl"],
    async run({ project, flags, cwd, caller, write }) {
      const results = await findBatch.run(project, { requests: await readQueries(flags.batch!, cwd) }, caller);
      for (const result of results) write("stdout", `${JSON.stringify(result)}\n`);
    },
  }),
];

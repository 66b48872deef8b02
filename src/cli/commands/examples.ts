import { count } from "../../core/system/text";
import { clearExamples, listExamples, writeExamples } from "../../operations/examples/examples";
import { defineCommand } from "../command";
import { yes } from "../flags";
import { modelFlags, modelFrom } from "../model-flags";

export const commands = [
  defineCommand({
    name: "examples list",
    isDefault: true,
    operation: listExamples,
    examples: ["examples list", "examples list pdf --source model"],
    print({ skills }, style) {
      if (skills.length === 0)
        return "There are no example requests. `skilldeck examples write` has a model write some.";
      return skills.flatMap(({ name, examples }) => [
        name,
        ...examples.map(({ text, source }) => `  ${text} ${style.dim(`(${source})`)}`),
      ]);
    },
  }),
  defineCommand({
    name: "examples write",
    keepsFinishedWork: true,
    operation: writeExamples,
    flags: { ...modelFlags, yes },
    examples: [
      "examples write --dry-run",
      "examples write --agent claude-code",
      "examples write --endpoint http://127.0.0.1:8080/v1 --model local",
    ],
    async run(invocation) {
      const { project, input, caller } = invocation;
      return writeExamples.run(project, { ...input, model: await modelFrom(invocation) }, caller);
    },
    print({ model_calls, up_to_date, written, failed, dry_run }) {
      const current = up_to_date > 0 ? ` ${count(up_to_date, "skill has", "skills have")} current ones already.` : "";
      if (model_calls === 0) return `There is nothing to write.${current}`;
      if (dry_run) return `Would make ${count(model_calls, "model call")}, one for each skill.${current}`;
      return [
        `Wrote example requests for ${count(written.length, "skill")}.${current}`,
        ...(failed.length > 0 ? [`The model gave no list for ${failed.join(", ")}. Run this again to retry.`] : []),
      ];
    },
    exitCode: ({ failed }) => (failed.length > 0 ? 1 : 0),
  }),
  defineCommand({
    name: "examples clear",
    operation: clearExamples,
    examples: ["examples clear pdf", "examples clear --source model"],
    print: ({ erased, dry_run }) => `${dry_run ? "Would erase" : "Erased"} ${count(erased, "example request")}.`,
  }),
];

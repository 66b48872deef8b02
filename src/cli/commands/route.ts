import type { ExplainedMatch } from "../../core/compose/route-report";
import { routeBatch, routeRequest } from "../../operations/requests/route";
import { showSet } from "../../operations/skills/sets";
import { batch, readQueries } from "../batch";
import { defineCommand } from "../command";
import { optionalTextFlag } from "../flags";

const set = optionalTextFlag("name", "Keep to this set. With no name, also print the best set's order.");

export const commands = [
  defineCommand({
    name: "route",
    operation: routeRequest,
    flags: { set },
    examples: ['route "why is this query slow?"'],
    async run({ project, input, flags, caller }) {
      const routed = await routeRequest.run(project, { ...input, set: namedSet(flags.set) }, caller);
      const best = flags.set === true ? routed.sets?.[0]?.[0] : undefined;
      return {
        ...routed,
        order: best === undefined ? undefined : (await showSet.run(project, { name: best }, caller)).members,
      };
    },
    print(routed, style) {
      const { scores, explained, sets = [], order, note, restated } = routed;
      const rows = explained.map((match) => [style.bold(match.name), match.score.toFixed(2), reasonOf(match)]);
      return [
        ...(restated ? [style.dim(`Read as: ${restated}`)] : []),
        ...(scores.length > 0 ? [] : [rows.length > 0 ? "No skill matches. The nearest:" : "No skill matches."]),
        ...(rows.length > 0 ? [style.table(["SKILL", "SCORE", "MATCHED"], rows)] : []),
        ...(sets.length > 0
          ? [
              "",
              `Sets: ${sets
                .slice(0, 3)
                .map(([name, score]) => `${name} (${score})`)
                .join(", ")}`,
            ]
          : []),
        ...(order ?? []).map((name, position) => `${position + 1}. ${name}`),
        ...(note ? [style.dim(note)] : []),
      ];
    },
  }),
  defineCommand({
    name: "route",
    mode: "--batch",
    operation: routeBatch,
    flags: { batch, set },
    examples: ["route --batch requests.jsonl"],
    async run({ project, input, flags, cwd, caller, write }) {
      const requests = await readQueries(flags.batch!, cwd);
      const results = await routeBatch.run(project, { ...input, set: namedSet(flags.set), requests }, caller);
      for (const result of results) write("stdout", `${JSON.stringify(result)}\n`);
    },
  }),
];

function reasonOf({ named, words, similarity }: ExplainedMatch): string {
  if (named) return "named in the request";
  const fields = [...new Set(words.map(({ field }) => field))];
  const reasons = fields.map(
    (field) => `${field}: ${words.flatMap((word) => (word.field === field ? word.word : [])).join(", ")}`,
  );
  return [...reasons, ...(similarity === undefined ? [] : [`meaning: ${similarity.toFixed(2)}`])].join("; ");
}

function namedSet(typed: string | true | undefined): string | undefined {
  return typed === true ? undefined : typed;
}

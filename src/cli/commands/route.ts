import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import * as z from "zod";
import { readBytes } from "../../core/system/disk";
import { InvalidFileError, parseJsonFile } from "../../core/system/json";
import { decodeText } from "../../core/system/text";
import { type ExplainedMatch, routeBatch, routeRequest } from "../../operations/route";
import { showSet } from "../../operations/sets";
import { defineCommand } from "../command";
import { number, optionalText, text } from "../flags";

const MAX_BATCH_BYTES = 256 * 1024 * 1024;

export const commands = [
  defineCommand({
    name: "route",
    arguments: "<request>",
    summary: "Rank the skills for a request, and say why",
    flags: {
      top: number("n", "list this many (default 8)"),
      set: optionalText("name", "keep to this set; with no name, also print the best set's order"),
      batch: text("file", 'read a {"query": …} per line (- is standard input), and print a result per line'),
    },
    examples: ['route "why is this query slow?"', "route --batch requests.jsonl"],
    async run({ project, words, flags, cwd, caller, write }) {
      const options = { top: flags.top, set: flags.set === true ? undefined : flags.set };
      if (flags.batch) {
        const results = await routeBatch(
          project,
          { ...options, requests: await readQueries(flags.batch, cwd) },
          caller,
        );
        for (const result of results) write("stdout", `${JSON.stringify(result)}\n`);
        return undefined;
      }
      const routed = await routeRequest(project, { ...options, request: words.join(" ") }, caller);
      const best = flags.set === true ? routed.sets?.[0]?.[0] : undefined;
      return {
        ...routed,
        order: best === undefined ? undefined : (await showSet(project, { name: best }, caller)).members,
      };
    },
    print(routed, style) {
      const { scores, explained, sets = [], order, note, restated } = routed!;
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
];

function reasonOf({ named, words, similarity }: ExplainedMatch): string {
  if (named) return "named in the request";
  const fields = [...new Set(words.map(({ field }) => field))];
  const reasons = fields.map(
    (field) => `${field}: ${words.flatMap((word) => (word.field === field ? word.word : [])).join(", ")}`,
  );
  return [...reasons, ...(similarity === undefined ? [] : [`meaning: ${similarity.toFixed(2)}`])].join("; ");
}

async function readQueries(typed: string, cwd: string): Promise<string[]> {
  const bytes = typed === "-" ? await buffer(process.stdin) : readBytes(resolve(cwd, typed), MAX_BATCH_BYTES);
  const row = z.object({ query: z.string() });
  return decodeText(bytes)
    .split("\n")
    .flatMap((line, position) => {
      try {
        return line.trim() ? parseJsonFile(typed, line, row).query : [];
      } catch (error) {
        throw error instanceof InvalidFileError ? new InvalidFileError(typed, position + 1, error.reason) : error;
      }
    });
}

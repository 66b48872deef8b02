/** Shows on the terminal every skill that a fit would move, and lets the user keep any of them. */
import { createInterface } from "node:readline/promises";
import { fitGroups, nameWithUses, reachNote } from "../../core/clients/fit-question";
import { UserError } from "../../core/system/errors";
import { count, shorten } from "../../core/system/text";
import { fitBudget } from "../../operations/clients/budget";
import type { InputOf, ResultOf } from "../../operations/operation";
import type { Invocation } from "../command";

type Review = Pick<Invocation, "project" | "caller" | "write"> & { input: InputOf<typeof fitBudget> };

const HOW_TO_KEEP = "To keep some, type their numbers or names, such as: 3 7-9 release-notes";

/**
 * Returns the skills to keep, once the user agrees to the rest. Keeping a skill makes others move, so the list is shown
 * again after each choice.
 */
export async function reviewFit({ project, input, caller, write }: Review): Promise<string[]> {
  const keep = [...(input.keep ?? [])];
  let shown: string[] | undefined;
  for (;;) {
    const plan = await fitBudget.run(project, { ...input, keep, dryRun: true }, caller);
    const names = [
      ...new Set(
        plan.clients.flatMap(({ switched_off }) =>
          fitGroups(switched_off).flatMap(({ skills }) => skills.map(({ name }) => name)),
        ),
      ),
    ];
    if (names.length === 0) return keep;
    write("stderr", `${[...describe(plan, names, shown), "", HOW_TO_KEEP].join("\n")}\n`);
    shown = names;
    const chosen = await askWhichToKeep(names, write);
    if (chosen.length === 0) return keep;
    keep.push(...chosen);
    write("stderr", `\nKeeping ${keep.join(", ")}.\n\n`);
  }
}

/** The skills that an answer picks from a numbered list, and the words in it that pick nothing. */
export function readChoice(answer: string, names: string[]): { chosen: string[]; unknown: string[] } {
  const [chosen, unknown]: [string[], string[]] = [[], []];
  for (const word of answer
    .replace(/(\d)\s*-\s*(?=\d)/g, "$1-")
    .split(/[\s,]+/)
    .filter(Boolean)) {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(word) ?? [];
    const [from, to] = [Number(first), Number(last)];
    if (from >= 1 && from <= to && to <= names.length) chosen.push(...names.slice(from - 1, to));
    else (names.includes(word) ? chosen : unknown).push(word);
  }
  return { chosen: [...new Set(chosen)], unknown };
}

/** Returns no skills if the user agrees to the list as it is. */
async function askWhichToKeep(names: string[], write: Review["write"]): Promise<string[]> {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  try {
    for (;;) {
      // Ctrl-C and Ctrl-D reject the question, and both mean no.
      const question = `Move ${count(names.length, "skill")}? [y/N, or skills to keep] `;
      const answer = (await reader.question(question).catch(() => "")).trim();
      if (/^y(?:es)?$/i.test(answer)) return [];
      if (/^(?:no?)?$/i.test(answer)) throw new UserError("declined", "Cancelled. Nothing was changed.");
      const { chosen, unknown } = readChoice(answer, names);
      if (chosen.length > 0 && unknown.length === 0) return chosen;
      write("stderr", `"${shorten(unknown[0] ?? answer, 100)}" is not in the list. ${HOW_TO_KEEP}\n`);
    }
  } finally {
    reader.close();
  }
}

/** A skill has one number, in however many clients it moves. `before` is the previous list, if there was one. */
function describe(
  { clients, notes }: ResultOf<typeof fitBudget>,
  names: string[],
  before: string[] | undefined,
): string[] {
  const numbers = new Map(
    names.map((name, index) => [name, String(index + 1).padStart(String(names.length).length + 2)]),
  );
  const known = new Set(before ?? names);
  const lines = clients.flatMap(({ label, everywhere, switched_off, registers_mcp, files }) => [
    `${label}, ${everywhere ? "in every project" : "in this project"}.`,
    ...fitGroups(switched_off).flatMap(({ heading, skills }) => [
      heading,
      ...skills.map(
        (skill) =>
          `${numbers.get(skill.name)}  ${nameWithUses(skill)}${known.has(skill.name) ? "" : "  (new in this list)"}`,
      ),
    ]),
    reachNote(registers_mcp),
    `This writes ${files.join(" and ")}.`,
    "",
  ]);
  return [...lines, ...notes, "You can undo all of this later."];
}

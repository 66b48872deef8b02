import { readFileSync } from "node:fs";
import { join } from "node:path";
import { answerFor } from "../../src/core/compose/find";
import { addExamples, eraseExamples } from "../../src/core/examples/store";
import type { Library } from "../../src/core/project/library";
import type { Project } from "../../src/core/project/project";
import { offersFor } from "../../src/core/routing/offer";
import type { Skill } from "../../src/core/skills/skill";
import { readRows, type Row } from "./data";
import { percent, printTable } from "./report";
import { checkout } from "./workspace";

/** More skills than an answer has room to name. */
const RANKED = 1000;

export interface Answer {
  row: Row;
  first: boolean;
  described: boolean;
  named: boolean;
  /** The names that a prompt hook would offer. */
  offers: string[];
}

/** What `find` answers to each row, and what a prompt hook would offer for it. */
export async function answersTo(library: Library, rows: Row[], among: Skill[]): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const row of rows) {
    const ranked = await library.rank(row.query, { among, limit: RANKED });
    const found = answerFor(ranked, { secrets: [], folders: [] });
    const place = [...found.described.map(({ name }) => name), ...found.named].findIndex((name) =>
      row.gold.includes(name),
    );
    const named = place >= 0;
    answers.push({
      row,
      first: place === 0,
      described: named && place < found.described.length,
      named,
      offers: offersFor(row.query, library.index.search(row.query, among)).map(({ name }) => name),
    });
  }
  return answers;
}

/** Reports each library of typed requests apart, without example requests and then with model-written ones. */
export async function printTyped(project: Project, dataFolder: string): Promise<void> {
  const libraries = JSON.parse(readFileSync(join(dataFolder, "typed-libraries.json"), "utf8")) as Record<
    string,
    string[]
  >;
  const rows = readRows(dataFolder, "typed.jsonl");
  const runs: { label: string; answers: Answer[] }[] = [];
  const measure = async (suffix: string): Promise<void> => {
    const library = await project.library();
    for (const [id, names] of Object.entries(libraries)) {
      const [own, among] = [rows.filter((row) => row.library === id), names.map((name) => library.find(name))];
      runs.push({ label: id + suffix, answers: await answersTo(library, own, among) });
    }
  };
  await measure("");
  await storeExamples(project);
  await measure(", with examples");
  await eraseExamples(project.host, {});

  printTable("Typed requests (the router was tuned on web, and not on data)", [
    ["Library", "Requests", "First", "Among the five described", "Named anywhere"],
    ...runs.map(({ label, answers }) => {
      const needing = answers.filter(needsSkill);
      return [
        label,
        needing.length,
        ...(["first", "described", "named"] as const).map((key) => percent(needing, (answer) => answer[key])),
      ];
    }),
    ["Goal", "", 60, 85, ""],
    ["Goal, with examples", "", 70, 90, ""],
  ]);
  printTable("Offers on a prompt", [
    ["Library", "A right skill is offered", "None for a follow-up", "None for other requests that need none"],
    ...runs.map(({ label, answers }) => {
      const quiet = (isFollowUp: boolean): string =>
        percent(
          answers.filter((answer) => !needsSkill(answer) && answer.row.tags.includes("follow-up") === isFollowUp),
          ({ offers }) => offers.length === 0,
        );
      return [
        label,
        percent(answers.filter(needsSkill), ({ offers, row }) => offers.some((name) => row.gold.includes(name))),
        quiet(true),
        quiet(false),
      ];
    }),
    ["Goal", 75, 90, 50],
  ]);
}

function needsSkill({ row }: Answer): boolean {
  return row.gold.length > 0;
}

/** A model wrote these with the prompt of `examples write`, from names and descriptions, without seeing any request. */
async function storeExamples(project: Project): Promise<void> {
  const library = await project.library();
  for (const line of readFileSync(join(checkout, "bench", "data", "example-requests.jsonl"), "utf8")
    .trim()
    .split("\n")) {
    const { name, examples } = JSON.parse(line) as { name: string; examples: string[] };
    await addExamples(project.host, library.find(name), "model", examples);
  }
}

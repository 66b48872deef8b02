import { compose } from "../../src/core/compose/compose";
import type { Library } from "../../src/core/project/library";
import { Project } from "../../src/core/project/project";
import type { Skill } from "../../src/core/skills/skill";
import { sha256 } from "../../src/core/system/disk";
import { compareText, formatNumber } from "../../src/core/system/text";
import { type PoolSkill, readLibraries, readPool, readRows, type Row } from "../support/data";
import { miniSearchOf } from "../support/minisearch";
import {
  isPositive,
  type Outcome,
  outcomeOf,
  quiet,
  rightAndAnswered,
  rightFirst,
  skillsByLibrary,
} from "../support/outcomes";
import { percent, printTable, quantile } from "../support/report";
import { answersTo, printTyped } from "../support/typed";
import { unpack } from "../support/workspace";

const inLibrary = ({ row }: Outcome): boolean => row.library !== "all";
const rightInThree = (outcomes: Outcome[]): string => percent(outcomes.filter(isPositive), ({ rank }) => rank >= 0);

export async function run(dataFolder: string): Promise<void> {
  const [pool, rows, names] = [readPool(dataFolder), readRows(dataFolder), readLibraries(dataFolder)];
  const { host, folder } = unpack(pool);
  const project = new Project(host, folder);
  const library = await project.library();
  const skillsOf = skillsByLibrary(library, names);

  const own = rows.map((row) => topThree(library, row, skillsOf.get(row.library)!));
  printAccuracy(own, miniSearchOutcomes(pool, names, rows), pool.length);
  await printFind(library, rows);
  await printTyped(project, dataFolder);
  printSmallLibraries(library, own.filter(inLibrary), skillsOf);
  printCollections(own.filter(isPositive));
  await printPayloads(project, library, own.filter(inLibrary), skillsOf);
}

async function printFind(library: Library, rows: Row[]): Promise<void> {
  const asked = rows.filter((row) => row.library === "all" && row.gold.length > 0);
  const answers = await answersTo(library, asked, library.offered);
  printTable(`What find answers to authors' requests, among all ${formatNumber(library.offered.length)} skills`, [
    ["The right skill is", "Skilldeck", "Goal"],
    ["Among the five described", percent(answers, ({ described }) => described), ""],
    ["Named anywhere", percent(answers, ({ named }) => named), "97"],
  ]);
}

function topThree(library: Library, row: Row, among: Skill[]): Outcome {
  return outcomeOf(row, library.index.route(row.query, among, 3));
}

function miniSearchOutcomes(pool: PoolSkill[], names: Map<string, string[]>, rows: Row[]): Outcome[] {
  return [...names.keys(), "all"].flatMap((id) => {
    const index = miniSearchOf(pool.filter(({ name }) => names.get(id)?.includes(name) ?? true));
    const rankOf = ({ query, gold }: Row): number =>
      index
        .search(query)
        .slice(0, 3)
        .findIndex(({ id: name }) => gold.includes(name as string));
    return rows
      .filter((row) => row.library === id && row.gold.length > 0)
      .map((row) => ({ row, rank: rankOf(row), answered: true }));
  });
}

function printAccuracy(own: Outcome[], miniSearch: Outcome[], poolSize: number): void {
  const both = (measure: (outcomes: Outcome[]) => string, small: boolean): string[] =>
    [own, miniSearch].map((outcomes) => measure(outcomes.filter((outcome) => inLibrary(outcome) === small)));
  printTable("Accuracy", [
    ["Measure", "Skilldeck", "MiniSearch", "Goal"],
    ["Right first, 100-skill library", ...both(rightFirst, true), "84"],
    ["Right in the top three", ...both(rightInThree, true), "94.5"],
    [`Right first, all ${formatNumber(poolSize)} skills`, ...both(rightFirst, false), "65"],
    ['Says "no match" when it should', quiet(own), "", "92"],
    ["Right first and answered", rightAndAnswered(own.filter(inLibrary)), "", "78"],
  ]);
}

/** Each request gets a library of its own: one right skill, if it has any, and others drawn from its hundred. */
function printSmallLibraries(library: Library, hundred: Outcome[], skillsOf: Map<string, Skill[]>): void {
  const draw = ({ query, gold, library: id }: Row, size: number): Skill[] => {
    const shuffled = skillsOf
      .get(id)!
      .map((skill) => ({ skill, lot: sha256(query + skill.name) }))
      .sort((left, right) => compareText(left.lot, right.lot))
      .map(({ skill }) => skill);
    const right = shuffled.filter(({ name }) => gold.includes(name)).slice(0, 1);
    return [...right, ...shuffled.filter(({ name }) => !gold.includes(name))].slice(0, size);
  };
  const line = (
    size: number,
    outcomes = hundred.map(({ row }) => topThree(library, row, draw(row, size))),
  ): (string | number)[] => [size, rightFirst(outcomes), rightAndAnswered(outcomes), quiet(outcomes)];
  printTable("Small libraries, at the same threshold", [
    ["Skills", "Right first", "And answered", 'Says "no match" when it should'],
    line(5),
    line(20),
    line(100, hundred),
  ]);
}

function printCollections(positives: Outcome[]): void {
  const sources = [...new Set(positives.map(({ row }) => row.source))].sort(compareText);
  printTable("Right first, by the collection that a request comes from", [
    ["Collection", "Requests", "100 skills", "All skills"],
    ...sources.map((source) => {
      const outcomes = positives.filter(({ row }) => row.source === source);
      const [small, all] = [outcomes.filter(inLibrary), outcomes.filter((outcome) => !inLibrary(outcome))];
      return [source, small.length, rightFirst(small), rightFirst(all)];
    }),
  ]);
}

async function printPayloads(
  project: Project,
  library: Library,
  hundred: Outcome[],
  skillsOf: Map<string, Skill[]>,
): Promise<void> {
  const sizes: number[][] = [];
  for (const { row } of hundred.filter((outcome) => isPositive(outcome) && outcome.answered)) {
    const among = skillsOf.get(row.library)!;
    const { text, wholeChars } = await compose(project, library, row.query, { among });
    const catalog = among.reduce((sum, { name, description }) => sum + name.length + description.length, 0);
    sizes.push([text.length, wholeChars, catalog]);
  }
  const labels = ["The payload", "The selected skills, whole", "The catalog of 100 names and descriptions"];
  printTable("Characters given to the model", [
    ["What", "Median", "95th percentile"],
    ...labels.map((label, column) => {
      const values = sizes.map((size) => size[column]!);
      return [label, formatNumber(quantile(values, 0.5)), formatNumber(quantile(values, 0.95))];
    }),
  ]);
}

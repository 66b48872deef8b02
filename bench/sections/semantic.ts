import { rmSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../src/core/project/project";
import type { Ranking } from "../../src/core/routing/ranking";
import type { Caller } from "../../src/core/system/caller";
import { formatNumber } from "../../src/core/system/text";
import { turnSemanticOn } from "../../src/operations/requests/semantic";
import { type PoolSkill, readLibraries, readPool, readRows, resize, type Row } from "../support/data";
import { type Outcome, outcomeOf, quiet, rightAndAnswered, rightFirst, skillsByLibrary } from "../support/outcomes";
import { printTable, quantile } from "../support/report";
import { checkout, unpack } from "../support/workspace";

/** Outlives the run, so that only the first one downloads the model and embeds the pool. */
const KEPT_STATE = join(checkout, ".test-tools", "semantic");

const caller: Caller = {
  surface: "cli",
  async confirm({ detail }) {
    console.error(`Downloading into ${KEPT_STATE}. ${detail}`);
    return true;
  },
};

interface Timed extends Outcome {
  ms: number;
}

/** Routing by words and routing by meaning, on the same requests in the same run. */
export async function run(dataFolder: string): Promise<void> {
  const pool = readPool(dataFolder);
  const project = projectOf(pool);
  await turnSemanticOn.run(project, {}, caller);
  const library = await project.library();
  const candidates = skillsByLibrary(library, readLibraries(dataFolder));

  const [byWords, byMeaning]: [Timed[], Timed[]] = [[], []];
  const translated = readRows(dataFolder, "dev-languages.jsonl") as (Row & { english: string })[];
  for (const row of [...readRows(dataFolder), ...translated]) {
    const among = candidates.get(row.library)!;
    byWords.push(await timed(row, async () => library.index.route(row.query, among, 8)));
    byMeaning.push(await timed(row, () => library.route(row.query, { among })));
  }
  rmSync(library.index.folder, { recursive: true, force: true });

  const originals = new Set(translated.map(({ english }) => english));
  const small = (row: Row): boolean => !row.language && row.library !== "all";
  const whole = (row: Row): boolean => row.library === "all";
  const foreign = (row: Row): boolean => row.language !== undefined;
  const line = (label: string, rows: (row: Row) => boolean, measure: (outcomes: Timed[]) => string): string[] => [
    label,
    ...[byWords, byMeaning].map((outcomes) => measure(outcomes.filter(({ row }) => rows(row)))),
  ];
  printTable("Routing by meaning", [
    ["Measure", "By words", "By meaning"],
    line("Right first, 100 skills", small, rightFirst),
    line(`Right first, all ${formatNumber(pool.length)}`, whole, rightFirst),
    line("Right first, paraphrases", (row) => small(row) && row.tags.includes("paraphrase"), rightFirst),
    line("Right first, other languages", foreign, rightFirst),
    line("Right first, the same requests in English", (row) => small(row) && originals.has(row.query), rightFirst),
    line("Right first and answered, 100 skills", small, rightAndAnswered),
    line("Right first and answered, other languages", foreign, rightAndAnswered),
    line('Says "no match" when it should', small, quiet),
    line('Says "no match" when it should, other languages', foreign, quiet),
    line("Warm query, 100 skills (median / p95)", small, delays),
    line(`Warm query, all ${formatNumber(pool.length)}`, whole, delays),
    line("Warm query, other languages", foreign, delays),
    ["Turning it on for 100 new skills, model at hand", "", await timeToEmbed(resize(pool, 100))],
  ]);
}

function projectOf(skills: PoolSkill[], { freshCache = false } = {}): Project {
  const { host, folder } = unpack(skills);
  const env = { ...host.env, SKILLDECK_HOME: KEPT_STATE, HF_ENDPOINT: process.env.HF_ENDPOINT };
  return new Project({ ...host, env }, folder, { registry: freshCache ? host.home : undefined });
}

async function timed(row: Row, route: () => Promise<Ranking>): Promise<Timed> {
  const started = performance.now();
  const ranking = await route();
  return { ms: performance.now() - started, ...outcomeOf(row, ranking) };
}

async function timeToEmbed(skills: PoolSkill[]): Promise<string> {
  const project = projectOf(skills, { freshCache: true });
  const started = performance.now();
  await turnSemanticOn.run(project, {}, caller);
  return `${((performance.now() - started) / 1000).toFixed(1)} s`;
}

function delays(outcomes: Timed[]): string {
  const times = outcomes.map(({ ms }) => ms);
  return `${quantile(times, 0.5).toFixed(1)} / ${quantile(times, 0.95).toFixed(1)} ms`;
}

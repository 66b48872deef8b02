import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { dirname, join } from "node:path";
import { stateFolder } from "../../src/core/system/host";
import { formatNumber } from "../../src/core/system/text";
import { chartOf, type Panel } from "../support/chart";
import { type PoolSkill, readPool, readRows, resize } from "../support/data";
import { miniSearchOf } from "../support/minisearch";
import { type Cost, costOfNode, medianCosts } from "../support/processes";
import { printTable } from "../support/report";
import { runningCosts, type RunningCosts, slowQueryMs } from "../support/running";
import { checkout, unpack, type Workspace } from "../support/workspace";

const SIZES = [100, 1000, 10_000];
const QUERIES = 120;
const SMALL_LIBRARY = 150;
const GLOBAL_LIBRARY = 4000;
const CLI = join(checkout, "dist", "cli.js");
const REQUEST = "write a terraform module for an azure storage account";
const COMPOSE = [CLI, "compose", REQUEST];

interface Figures extends RunningCosts {
  warm: Cost;
  stat: Cost;
  cold: Cost;
  read: Cost;
  miniSearchMs: number;
}

export async function run(dataFolder: string): Promise<void> {
  const pool = readPool(dataFolder);
  const rows = readRows(dataFolder).filter(({ library }) => library === "all");
  const queries = Array.from({ length: QUERIES }, (_, at) => rows[Math.floor((at * rows.length) / QUERIES)]!.query);
  printStartUp(pool);
  const libraries = SIZES.map((size) => resize(pool, size)).map((skills) => ({ skills, workspace: unpack(skills) }));
  // A child starts with its parent's peak memory on Linux, and MiniSearch's garbage would pause a later measurement.
  const commands = libraries.map(({ workspace }) => commandCosts(workspace));
  const running: RunningCosts[] = [];
  for (const { skills, workspace } of libraries) running.push(await runningCosts(workspace, skills, queries));
  const figures: Figures[] = [];
  for (const [at, { skills }] of libraries.entries()) {
    figures.push({ ...commands[at]!, ...running[at]!, miniSearchMs: await miniSearchMs(skills, queries) });
  }
  print(figures);
  writeChart(figures);
}

function printStartUp(pool: PoolSkill[]): void {
  const small = unpack(resize(pool, SMALL_LIBRARY));
  const againstNode = (...args: string[]): [Cost, Cost] =>
    medianCosts(
      21,
      () => costOfNode(small, [CLI, ...args]),
      () => costOfNode(small, ["--eval", "0"]),
    );
  const row = (work: string, [own, floor]: [Cost, Cost], against: string, goal: string): string[] => [
    work,
    time(own.ms),
    `${against}: ${time(floor.ms)}`,
    `${(own.ms / floor.ms).toFixed(1)}× (CPU ${(own.cpuMs / floor.cpuMs).toFixed(1)}×)`,
    goal,
  ];
  const newProject = `First compose in a project, ${formatNumber(GLOBAL_LIBRARY)} global skills`;
  printTable("Start-up", [
    ["Work", "Skilldeck", "Against", "Result", "Goal"],
    row("--version", againstNode("--version"), "node -e 0", "1.4×"),
    row(`find, ${SMALL_LIBRARY} skills`, againstNode("find", REQUEST), "node -e 0", "2.5×"),
    row(newProject, newProjectCosts(resize(pool, GLOBAL_LIBRARY)), "a warm compose", "2×"),
  ]);
}

/** The first command in a new project, and one in a known project, once the global skills are indexed. */
function newProjectCosts(skills: PoolSkill[]): [Cost, Cost] {
  const known = unpack(skills);
  renameSync(dirname(known.skillsFolder), join(known.host.home, ".agents"));
  costOfNode(known, COMPOSE);
  const inNewProject = (): Cost => costOfNode({ ...known, folder: mkdtempSync(`${known.folder}-`) }, COMPOSE);
  return medianCosts(5, inNewProject, () => costOfNode(known, COMPOSE));
}

function commandCosts(workspace: Workspace): Pick<Figures, "warm" | "stat" | "cold" | "read"> {
  const floor = (call: string) => (): Cost =>
    costOfNode(workspace, [
      "--eval",
      `const fs = require("node:fs"), root = process.argv[1];
       for (const name of fs.readdirSync(root)) fs.${call}(root + "/" + name + "/SKILL.md");`,
      workspace.skillsFolder,
    ]);
  const compose = (): Cost => costOfNode(workspace, COMPOSE);
  const composeCold = (): Cost => {
    rmSync(join(stateFolder(workspace.host), "cache"), { recursive: true, force: true });
    return compose();
  };
  const [cold, read] = medianCosts(3, composeCold, floor("readFileSync"));
  const [warm, stat] = medianCosts(11, compose, floor("statSync"));
  return { warm, stat, cold, read };
}

function miniSearchMs(skills: PoolSkill[], queries: string[]): Promise<number> {
  const index = miniSearchOf(skills);
  return slowQueryMs(queries, (query) => index.search(query));
}

function time(ms: number): string {
  return ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
}

function print(figures: Figures[]): void {
  const memory = ({ mebibytes }: Cost): string => `${mebibytes.toFixed(0)} MiB`;
  const times = (cost: Cost, floor: Cost): string => `${(cost.ms / floor.ms).toFixed(1)}×, ${memory(cost)}`;
  const { warm, stat, cold, read, queryMs, miniSearchMs, editMs, coldMs, blockedMs } = figures.at(-1)!;
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;
  printTable(`Speed at ${formatNumber(SIZES.at(-1)!)} skills (${machine})`, [
    ["Work", "Skilldeck", "Against", "Result", "Goal"],
    ["CLI compose, warm", time(warm.ms), `stat every file: ${time(stat.ms)}`, times(warm, stat), "2.5×, 200 MiB"],
    ["CLI compose, no index", time(cold.ms), `read every file: ${time(read.ms)}`, times(cold, read), "14×, 600 MiB"],
    [
      "A query, 95th percentile",
      time(queryMs),
      `MiniSearch: ${time(miniSearchMs)}`,
      `${(miniSearchMs / queryMs).toFixed(0)}× faster`,
      "10× faster",
    ],
    [
      "One edit, until it routes",
      time(editMs),
      `cold build: ${time(coldMs)}`,
      `${((100 * editMs) / coldMs).toFixed(1)}%`,
      "2%",
    ],
    ["Longest block of the core's thread", time(blockedMs), "", "", ""],
  ]);
  const withMemory = (cost: Cost): string => `${time(cost.ms)} (CPU ${time(cost.cpuMs)}), ${memory(cost)}`;
  printTable("Growth with the library", [
    ["Skills", "CLI compose, warm", "CLI compose, no index", "A query", "One edit"],
    ...figures.map((at, size) => [
      formatNumber(SIZES[size]!),
      withMemory(at.warm),
      withMemory(at.cold),
      time(at.queryMs),
      time(at.editMs),
    ]),
  ]);
}

function writeChart(figures: Figures[]): void {
  const panel = (
    title: string,
    own: (at: Figures) => number,
    label: string,
    other: (at: Figures) => number,
  ): Panel => ({
    title,
    series: [
      { label: "Skilldeck", values: figures.map(own) },
      { label, values: figures.map(other) },
    ],
  });
  const chart = chartOf(SIZES, [
    panel(
      "CLI compose, warm",
      (at) => at.warm.ms,
      "Node, only a stat of each file",
      (at) => at.stat.ms,
    ),
    panel(
      "CLI compose, no index",
      (at) => at.cold.ms,
      "Node, only reading each file",
      (at) => at.read.ms,
    ),
    panel(
      "A query, 95th percentile",
      (at) => at.queryMs,
      "MiniSearch with bodies",
      (at) => at.miniSearchMs,
    ),
  ]);
  mkdirSync(join(checkout, "docs"), { recursive: true });
  writeFileSync(join(checkout, "docs", "performance.svg"), chart);
}

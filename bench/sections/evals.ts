import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readPool, readRows, resize } from "../support/data";
import { printTable, quantile } from "../support/report";
import { checkout, unpack } from "../support/workspace";

const SIZE = 1000;
const ROUNDS = 3;

/** Whole commands, start-up and every written record included, on a warm index. The two take turns. */
export async function run(dataFolder: string): Promise<void> {
  const skills = resize(readPool(dataFolder), SIZE);
  const { folder, skillsFolder, host } = unpack(skills);
  const queries = [...new Set(readRows(dataFolder).map(({ query }) => query))].slice(0, SIZE);
  writeFileSync(join(folder, "queries.jsonl"), queries.map((query) => JSON.stringify({ query })).join("\n"));
  const time = (...args: string[]): number => {
    const started = performance.now();
    const options = { cwd: folder, env: host.env, maxBuffer: 1 << 30 };
    const { status, stderr } = spawnSync(process.execPath, [join(checkout, "dist", "cli.js"), ...args], options);
    if (status !== 0 && status !== 1) throw new Error(`${args.join(" ")} failed: ${String(stderr)}`);
    return performance.now() - started;
  };

  const rows = [1, 100, SIZE].map((suites) => {
    const folders = skills.slice(0, suites).map(({ name }) => join(skillsFolder, name, "evals"));
    folders.forEach((suite, position) => {
      const own = queries.filter((_, index) => index % suites === position);
      const cases = own.map((query, index) => ({ query, should_trigger: index % 2 === 0 }));
      mkdirSync(suite);
      writeFileSync(join(suite, "triggers.json"), JSON.stringify(cases, null, 2));
    });
    const rounds = Array.from({ length: ROUNDS + 1 }, () => [
      time("route", "--batch", "queries.jsonl"),
      time("evals", "run", "--all", "--json"),
    ]).slice(1);
    for (const suite of folders) rmSync(suite, { recursive: true });
    const [route, evals] = [0, 1].map((column) =>
      quantile(
        rounds.map((round) => round[column]!),
        0.5,
      ),
    );
    return [suites, Math.round(route!), Math.round(evals!), (evals! / route!).toFixed(2)];
  });
  const title = `${queries.length} trigger cases over ${skills.length} skills, median of ${ROUNDS}`;
  printTable(title, [["Suites", "route --batch, ms", "evals run --all, ms", "Ratio"], ...rows]);
}

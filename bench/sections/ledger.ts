import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { ledgerFile } from "../../src/core/ledger/file";
import { Project } from "../../src/core/project/project";
import { runHistory } from "../../src/operations/ledger/ledger";
import { printTable, quantile } from "../support/report";
import { unpack } from "../support/workspace";

const RECORDS = 100_000;
const ROUNDS = 9;

/** History queries against the least that any reader must do, taking turns so that noise hits all alike. */
export async function run(): Promise<void> {
  const { host, folder } = unpack([]);
  const project = new Project(host, host.home);
  const file = ledgerFile(project.registry());
  mkdirSync(project.registry(), { recursive: true });
  writeFileSync(file, Array.from({ length: RECORDS }, (_, index) => lineFor(index, folder)).join(""));

  const caller = { surface: "cli" as const };
  const filter = { skill: "skill-1*", status: "fail" as const, since: "2026-01-10" };
  const contenders: Record<string, () => unknown> = {
    "Plain read and parse": () =>
      readFileSync(file, "utf8")
        .trimEnd()
        .split("\n")
        .map((line): unknown => JSON.parse(line)),
    "History, newest 50": () => runHistory.run(project, {}, caller),
    "History, by skill, status and time": () => runHistory.run(project, filter, caller),
  };
  const times = Object.keys(contenders).map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [position, contender] of Object.values(contenders).entries()) {
      const started = performance.now();
      await contender();
      times[position]!.push(performance.now() - started);
    }
  }
  const medians = times.map((samples) => quantile(samples, 0.5));
  printTable("A ledger of 100,000 records", [
    ["Query", "Median ms", "Against plain"],
    ...Object.keys(contenders).map((name, at) => [
      name,
      medians[at]!.toFixed(0),
      `${(medians[at]! / medians[0]!).toFixed(2)}×`,
    ]),
  ]);
}

function lineFor(index: number, project: string): string {
  const [skill, status] = [`skill-${index % 40}`, index % 7 === 0 ? 1 : 0];
  const ts = new Date(Date.UTC(2026, 0, 1) + index * 60_000).toISOString();
  const result = {
    outcome: status ? "failed" : "ok",
    status,
    duration_ms: index % 900,
    stdout_chars: 120,
    stderr_chars: 0,
  };
  const context = { args: `report-${index}.pdf`, caller: "mcp", picked_by: "model", terminal: false, project };
  const ids = {
    digest: String(index).padStart(64, "a"),
    sandbox: "bubblewrap",
    id: String(index).padStart(36, "b"),
    v: 1,
  };
  return `${JSON.stringify({ ts, name: `${skill}__run`, skill, ...result, ...context, ...ids })}\n`;
}

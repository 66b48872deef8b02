import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../src/core/project/project";
import { fitBudget, forecastBudget, undoBudget } from "../../src/operations/clients/budget";
import { budgetCheck, clientsCheck, mcpCheck } from "../../src/operations/doctor/client-checks";
import { whySkill } from "../../src/operations/clients/why";
import { readPool, resize } from "../support/data";
import { printTable } from "../support/report";
import { unpack } from "../support/workspace";

const SIZES = [100, 1000, 10_000];
const CLIENT_HOMES = [".claude", ".codex", ".copilot", ".gemini", ".config/opencode"];

/** Processor time with five clients installed that all find every skill, the index being built already. */
export async function run(dataFolder: string): Promise<void> {
  const pool = readPool(dataFolder);
  const caller = { surface: "cli" as const, confirm: async () => true };
  const columns: Record<string, string>[] = [];
  for (const size of SIZES) {
    const skills = resize(pool, size);
    const { host, folder } = unpack(skills);
    for (const name of CLIENT_HOMES) mkdirSync(join(host.home, name), { recursive: true });
    mkdirSync(join(folder, ".claude"));
    symlinkSync("../.agents/skills", join(folder, ".claude", "skills"));
    const env = { GEMINI_CLI_TRUST_WORKSPACE: "true" };
    await new Project(host, folder).library();
    const tasks: Record<string, (project: Project) => Promise<unknown>> = {
      why: (project) => whySkill.run(project, { name: skills[0]!.name }, caller),
      budget: (project) => forecastBudget.run(project, {}, caller),
      async "Doctor's three checks"(project) {
        for (const check of [mcpCheck, clientsCheck, budgetCheck]) await check(project, caller);
      },
      "budget --fit": (project) => fitBudget.run(project, {}, caller),
      "budget --undo": (project) => undoBudget.run(project, {}, caller),
    };
    const column: Record<string, string> = {};
    for (const [name, task] of Object.entries(tasks)) {
      const started = process.cpuUsage();
      await task(new Project({ ...host, env }, folder));
      const { user, system } = process.cpuUsage(started);
      column[name] = ((user + system) / 1000).toFixed(0);
    }
    columns.push(column);
  }
  printTable("The clients' view, processor ms", [
    ["Skills", ...SIZES],
    ...Object.keys(columns[0]!).map((name) => [name, ...columns.map((column) => column[name]!)]),
  ]);
}

import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { runTool } from "../../src/core/gateway/run";
import { Project } from "../../src/core/project/project";
import { approveTools } from "../../src/operations/scripts/approvals";
import { printTable, quantile } from "../support/report";
import { unpack } from "../support/workspace";

const [SKILLS, FILES, WARM_UP, RUNS] = [1000, 60, 5, 60];

/** What the gateway adds to a script's own time, in a process that stays up as the editor and the MCP server do. */
export async function run(): Promise<void> {
  const names = Array.from({ length: SKILLS }, (_, index) => `skill-${index}`);
  const skills = names.map((name) => ({
    name,
    source: "made up",
    text: `---\nname: ${name}\ndescription: Does ${name}.\n---\nWork.\n`,
  }));
  const { folder, skillsFolder, host } = unpack(skills);
  const scripts = join(skillsFolder, "skill-0", "scripts");
  mkdirSync(scripts);
  writeFileSync(join(scripts, "go.sh"), "echo done\n");
  for (let index = 0; index < FILES; index++) writeFileSync(join(scripts, `${index}.xsd`), "x".repeat(20_000));
  const project = new Project(host, folder, { watch: true });
  const caller = { surface: "mcp" as const, confirm: async () => true };
  await approveTools.run(project, { names: ["skill-0"] }, caller);
  // The hash of a file is kept only once the file has been still for a while.
  await setTimeout(2500);

  const { sandbox } = await runTool(project, { name: "skill-0__go", pickedBy: "model" }, caller);
  const ways: [string, () => Promise<unknown>][] = [
    ["bash alone", () => promisify(execFile)("bash", [join(scripts, "go.sh")], { env: host.env })],
    ["a person's run", () => runTool(project, { name: "skill-0__go", pickedBy: "person" }, caller)],
    [`a model's run (sandbox: ${sandbox})`, () => runTool(project, { name: "skill-0__go", pickedBy: "model" }, caller)],
  ];
  const times = ways.map((): number[] => []);
  // In turns, so that a change in the machine's load falls on all three alike.
  for (let turn = -WARM_UP; turn < RUNS; turn++) {
    for (const [index, [, way]] of ways.entries()) {
      const started = performance.now();
      await way();
      if (turn >= 0) times[index]!.push(performance.now() - started);
    }
  }
  project.dispose();
  const medians = times.map((values) => quantile(values, 0.5));
  printTable(`A warm run of a one-line script, among ${SKILLS} skills (median of ${RUNS})`, [
    ["Way", "ms", "Added ms"],
    ...ways.map(([name], index) => [name, medians[index]!.toFixed(1), (medians[index]! - medians[0]!).toFixed(1)]),
  ]);
}

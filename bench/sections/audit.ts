import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../src/core/project/project";
import { runAudit } from "../../src/operations/scripts/audit";
import { printTable } from "../support/report";
import { unpack } from "../support/workspace";

const [SKILLS, SCRIPTS_EACH, FUNCTIONS_EACH] = [50, 4, 40];

/** A new project for each audit, so that only the cache on disk carries over. */
export async function run(): Promise<void> {
  const names = Array.from({ length: SKILLS }, (_, index) => `skill-${index}`);
  const { host, folder, skillsFolder } = unpack(
    names.map((name) => ({
      name,
      source: "generated",
      text: `---\nname: ${name}\ndescription: Converts files.\n---\nRun a script.\n`,
    })),
  );
  for (const name of names) {
    mkdirSync(join(skillsFolder, name, "scripts"));
    for (let index = 0; index < SCRIPTS_EACH; index++)
      writeFileSync(join(skillsFolder, name, "scripts", `step${index}.py`), scriptFor(`${name} ${index}`));
  }

  const rows: (string | number)[][] = [["Audit", "Files scanned", "ms"]];
  async function measure(label: string): Promise<void> {
    const started = performance.now();
    const { scanned_files } = await runAudit.run(new Project(host, folder), {}, { surface: "cli" });
    rows.push([label, scanned_files, (performance.now() - started).toFixed(0)]);
  }
  await measure("First");
  await measure("Repeated");
  appendFileSync(join(skillsFolder, names[0]!, "scripts", "step0.py"), "print(1)\n");
  await measure("After one edit");
  printTable(`Auditing ${SKILLS} skills with ${SKILLS * SCRIPTS_EACH} Python scripts`, rows);
}

function scriptFor(title: string): string {
  const step = (index: number): string =>
    `def step_${index}(path):\n    rows = json.loads(Path(path).read_text())\n    kept = [row for row in rows if row.get("size", 0) > ${index}]\n    Path(path).write_text(json.dumps(kept))\n`;
  const steps = Array.from({ length: FUNCTIONS_EACH }, (_, index) => step(index));
  return [`"""${title}"""\nimport json\nfrom pathlib import Path\n`, ...steps].join("\n");
}

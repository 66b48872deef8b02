import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "../src/core/system/errors";

interface Section {
  run(dataFolder: string): Promise<void>;
}

const sectionFolder = join(__dirname, "sections");
const sections = readdirSync(sectionFolder).map((file) => basename(file, ".ts"));

async function main([typedFolder, ...chosen]: string[]): Promise<void> {
  const usage = `Usage: npm run bench -- <data folder> [section...]\nSections: ${sections.join(", ")}`;
  if (!typedFolder) throw new Error(usage);
  // npm starts a script in the package's folder, wherever the command was typed.
  const dataFolder = resolve(process.env.INIT_CWD ?? ".", typedFolder);
  if (!existsSync(join(dataFolder, "pool.jsonl.gz"))) {
    throw new Error(`${dataFolder} has no pool.jsonl.gz. docs/performance.md describes the data.\n${usage}`);
  }
  const unknown = chosen.find((name) => !sections.includes(name));
  if (unknown) throw new Error(`There is no section "${unknown}".\n${usage}`);
  if (chosen.length === 1) {
    const section = (await import(pathToFileURL(join(sectionFolder, `${chosen[0]}.ts`)).href)) as Section;
    return section.run(dataFolder);
  }
  // Each section gets a process of its own, because the heap that one leaves would slow the next.
  for (const name of chosen.length > 0 ? chosen : sections) {
    execFileSync(process.execPath, [...process.execArgv, __filename, dataFolder, name], { stdio: "inherit" });
  }
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});

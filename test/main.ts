/** `npm test` runs every step below. `npm test -- editor ui` runs just those. */
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { sync as spawnSync } from "cross-spawn";
import { installSystemPrograms, withDisplay } from "./support/machine";

interface Tally {
  passed: number;
  failed: number;
}

const TALLY_FILE = resolve("out", "tally.json");
const MOCHA = ["mocha", "--exit", "--reporter", "./test/support/tally-reporter.ts"];
const OUTSIDE_CORE = "test/{editor,ui,opt-in,oracles}/**";

const STEPS: Record<string, string[]> = {
  lint: ["npm", "run", "--silent", "lint"],
  types: ["npm", "run", "--silent", "typecheck"],
  core: [...MOCHA, "--ignore", OUTSIDE_CORE, "test/**/*.test.ts"],
  editor: ["tsx", "test/editor/main.ts"],
  ui: [...MOCHA, "--timeout", "240000", "test/ui/**/*.test.ts"],
};

/** A step that fails with no failed test, as lint or a crash does, counts as one failure. */
function runStep(name: string): Tally {
  console.log(`\n=== ${name} ===`);
  rmSync(TALLY_FILE, { force: true });
  const [command, ...args] = name === "editor" || name === "ui" ? withDisplay(STEPS[name]!) : STEPS[name]!;
  const env = { ...process.env, SKILLDECK_TEST_TALLY: TALLY_FILE };
  const { status } = spawnSync(command!, args, { stdio: "inherit", env });
  const tally: Tally = existsSync(TALLY_FILE) ? JSON.parse(readFileSync(TALLY_FILE, "utf8")) : { passed: 0, failed: 0 };
  return { passed: tally.passed, failed: Math.max(tally.failed, status === 0 ? 0 : 1) };
}

function main(names: string[]): number {
  const unknown = names.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown) {
    console.error(`There is no step "${unknown}". The steps: ${Object.keys(STEPS).join(", ")}.`);
    return 1;
  }
  installSystemPrograms();
  mkdirSync("out", { recursive: true });
  if (spawnSync("npm", ["run", "--silent", "package"], { stdio: "inherit" }).status !== 0) return 1;
  const results = names.map((name) => ({ name, ...runStep(name) }));
  const total = (key: keyof Tally): number => results.reduce((sum, result) => sum + result[key], 0);
  console.log();
  for (const { name, failed } of results) console.log(`${name.padEnd(7)}${failed ? "FAILED" : "ok"}`);
  console.log(`${total("passed")} passed, ${total("failed")} failed`);
  return total("failed") === 0 ? 0 : 1;
}

process.exitCode = main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STEPS));

/** `npm test` runs every step below. `npm test -- unit ui` runs just those. */
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { sync as spawnSync } from "cross-spawn";
import { installSystemPrograms, withDisplay } from "./support/machine";

interface Tally {
  passed: number;
  failed: number;
}

interface Step {
  command: string[];
  /** The npm script that makes what it tests. A step that needs the package may also install system programs. */
  needs?: "build" | "package";
  opensEditor?: boolean;
}

const TALLY_FILE = resolve("out", "tally.json");
const MOCHA = ["mocha", "--exit", "--reporter", "./test/support/tally-reporter.ts"];
/** Mocha leaves one core unused by default, which on two cores means that nothing runs in parallel. */
const PARALLEL_MOCHA = [...MOCHA, "--parallel", "--jobs", String(availableParallelism())];
const NOT_INTEGRATION = "test/{core,editor,ui,opt-in,oracles,windows}/**";

const STEPS: Record<string, Step> = {
  lint: { command: ["npm", "run", "--silent", "lint"] },
  types: { command: ["npm", "run", "--silent", "typecheck"] },
  unit: { command: [...PARALLEL_MOCHA, "test/core/**/*.test.ts"], needs: "build" },
  integration: { command: [...PARALLEL_MOCHA, "--ignore", NOT_INTEGRATION, "test/**/*.test.ts"], needs: "package" },
  // An editor and its browser already use several processes, so these two run one file at a time.
  editor: { command: ["tsx", "test/editor/main.ts"], needs: "package", opensEditor: true },
  ui: { command: [...MOCHA, "--timeout", "240000", "test/ui/**/*.test.ts"], needs: "package", opensEditor: true },
};

/** Makes what the steps need, and says whether that worked. Packaging includes the build. */
function prepare(steps: Step[]): boolean {
  const script = ["package", "build"].find((name) => steps.some(({ needs }) => needs === name));
  if (script === "package") installSystemPrograms();
  mkdirSync("out", { recursive: true });
  return !script || spawnSync("npm", ["run", "--silent", script], { stdio: "inherit" }).status === 0;
}

/** A step that fails with no failed test, as lint or a crash does, counts as one failure. */
function runStep(name: string): Tally {
  console.log(`\n=== ${name} ===`);
  rmSync(TALLY_FILE, { force: true });
  const { command, opensEditor } = STEPS[name]!;
  const [program, ...args] = opensEditor ? withDisplay(command) : command;
  const env = { ...process.env, SKILLDECK_TEST_TALLY: TALLY_FILE };
  const { status } = spawnSync(program!, args, { stdio: "inherit", env });
  const tally: Tally = existsSync(TALLY_FILE) ? JSON.parse(readFileSync(TALLY_FILE, "utf8")) : { passed: 0, failed: 0 };
  return { passed: tally.passed, failed: Math.max(tally.failed, status === 0 ? 0 : 1) };
}

function main(names: string[]): number {
  const unknown = names.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown) {
    console.error(`There is no step "${unknown}". The steps: ${Object.keys(STEPS).join(", ")}.`);
    return 1;
  }
  if (!prepare(names.map((name) => STEPS[name]!))) return 1;
  const results = names.map((name) => ({ name, ...runStep(name) }));
  const total = (key: keyof Tally): number => results.reduce((sum, result) => sum + result[key], 0);
  console.log();
  for (const { name, failed } of results) console.log(`${name.padEnd(13)}${failed ? "FAILED" : "ok"}`);
  console.log(`${total("passed")} passed, ${total("failed")} failed`);
  return total("failed") === 0 ? 0 : 1;
}

process.exitCode = main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STEPS));

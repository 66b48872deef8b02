/**
 * `npm run test:windows` runs this folder's tests in the Windows build of Node, under Wine. Any arguments go to Mocha, as
 * in `npm run test:windows -- --grep hooks`.
 */
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { messageOf } from "../../src/core/system/errors";
import { checkout } from "../support/sandbox";
import { Wine } from "./wine";

const TEST_TIMEOUT_MS = 300_000;

/** Puts the product and the tests in `folder`. The tests are bundled, since tsx needs a build of esbuild for Windows. */
function deploy(folder: string): void {
  for (const part of ["dist", "skill", "package.json"])
    cpSync(join(checkout, part), join(folder, part), { recursive: true, filter: (path) => !path.endsWith(".cache") });
  buildSync({
    absWorkingDir: checkout,
    entryPoints: ["test/windows/*.test.ts", "test/support/tally-reporter.ts"],
    outdir: join(folder, "test"),
    bundle: true,
    platform: "node",
    packages: "external",
    logLevel: "error",
  });
  // Only the tests can reach this link, so the product has to do without the packages, as it does for a user.
  symlinkSync(realpathSync(join(checkout, "node_modules")), join(folder, "test", "node_modules"));
}

async function runTests(wine: Wine, mochaArgs: string[]): Promise<{ passed: number; failed: number }> {
  // Every temporary home and project is made in `temporary`, so all of their paths have a space and an accent.
  const root = join(wine.drive, "Zoë Müller");
  const [product, temporary, tally] = [join(root, "Skill deck"), join(root, "Temp"), join(root, "tally.json")];
  rmSync(root, { recursive: true, force: true });
  mkdirSync(temporary, { recursive: true });
  deploy(product);
  const mocha = [
    "test/node_modules/mocha/bin/mocha.js",
    "--exit",
    "--forbid-pending",
    "--timeout",
    `${TEST_TIMEOUT_MS}`,
  ];
  const code = await wine.node(
    [...mocha, "--reporter", "./test/support/tally-reporter.js", ...mochaArgs, "test/windows"],
    product,
    { SKILLDECK_TEST_TEMP: wine.windowsPath(temporary), SKILLDECK_TEST_TALLY: wine.windowsPath(tally) },
  );
  const { passed = 0, failed = 0 } = existsSync(tally) ? JSON.parse(readFileSync(tally, "utf8")) : {};
  return { passed, failed: Math.max(failed, code === 0 ? 0 : 1) };
}

async function main(): Promise<void> {
  const wine = new Wine();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  process.prependOnceListener("exit", () => wine.stop());
  let tally = { passed: 0, failed: 1 };
  try {
    wine.install();
    tally = await runTests(wine, process.argv.slice(2));
  } catch (error) {
    console.error(messageOf(error));
  }
  console.log(`${tally.passed} passed, ${tally.failed} failed`);
  process.exitCode = tally.failed === 0 ? 0 : 1;
}

void main();

// Checks Skilldeck against the real clients. Words narrow the run to the checks whose names hold them all.
// With --record, what the clients did is saved in test/fixtures, for "npm test" to replay.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../support/sandbox";
import { assertBudgetAgrees, assertWhyAgrees } from "./agreement";
import { EVALS } from "./evals";
import { HOOKS } from "./hooks";
import { LOCK_FILES } from "./npx-skills";
import { observeCatalog, observeLoading } from "./observe";
import { CATALOGS, LOADING, prepare, runsOf } from "./scenarios";
import { WIRING } from "./wiring";

const RECORD = join(checkout, "test", "fixtures", "recorded-clients.json");
const recorded = existsSync(RECORD) ? JSON.parse(readFileSync(RECORD, "utf8")) : {};
const words = process.argv.slice(2).filter((word) => word !== "--record");

function checksOf(kind, scenarios, observe, assertAgrees, describe) {
  return runsOf(scenarios).map(({ scenario, client }) => {
    const name = `${kind} ${scenario.id} ${client}`;
    async function run() {
      const sandbox = await prepare(scenario, client);
      recorded[name] = await observe(sandbox, client, scenario);
      return describe(await assertAgrees(sandbox, client, scenario, recorded[name]));
    }
    return { name, run };
  });
}

async function main() {
  const checks = [
    ...checksOf("why", LOADING, observeLoading, assertWhyAgrees, (compared) => `${compared} skills`),
    ...checksOf("budget", CATALOGS, observeCatalog, assertBudgetAgrees, (error) => `${(100 * error).toFixed(2)}% off`),
    ...WIRING,
    ...HOOKS,
    ...EVALS,
    ...LOCK_FILES,
  ].filter(({ name }) => words.every((word) => name.includes(word)));
  assert.ok(checks.length > 0, "No check has such a name.");
  let failed = 0;
  for (const { name, run } of checks) {
    try {
      console.log(`ok    ${name}: ${await run()}`);
    } catch (error) {
      failed++;
      console.log(`FAIL  ${name}: ${error.message}`);
    }
  }
  if (process.argv.includes("--record")) writeFileSync(RECORD, `${JSON.stringify(recorded, null, 1)}\n`);
  console.log(`${checks.length - failed} of ${checks.length} checks passed.`);
  process.exitCode = Number(failed > 0);
}

void main();

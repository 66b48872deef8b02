import { existsSync, readFileSync, writeFileSync } from "node:fs";
import Mocha from "mocha";

/** Mocha's usual report. It also adds its counts to the file from which `npm test` prints its last line. */
export default class TallyReporter extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const file = process.env.SKILLDECK_TEST_TALLY;
    if (!file) return;
    runner.once("end", () => {
      const { passed = 0, failed = 0 } = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
      writeFileSync(file, JSON.stringify({ passed: passed + this.stats.passes, failed: failed + this.stats.failures }));
    });
  }
}

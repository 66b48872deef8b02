import assert from "node:assert/strict";
import { cliPath, skill } from "../support/sandbox";
import { ledgerOf, untilGone } from "../support/scripts";
import { CONFIG, FOREIGN_TEXT, QUIET_POWERSHELL, runHidden, windowsSandbox } from "./sandbox";

const withScript = (name, text) =>
  windowsSandbox({
    ...skill("demo", "A demo.", { files: { [`scripts/${name}`]: text } }),
    [CONFIG]: { json: { tools: { env: Object.keys(QUIET_POWERSHELL) } } },
  });

describe("a script", () => {
  const ARGUMENTS = ["C:\\My Files\\Zoë\\", 'say "hi" & %PATH% $HOME'];
  /** Each prints the text and then its arguments, one on each line, and exits with 3. */
  const ECHOES = {
    js: `console.log(["${FOREIGN_TEXT}", ...process.argv.slice(2)].join("\\n")); process.exitCode = 3;`,
    py: `import sys\r\nprint("${FOREIGN_TEXT}", *sys.argv[1:], sep="\\n")\r\nsys.exit(3)\r\n`,
    ps1: `Write-Output "${FOREIGN_TEXT}"\r\n$args | Write-Output\r\nexit 3\r\n`,
  };
  for (const [extension, text] of Object.entries(ECHOES)) {
    it(`in a .${extension} file keeps its arguments, its text outside ASCII and its exit code`, async () => {
      const sandbox = withScript(`echo.${extension}`, text);
      const run = ["tools", "run", "demo__echo", "--timeout-ms", "200000", "--json", "--", ...ARGUMENTS];
      // Wine gives a hidden console no title, and Node aborts if it is asked for an empty one.
      const json = JSON.parse((await runHidden(sandbox, [process.execPath, "--title=test", cliPath, ...run])).stdout);
      assert.deepEqual(
        [json.stdout?.trimEnd().split(/\r?\n/), json.stderr, json.status],
        [[FOREIGN_TEXT, ...ARGUMENTS], "", 3],
        JSON.stringify(json),
      );
    });
  }

  it("is ended at its timeout, although Wine's taskkill rejects /T", async () => {
    const sandbox = withScript("wait.js", "console.log(process.pid); setInterval(() => {}, 1000);");
    const { json } = await sandbox.cli(["tools", "run", "demo__wait", "--timeout-ms", "10000", "--json"]);
    assert.equal(ledgerOf(sandbox).at(-1).outcome, "timeout");
    assert.match(json.stdout, /^\d+/);
    await untilGone([Number(json.stdout)]);
  });

  it("is recorded once for each of several runs at once", async () => {
    const sandbox = withScript("echo.js", "console.log(process.argv[2]);");
    await Promise.all(["a", "b", "c"].map((word) => sandbox.succeed("tools", "run", "demo__echo", "--", word)));
    const runs = ledgerOf(sandbox).map(({ args, outcome }) => `${args} ${outcome}`);
    assert.deepEqual(runs.sort(), ["a ok", "b ok", "c ok"]);
  });
});

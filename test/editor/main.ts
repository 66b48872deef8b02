/** Runs this folder's tests inside a real extension host. Arguments narrow them to the files that have those words. */
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTests } from "@vscode/test-electron";
import { buildSync } from "esbuild";
import { quote } from "shlex";
import { createProfile } from "../support/editor-launch";
import { desktopExecutable, usesCodeServer } from "../support/editor-programs";
import { installScriptedModel } from "../support/editor-scripted-model/install";
import { checkout, createSandbox } from "../support/sandbox";

const bundles = join(checkout, "out", "editor");

function bundleTests(words) {
  const wanted = (name) =>
    name.endsWith(".test.ts") && (words.length === 0 || words.some((word) => name.includes(word)));
  rmSync(bundles, { recursive: true, force: true });
  buildSync({
    entryPoints: ["suite.ts", ...readdirSync(__dirname).filter(wanted)].map((name) => join(__dirname, name)),
    outdir: bundles,
    bundle: true,
    platform: "node",
    packages: "external",
    external: ["vscode"],
  });
}

/** test-electron starts one executable, so code-server and its browser stand behind a script. */
function codeServerExecutable(folder) {
  const file = join(folder, "code");
  const command = [process.execPath, "--require", require.resolve("tsx/cjs"), join(__dirname, "code-server.ts")];
  writeFileSync(file, `#!/bin/sh\nexec ${command.map(quote).join(" ")} "$@"\n`, { mode: 0o755 });
  return file;
}

async function main() {
  bundleTests(process.argv.slice(2));
  const sandbox = createSandbox();
  const root = join(sandbox.root, "editor");
  const profile = createProfile(root);
  installScriptedModel(root);
  // Whatever points at the real user's skills, state or keys must not reach the editor.
  const cleared = Object.keys(process.env).filter((key) => !/^(SKILLDECK_TEST_|DISPLAY$|XAUTHORITY$|TE?MP)/.test(key));
  await runTests({
    vscodeExecutablePath: usesCodeServer() ? codeServerExecutable(root) : await desktopExecutable(),
    extensionDevelopmentPath: checkout,
    extensionTestsPath: join(bundles, "suite.js"),
    extensionTestsEnv: { ...Object.fromEntries(cleared.map((key) => [key, undefined])), ...sandbox.env },
    launchArgs: [sandbox.folder, ...profile, "--use-inmemory-secretstorage"],
  });
}

main().catch((error) => {
  console.error(String(error));
  process.exitCode = 1;
});

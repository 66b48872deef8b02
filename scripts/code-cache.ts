import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import * as esbuild from "esbuild";

const SAVE_ON_EXIT = `const { script, cacheFile } = require(process.argv[1]);
process.on("exit", () => require("node:fs").writeFileSync(cacheFile, script.createCachedData()));`;

/** Moves the bundled dist/cli.js behind src/cli/launch.ts, and saves the code that V8 compiles for one `compose`. */
export function addCodeCache(): void {
  for (const file of readdirSync("dist")) if (file.endsWith(".cache")) rmSync(join("dist", file));
  // A script that is started from a cache has no `import()`. In a bundle, only Node's own modules are left to import.
  const bundle = readFileSync("dist/cli.js", "utf8")
    .replace(/^#!.*/, "")
    .replace(/\bimport\("([\w:/]+)"\)/g, (call, id: string) => (isBuiltin(id) ? `__importBuiltin("${id}")` : call));
  const opening = "(function (exports, require, module, __filename, __dirname) {";
  const closing = "async function __importBuiltin(id) { return require(id); } })";
  writeFileSync("dist/cli-main.js", `${opening}${bundle}\n${closing}`);
  esbuild.buildSync({ entryPoints: ["src/cli/launch.ts"], outfile: "dist/cli.js", platform: "node", format: "cjs" });

  const home = mkdtempSync(join(tmpdir(), "skilldeck-build-"));
  const env = { SystemRoot: process.env.SystemRoot, HOME: home, USERPROFILE: home };
  const compose = [
    resolve("dist/cli.js"),
    "compose",
    "summarise this CSV file",
    "--dirs",
    resolve("examples/.agents/skills"),
  ];
  try {
    execFileSync(process.execPath, ["--eval", SAVE_ON_EXIT, ...compose], { cwd: home, env });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

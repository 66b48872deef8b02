import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync } from "node:fs";
import * as esbuild from "esbuild";
import { sha256 } from "../src/core/system/disk";
import { addCodeCache } from "./code-cache";
import { writeNotices } from "./notices";

const watching = process.argv.includes("--watch");

const shared: esbuild.BuildOptions = { bundle: true, outdir: "dist", minify: !watching, sourcemap: watching };

const builds: esbuild.BuildOptions[] = [
  {
    ...shared,
    entryPoints: {
      extension: "src/extension.ts",
      cli: "src/cli/main.ts",
      "index-worker": "src/core/routing/index-worker.ts",
      "semantic-worker": "src/core/semantic/worker.ts",
      "semantic-builder": "src/core/semantic/builder.ts",
    },
    platform: "node",
    target: "node20.19",
    external: ["vscode"],
    // jsonc-parser's `main` is a UMD file whose requires esbuild cannot follow.
    mainFields: ["module", "main"],
    banner: { js: 'const moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
    define: { "import.meta.url": "moduleUrl" },
  },
  {
    ...shared,
    entryPoints: { webview: "webview/main.tsx" },
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    loader: { ".ttf": "file" },
  },
];

function copyGrammars(): void {
  for (const grammar of ["", "-python", "-bash", "-javascript", "-typescript", "-powershell"]) {
    const file = `tree-sitter${grammar}.wasm`;
    cpSync(`node_modules/@vscode/tree-sitter-wasm/wasm/${file}`, `dist/grammars/${file}`);
  }
}

/** The compiler takes longer than the rest of the build, so its output is kept for as long as the source is the same. */
function compileKernels(): void {
  const source = "wasm/kernels.ts";
  const options = ["-O3", "--enable", "simd", "--runtime", "stub", "--importMemory"];
  const compiled = `node_modules/.cache/kernels/${sha256(readFileSync(source, "utf8") + options.join())}.wasm`;
  if (!existsSync(compiled)) {
    const compiler = "node_modules/assemblyscript/bin/asc.js";
    execFileSync(process.execPath, [compiler, source, "--outFile", compiled, ...options], { stdio: "inherit" });
  }
  cpSync(compiled, "dist/kernels.wasm");
}

async function main(): Promise<void> {
  copyGrammars();
  compileKernels();
  cpSync("node_modules/node-sqlite3-wasm/dist/node-sqlite3-wasm.wasm", "dist/node-sqlite3-wasm.wasm");
  if (watching) {
    for (const build of builds) await (await esbuild.context({ ...build, logLevel: "info" })).watch();
    return;
  }
  const results = await Promise.all(builds.map((build) => esbuild.build({ ...build, metafile: true })));
  writeNotices(results.map(({ metafile }) => metafile));
  addCodeCache();
  chmodSync("dist/cli.js", 0o755);
}

main().catch((error: unknown) => {
  console.error(String(error));
  process.exitCode = 1;
});

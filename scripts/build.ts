import { chmodSync, cpSync, existsSync } from "node:fs";
import * as esbuild from "esbuild";

const watching = process.argv.includes("--watch");

const shared: esbuild.BuildOptions = { bundle: true, outdir: "dist", minify: !watching, sourcemap: watching };

const present = (entries: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));

const builds: esbuild.BuildOptions[] = [
  {
    ...shared,
    entryPoints: present({
      extension: "src/extension.ts",
      cli: "src/cli/main.ts",
      "index-worker": "src/core/routing/index-worker.ts",
    }),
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
    entryPoints: present({ webview: "webview/main.tsx" }),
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

async function main(): Promise<void> {
  copyGrammars();
  if (watching) {
    for (const build of builds) await (await esbuild.context({ ...build, logLevel: "info" })).watch();
    return;
  }
  await Promise.all(builds.map((build) => esbuild.build(build)));
  chmodSync("dist/cli.js", 0o755);
}

main().catch((error: unknown) => {
  console.error(String(error));
  process.exitCode = 1;
});

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, readFileSync } from "node:fs";

/** Puts the WebAssembly files that the bundles load into dist/. */
export function copyAssets(): void {
  for (const grammar of ["", "-python", "-bash", "-javascript", "-typescript", "-powershell"]) {
    const file = `tree-sitter${grammar}.wasm`;
    cpSync(`node_modules/@vscode/tree-sitter-wasm/wasm/${file}`, `dist/grammars/${file}`);
  }
  cpSync("node_modules/node-sqlite3-wasm/dist/node-sqlite3-wasm.wasm", "dist/node-sqlite3-wasm.wasm");
  cpSync(compileKernels(), "dist/kernels.wasm");
}

/** The compiler takes longer than the rest of the build, so its output is kept for as long as the source is the same. */
function compileKernels(): string {
  const source = "wasm/kernels.ts";
  const options = ["-O3", "--enable", "simd", "--runtime", "stub", "--importMemory"];
  const digest = createHash("sha256").update(readFileSync(source)).update(options.join()).digest("hex");
  const compiled = `node_modules/.cache/kernels/${digest}.wasm`;
  if (!existsSync(compiled)) {
    const compiler = "node_modules/assemblyscript/bin/asc.js";
    execFileSync(process.execPath, [compiler, source, "--outFile", compiled, ...options], { stdio: "inherit" });
  }
  return compiled;
}

import { cpSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";

/** Puts the extension beside this file into the profile under `root`, where an editor finds it at its first start. */
export function installScriptedModel(root) {
  const folder = join(root, "extensions", "tests.scripted-model-1.0.0");
  const outfile = join(folder, "extension.js");
  buildSync({ entryPoints: [join(__dirname, "extension.ts")], outfile, platform: "node", format: "cjs" });
  cpSync(join(__dirname, "manifest.json"), join(folder, "package.json"));
}

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Adds an extension with this source to the editor's profile, where the editor finds it at its first start. */
export function installProbe(root, source, commands = []) {
  const folder = join(root, "editor", "extensions", "tests.probe-1.0.0");
  const manifest = {
    name: "probe",
    publisher: "tests",
    version: "1.0.0",
    engines: { vscode: "^1.104.0" },
    main: "probe.js",
    activationEvents: ["*"],
    contributes: { commands: commands.map((name) => ({ command: `probe.${name}`, title: `Probe: ${name}` })) },
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  writeFileSync(join(folder, "probe.js"), source);
}

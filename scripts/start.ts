import { resolve } from "node:path";
import { sync as spawnSync } from "cross-spawn";
import which from "which";

const REQUEST = "write release notes for the changes since the last tag";
const examples = resolve("examples");
const vsix = resolve("skilldeck.vsix");

function run(command: string, args: string[], { cwd = ".", quiet = false } = {}): boolean {
  return spawnSync(command, args, { cwd, stdio: ["inherit", quiet ? "ignore" : "inherit", "inherit"] }).status === 0;
}

function openInEditor(): boolean {
  const editor = ["code", "code-server"].find((name) => which.sync(name, { nothrow: true }));
  if (!editor) return false;
  console.log(`\nInstalling the extension in ${editor}, and opening examples/. Skilldeck is in the activity bar.`);
  return run(editor, ["--install-extension", vsix, "--force"]) && run(editor, [examples]);
}

function main(): number {
  console.log("Building skilldeck.vsix…");
  if (!run("npm", ["run", "--silent", "package"], { quiet: true })) return 1;
  console.log(`\nexamples$ skilldeck compose "${REQUEST}"\n`);
  if (!run(process.execPath, [resolve("dist/cli.js"), "compose", REQUEST], { cwd: examples })) return 1;
  if (!openInEditor()) {
    console.log(`\nTo use the extension, run "Extensions: Install from VSIX…" in VS Code and choose\n  ${vsix}`);
    console.log(`Then open the folder\n  ${examples}`);
  }
  return 0;
}

process.exitCode = main();

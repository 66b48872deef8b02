import { spawnSync } from "node:child_process";
import which from "which";
import { findChromium, usesCodeServer } from "./editor-programs";

/** Installs through apt what the tests need and this machine lacks. Where it cannot, it says what is missing. */
export function installSystemPrograms(): void {
  if (process.platform !== "linux") return;
  const lacking = {
    bubblewrap: !has("bwrap"),
    "python3 python3-pip": spawnSync("python3", ["-m", "pip", "--version"]).status !== 0,
    chromium: usesCodeServer() && !findChromium(),
    "xvfb xauth": needsVirtualDisplay() && !has("xvfb-run"),
  };
  const packages = Object.entries(lacking).flatMap(([names, lacks]) => (lacks ? names.split(" ") : []));
  if (packages.length === 0) return;
  console.log(`Installing ${packages.join(", ")}…`);
  aptGet(["update"]);
  if (!aptGet(["install", "--yes", "--no-install-recommends", ...packages]))
    console.warn(`Could not install ${packages.join(", ")}. The tests that need them will fail until you do.`);
}

/** Desktop VS Code needs a screen, which a Linux server lacks. */
export function withDisplay(command: string[]): string[] {
  return needsVirtualDisplay()
    ? ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x800x24", ...command]
    : command;
}

function needsVirtualDisplay(): boolean {
  return process.platform === "linux" && !usesCodeServer() && !process.env.DISPLAY;
}

export function aptGet(args: string[]): boolean {
  const asRoot = process.getuid?.() === 0 ? [] : ["sudo", "--non-interactive"];
  const [command, ...rest] = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
  return spawnSync(command!, rest, { stdio: ["ignore", "ignore", "inherit"] }).status === 0;
}

function has(program: string): boolean {
  return which.sync(program, { nothrow: true }) !== null;
}

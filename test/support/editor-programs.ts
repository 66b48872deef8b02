import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import which from "which";
import { toolCache } from "./outside-tools";

// The in-host runner relies on two hooks that are internal to VS Code, so both versions are pinned.
const CODE_SERVER_VERSION = "4.114.0";
const DESKTOP_VERSION = "1.114.0";

const codeServer = join(toolCache, `code-server-${CODE_SERVER_VERSION}`);
const codeServerEntry = join(codeServer, "share", "code-server", "out", "node", "entry.js");

/** code-server where conda-forge can supply it, and elsewhere desktop VS Code. */
export function usesCodeServer() {
  return (
    process.platform === "linux" &&
    (existsSync(codeServerEntry) || Boolean(which.sync("micromamba", { nothrow: true })))
  );
}

/** The command that starts code-server, installing it first if need be. Its own wrapper splits arguments at spaces. */
export function codeServerCommand() {
  if (!existsSync(codeServerEntry)) {
    const args = ["create", "-y", "-q", "-p", codeServer, "-c", "conda-forge", `code-server=${CODE_SERVER_VERSION}`];
    execFileSync("micromamba", args, { stdio: "inherit" });
  }
  return [join(codeServer, "bin", "node"), codeServerEntry];
}

export async function desktopExecutable() {
  const { downloadAndUnzipVSCode } = await import("@vscode/test-electron");
  return downloadAndUnzipVSCode({ version: DESKTOP_VERSION, cachePath: join(toolCache, "vscode") });
}

export function findChromium() {
  const installed = ["chromium", "chromium-browser", "google-chrome"].map((name) =>
    which.sync(name, { nothrow: true }),
  );
  return [...installed, chromium.executablePath()].find((file) => file && existsSync(file));
}

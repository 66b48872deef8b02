import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { _electron, chromium } from "playwright-core";
import { codeServerCommand, desktopExecutable, findChromium } from "./editor-programs";

/** An editor on two busy cores can take over half a minute to start. */
export const PATIENCE_MS = 90_000;

const VIEWPORT = { width: 1280, height: 800 };

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "security.workspace.trust.startupPrompt": "never",
  "extensions.ignoreRecommendations": true,
  "extensions.autoUpdate": false,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "git.enabled": false,
  "files.simpleDialog.enable": true,
  "window.dialogStyle": "custom",
};

/** Makes an empty editor profile under `root`, and returns the arguments that select it. */
export function createProfile(root, settings = {}) {
  const userData = join(root, "user-data");
  mkdirSync(join(userData, "User"), { recursive: true });
  writeFileSync(join(userData, "User", "settings.json"), JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2));
  return [`--user-data-dir=${userData}`, `--extensions-dir=${join(root, "extensions")}`];
}

/** Starts code-server and a browser. The page is still blank: the caller opens `url` with its own query. */
export async function launchCodeServer({ root, profile, env, extensions = [], trusted }) {
  const [node, entry] = codeServerCommand();
  const config = join(root, "code-server.yaml");
  writeFileSync(config, "auth: none\n");
  const base = [entry, `--config=${config}`, ...profile];
  const options = { env: { ...env, EXTENSIONS_GALLERY: "{}" } };
  if (extensions.length > 0) await promisify(execFile)(node, [...base, ...installing(extensions)], options);

  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy", ...trustArguments(trusted)];
  const server = spawn(node, [...base, "--bind-addr=127.0.0.1:0", ...quiet], { ...options, detached: true });
  const exited = once(server, "exit");
  const stopServer = () => server.exitCode === null && process.kill(-server.pid, "SIGKILL");
  process.once("exit", stopServer);
  const [url, browser] = await Promise.all([addressOf(server), launchChromium()]);
  const page = await browser.newPage({ viewport: VIEWPORT, permissions: ["clipboard-read", "clipboard-write"] });

  async function close() {
    process.off("exit", stopServer);
    stopServer();
    await Promise.all([browser.close(), exited]);
  }
  return { url, page, close };
}

export async function launchDesktop({ profile, env, extensions, trusted, target }) {
  const { resolveCliArgsFromVSCodeExecutablePath } = await import("@vscode/test-electron");
  const executablePath = await desktopExecutable();
  const [cli] = resolveCliArgsFromVSCodeExecutablePath(executablePath);
  await promisify(execFile)(cli, [...profile, ...installing(extensions)], { shell: process.platform === "win32" });
  const quiet = ["--no-sandbox", "--skip-release-notes", "--use-inmemory-secretstorage", ...trustArguments(trusted)];
  const args = [...profile, ...quiet, ...(target ? [target] : [])];
  const { DISPLAY, XAUTHORITY } = process.env;
  const app = await _electron.launch({ executablePath, args, env: { DISPLAY, XAUTHORITY, ...env } });
  const page = await app.firstWindow();
  await page.setViewportSize(VIEWPORT);
  return { page, close: () => app.close() };
}

function installing(extensions) {
  return extensions.map((file) => `--install-extension=${file}`);
}

function trustArguments(trusted) {
  return trusted ? ["--disable-workspace-trust"] : [];
}

function addressOf(server) {
  return new Promise((resolve, reject) => {
    let output = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        const address = /listening on (http:\S+)/.exec((output += chunk));
        if (address) resolve(address[1]);
      });
    }
    server.on("exit", () => reject(new Error(`code-server ended before it listened:\n${output}`)));
  });
}

function launchChromium() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("These tests need Chromium. Install it, or run `npm test`, which tries to.");
  const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  return chromium.launch({ executablePath, args });
}

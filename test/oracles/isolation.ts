import { spawn } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { toolCache } from "../support/outside-tools";

const LIMIT_MS = 180_000;

/**
 * Runs a client with no network, no account and a clean environment. It sees the system's programs, the installed
 * clients and the sandbox, and can write only to the sandbox. Its input stays open until its output matches `until`.
 */
export function runIsolated(sandbox, command, { env = {}, input = "", until = undefined, readable = [] } = {}) {
  const node = dirname(realpathSync(process.execPath));
  const mounts = ["/usr", "/bin", "/lib", "/lib64", "/etc/ssl", "/etc/passwd", node, toolCache, ...readable];
  const args = [
    ..."--unshare-all --die-with-parent --new-session --dev /dev --proc /proc --tmpfs /tmp".split(" "),
    ...mounts.filter((path) => existsSync(path)).flatMap((path) => ["--ro-bind", realpathSync(path), path]),
    ...["--bind", sandbox.root, sandbox.root, "--chdir", sandbox.folder, "--", ...command],
  ];
  const child = spawn("bwrap", args, {
    env: { HOME: sandbox.home, PATH: `${node}:/usr/bin:/bin`, LANG: "C.UTF-8", NO_COLOR: "1", ...env },
    timeout: LIMIT_MS,
  });
  const output = { stdout: "", stderr: "" };
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output.stdout += text;
    if (until?.test(output.stdout)) child.stdin.end();
  });
  child.stdin.on("error", () => undefined).write(input);
  if (!until) child.stdin.end();
  return new Promise((resolve, reject) => {
    child.on("error", (error) => reject(new Error(`These tests need Linux and bubblewrap: ${error.message}`)));
    child.on("close", (code) => (code === null ? reject(new Error(`${command[0]} timed out.`)) : resolve(output)));
  });
}

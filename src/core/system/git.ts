import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { hasCode, messageOf, UserError } from "./errors";
import type { Host } from "./host";
import { maskSecrets } from "./redact";

const TIMEOUT_MS = 10 * 60_000;

/** Runs the user's own git, so that their SSH keys and credential helpers work. Returns what it printed. */
export async function git(host: Host, cwd: string, args: string[], signal?: AbortSignal): Promise<string> {
  // Inside a git hook these point at the hook's repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...inherited } = host.env;
  // A URL can come from a cloned project, and git's other transports run programs.
  const env = { GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file", ...inherited, GIT_TERMINAL_PROMPT: "0" };
  try {
    return (await promisify(execFile)("git", args, { cwd, env, signal, timeout: TIMEOUT_MS, maxBuffer: 1 << 28 }))
      .stdout;
  } catch (error) {
    signal?.throwIfAborted();
    if (hasCode(error, "ENOENT")) throw new UserError("no-git", "This needs git, which is not on the PATH.");
    throw new UserError(
      "git-failed",
      `git failed: ${maskSecrets((error as { stderr?: string }).stderr?.trim() || messageOf(error))}`,
    );
  }
}

import { execFile } from "node:child_process";
import type { Caller } from "./caller";
import { hasCode, UserError } from "./errors";
import type { Environment, Host } from "./host";
import { maskSecrets } from "./redact";

const TIMEOUT_MS = 10 * 60 * 1000;
const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;
/** Set when Skilldeck runs inside a git hook, where they name some other repository. */
const INHERITED_PLACES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|\w*OBJECT_DIRECTOR\w+)$/;

/** The user's own git, so that their keys and credential helpers work. */
export class Git {
  constructor(
    private readonly host: Host,
    private readonly caller: Caller,
    readonly folder: string,
    private readonly env: Environment = {},
  ) {}

  with(env: Environment, folder = this.folder): Git {
    return new Git(this.host, this.caller, folder, { ...this.env, ...env });
  }

  async run(args: string[], input?: string | Buffer): Promise<string> {
    return (await this.bytes(args, input)).toString().replace(/\n$/, "");
  }

  /** For a question that git answers with "no" by failing. */
  ask(args: string[]): Promise<string | undefined> {
    return this.run(args).catch((error: unknown) => {
      if (error instanceof UserError && error.code === "git-failed") return undefined;
      throw error;
    });
  }

  /** For a command that was given `-z`. */
  async list(args: string[]): Promise<string[]> {
    return (await this.run(args)).split("\0").filter(Boolean);
  }

  bytes(args: string[], input?: string | Buffer): Promise<Buffer> {
    const { signal, terminal } = this.caller;
    const inherited = Object.entries(this.host.env).filter(([name]) => !INHERITED_PLACES.test(name));
    const env = { ...Object.fromEntries(inherited), ...(terminal ? {} : { GIT_TERMINAL_PROMPT: "0" }), ...this.env };
    const options = { cwd: this.folder, env, signal, timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
    // A backup or an installed skill holds the very bytes, on every system.
    const settings = ["-c", "core.autocrlf=false", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false"];
    return new Promise((resolve, reject) => {
      const child = execFile("git", [...settings, ...args], { ...options, encoding: "buffer" }, (error, out, err) => {
        if (!error) return resolve(out);
        if (hasCode(error, "ENOENT"))
          return reject(new UserError("no-git", "This needs git, which is not on the PATH."));
        const reason = maskSecrets(err.toString().trim() || error.message);
        reject(signal?.aborted ? error : new UserError("git-failed", `git ${args[0]} failed: ${reason}`));
      });
      child.stdin!.on("error", () => undefined).end(input);
    });
  }
}

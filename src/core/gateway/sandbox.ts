import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readTextIfPresent } from "../system/disk";
import { messageOf } from "../system/errors";
import type { Host } from "../system/host";
import { realPath } from "../system/paths";
import { oneLine, shorten } from "../system/text";
import { capture, findProgram } from "./programs";
import { bubblewrapArguments } from "./sandbox/bubblewrap";
import type { Confinement } from "./sandbox/confinement";
import { seatbeltProfile } from "./sandbox/seatbelt";

const APPARMOR_SETTING = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

export interface Sandbox {
  kind: "bubblewrap" | "sandbox-exec";
  program: string;
}

/** Either a sandbox that has passed its self-test, or a sentence that says why there is none. */
export type SandboxCheck =
  | { sandbox: Sandbox; reason?: undefined; isBroken?: undefined }
  | { sandbox?: undefined; reason: string; /** The program is installed, and does not work. */ isBroken?: true };

const checks = new Map<string, Promise<SandboxCheck>>();

/** Tests the system's sandbox at its first use in this process. An installed one may lack the right to work. */
export async function checkSandbox(host: Host): Promise<SandboxCheck> {
  if (host.platform !== "linux" && host.platform !== "darwin")
    return { reason: "Skilldeck has a sandbox only for Linux and macOS." };
  const kind = host.platform === "linux" ? "bubblewrap" : "sandbox-exec";
  const program = findProgram(host, kind === "bubblewrap" ? "bwrap" : kind);
  if (!program) return { reason: `${kind} is not installed.` };
  if (!checks.has(program)) checks.set(program, selfTest({ kind, program }));
  return checks.get(program)!;
}

async function selfTest(sandbox: Sandbox): Promise<SandboxCheck> {
  const fault = await faultIn(sandbox).catch(messageOf);
  return fault ? { reason: `${sandbox.kind} failed its self-test: ${fault}`, isBroken: true } : { sandbox };
}

/** Tries one write that the sandbox should allow and one that it should forbid, in folders made for the purpose. */
async function faultIn({ kind, program }: Sandbox): Promise<string | undefined> {
  const folder = realPath(mkdtempSync(join(tmpdir(), "skilldeck-self-test-")));
  try {
    const [allowed, forbidden] = [join(folder, "allowed"), join(folder, "forbidden")];
    for (const made of [allowed, forbidden]) mkdirSync(made);
    const guarded = [join(allowed, "guarded")];
    const confinement: Confinement = { cwd: "/", network: false, readable: [forbidden], writable: [allowed], guarded };
    const options = kind === "bubblewrap" ? bubblewrapArguments(confinement) : ["-p", seatbeltProfile(confinement)];
    const writes = ["/bin/sh", "-c", 'echo > "$1/file"; echo > "$2/file"', "sh", allowed, forbidden];
    const { stderr } = await capture(program, [...options, ...writes], {});
    if (existsSync(join(forbidden, "file"))) return "it let a forbidden write through.";
    if (existsSync(join(allowed, "file"))) return undefined;
    const said = stderr.trim() ? `"${shorten(oneLine(stderr), 300)}".` : "an allowed write did not work.";
    return kind === "bubblewrap" && readTextIfPresent(APPARMOR_SETTING, 4096)?.trim() === "1"
      ? `${said} AppArmor restricts user namespaces here, as Ubuntu does from 24.04. An AppArmor profile for bwrap lifts that.`
      : said;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

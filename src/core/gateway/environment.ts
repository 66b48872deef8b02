import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../system/disk";
import { type Environment, type Host, stateFolder } from "../system/host";

/** What programs need in order to start and to find their files. None of it is secret. */
const MINIMAL =
  /^(?:PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|SystemRoot|SystemDrive|windir|ComSpec|PATHEXT|USERPROFILE|(?:LOCAL)?APPDATA|Program(?:Files|Data))$/i;
const MODEL_KEY = /^(?:SKILLDECK|PARASITE_SKILL)_LLM_API_KEY$/i;

/** The minimal variables and those in `keys`, then the `given` values. A list of keys, if it has any, filters those. */
export function scriptEnvironment(host: Host, keys: readonly string[], given: Environment): Environment {
  const inherited = Object.entries(host.env).filter(([name]) => MINIMAL.test(name) || keys.includes(name));
  const added = Object.entries(given).filter(([name]) => keys.length === 0 || keys.includes(name));
  return Object.fromEntries(
    [...inherited, ...added].filter(([name, value]) => value !== undefined && !MODEL_KEY.test(name)),
  );
}

/**
 * Where Python keeps bytecode, so that a run leaves the skill's folder as it was approved. Bytecode is code, so runs
 * share a folder only if they have the same `owner` and the same content.
 */
export function bytecodeFolder(host: Host, owner: readonly string[], digest: string): string {
  const parent = join(stateFolder(host), "bytecode", sha256(owner.join("\n")).slice(0, 16));
  const folder = join(parent, digest.slice(0, 16));
  if (!existsSync(folder)) {
    try {
      rmSync(parent, { recursive: true, force: true });
    } catch {
      // A run of the earlier content is still writing there, and the next change will clear it.
    }
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }
  return folder;
}

import { rmSync } from "node:fs";
import { join } from "node:path";
import { entriesOf, sha256 } from "../system/disk";
import { quietly } from "../system/errors";
import { type Environment, type Host, stateFolder } from "../system/host";
import { realPath } from "../system/paths";

/** What programs need in order to start and to find their files. None of it is secret. */
const MINIMAL =
  /^(?:PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|SystemRoot|SystemDrive|windir|ComSpec|PATHEXT|USERPROFILE|(?:LOCAL)?APPDATA|Program(?:Files|Data))$/i;
const MODEL_KEY = /^(?:SKILLDECK|PARASITE_SKILL)_LLM_API_KEY$/i;

/** The minimal variables and those in `keys`, then the `given` values. A list of keys, if it has any, filters those. */
export function scriptEnvironment(host: Host, keys: readonly string[], given: Environment): Environment {
  const fold = (name: string): string => (host.platform === "win32" ? name.toUpperCase() : name);
  const isListed = (name: string): boolean => keys.map(fold).includes(fold(name));
  const inherited = Object.entries(host.env).filter(([name]) => MINIMAL.test(name) || isListed(name));
  const added = Object.entries(given).filter(([name]) => keys.length === 0 || isListed(name));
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
  const name = digest.slice(0, 16);
  // A run of the earlier content may still be writing there.
  for (const stale of entriesOf(parent))
    if (stale.name !== name) quietly(() => rmSync(join(parent, stale.name), { recursive: true }));
  return realPath(join(parent, name));
}

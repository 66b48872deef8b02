import { existsSync, rmSync } from "node:fs";
import { quietly } from "../system/errors";

/** The tag in `util.cpython-312.pyc` matters: a plain `util.pyc` can be imported by name, with no source beside it. */
const CACHED_BYTECODE = /(?:^|[\\/])__pycache__[\\/][^\\/.]+\.[^\\/]+\.pyc$/;

/** Whether Python wrote this file, or could have, as its cache of a source file. */
export function isCachedBytecode(path: string): boolean {
  return CACHED_BYTECODE.test(path);
}

/**
 * Python runs cached bytecode in place of the source that the person approved, and an approval does not cover it. Call
 * this with the skill's content just before an approved script starts. Returns the files that could not be deleted.
 */
export function removeCachedBytecode({ bytecode }: { bytecode: readonly string[] }): string[] {
  for (const file of bytecode) quietly(() => rmSync(file));
  return bytecode.filter((file) => existsSync(file));
}

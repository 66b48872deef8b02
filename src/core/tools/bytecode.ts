import { existsSync, rmSync } from "node:fs";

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
  return bytecode.filter((file) => {
    try {
      rmSync(file, { force: true });
      return false;
    } catch {
      return existsSync(file);
    }
  });
}

import * as z from "zod";
import { readTextIfPresent, withLock, writeAtomically } from "./disk";
import { UserError } from "./errors";
import { parseJsonFile } from "./json";

const MAX_BYTES = 256 * 1024 * 1024;

/**
 * A versioned JSON file that Skilldeck writes and several processes share. A missing file reads as the schema's
 * defaults. A damaged or newer one is an error, and is never overwritten.
 */
export class StoredFile<Schema extends z.ZodObject> {
  constructor(
    readonly path: string,
    private readonly version: number,
    private readonly schema: Schema,
  ) {}

  read(): z.output<Schema> {
    const text = readTextIfPresent(this.path, MAX_BYTES);
    // Zod would otherwise compile a parser for this one empty value.
    if (text === undefined) return this.schema.parse({}, { jitless: true });
    const { version } = parseJsonFile(this.path, text, z.object({ version: z.int() }));
    if (version > this.version) {
      throw new UserError("newer-format", `${this.path} was written by a newer Skilldeck. Update this one.`, 2);
    }
    return parseJsonFile(this.path, text, this.schema);
  }

  /** Lets `change` alter the current value in place, under a lock, and saves it. */
  update<T>(change: (value: z.output<Schema>) => T | Promise<T>): Promise<T> {
    return withLock(this.path, async () => {
      const value = this.read();
      const result = await change(value);
      await writeAtomically(this.path, `${JSON.stringify({ version: this.version, ...value }, null, 2)}\n`);
      return result;
    });
  }
}

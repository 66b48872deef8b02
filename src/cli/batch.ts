import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import * as z from "zod";
import { readBytes } from "../core/system/disk";
import { InvalidFileError, parseJsonFile } from "../core/system/json";
import { decodeText } from "../core/system/text";
import { textFlag } from "./flags";

const MAX_BATCH_BYTES = 256 * 1024 * 1024;

export const batch = textFlag(
  "file",
  'Read a {"query": …} per line, and print a result per line. "-" is standard input.',
);

/** The requests in the file that `--batch` names. */
export async function readQueries(typed: string, cwd: string): Promise<string[]> {
  const bytes = typed === "-" ? await buffer(process.stdin) : readBytes(resolve(cwd, typed), MAX_BATCH_BYTES);
  const row = z.object({ query: z.string() });
  return decodeText(bytes)
    .split("\n")
    .flatMap((line, position) => {
      try {
        return line.trim() ? parseJsonFile(typed, line, row).query : [];
      } catch (error) {
        throw error instanceof InvalidFileError ? new InvalidFileError(typed, position + 1, error.reason) : error;
      }
    });
}

import { Transform } from "node:stream";
import { STDIO_DEFAULT_MAX_BUFFER_SIZE } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { RequestId } from "@modelcontextprotocol/sdk/types.js";

export const MAX_MESSAGE_BYTES = STDIO_DEFAULT_MAX_BUFFER_SIZE;

const NEWLINE = 0x0a;
/** How much of each end of a refused message is kept, to find its id there. */
const EDGE_BYTES = 512;
const ID = String.raw`"id"\s*:\s*(?:(-?\d+)|"([^"\\]*)")`;
const OTHER_KEY = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
const ID_FIRST = new RegExp(String.raw`^\s*\{\s*(?:${OTHER_KEY}\s*,\s*)*${ID}`);
const ID_LAST = new RegExp(String.raw`${ID}\s*(?:,\s*${OTHER_KEY}\s*)*\}\s*$`);

/**
 * Passes on each line of the client's input as one chunk, except a line that is over the limit, on which the SDK's
 * transport would close for good. Such a line is dropped as it arrives, and `refuse` gets its id if it has one.
 */
export function limitMessages(refuse: (id: RequestId | undefined) => void): Transform {
  let parts: Buffer[] = [];
  let size = 0;
  let head: string | undefined;
  return new Transform({
    readableObjectMode: true,
    transform(chunk: Buffer, _encoding, done) {
      for (let start = 0; start < chunk.length;) {
        const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        parts.push(chunk.subarray(start, end));
        size += end - start;
        start = end;
        if (size > MAX_MESSAGE_BYTES) {
          const kept = Buffer.concat(parts);
          head ??= kept.toString("utf8", 0, EDGE_BYTES);
          parts = [kept.subarray(-EDGE_BYTES)];
        }
        if (chunk[end - 1] !== NEWLINE) break;
        if (head === undefined) this.push(Buffer.concat(parts));
        else {
          const [, number, text] = ID_FIRST.exec(head) ?? ID_LAST.exec(parts[0]!.toString()) ?? [];
          refuse(number === undefined ? text : Number(number));
        }
        [parts, size, head] = [[], 0, undefined];
      }
      done();
    },
  });
}

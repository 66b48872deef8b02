// `skilldeck hook --client ID`. A client starts it for every prompt and shell command, so it is a program of its own,
// without the general parser. It must never get in the user's way: whatever goes wrong, it exits with 0 and no answer.
import { readSync, writeSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { DIALECTS, dialectOf } from "../core/hooks/dialects/all";
import type { Answer, Dialect } from "../core/hooks/dialects/dialect";
import { readEvent } from "../core/hooks/event";
import { type LoadLibrary, respond } from "../core/hooks/respond";
import { hasCode } from "../core/system/errors";
import { hostOf } from "../core/system/host";

const [STDIN, STDOUT, STDERR] = [0, 1, 2];
const CHUNK_BYTES = 64 * 1024;
/** An event after a tool call holds all of the tool's output. */
const MAX_EVENT_BYTES = 64 * 1024 * 1024;

const host = hostOf(process, dirname(__dirname));

// The path is computed, so that the bundler leaves that bundle out of this one.
const loadLibrary: LoadLibrary = () => module.require(join(__dirname, "hook-library.js"));

async function main(): Promise<void> {
  const clientId = flagValue("--client") ?? "";
  const dialect = dialectOf(clientId) ?? dialectOfAlias(clientId);
  if (!dialect) return write(STDERR, `skilldeck: --client is one of ${DIALECTS.map(({ id }) => id).join(", ")}.\n`);
  const folder = flagValue("--prepare");
  if (folder !== undefined) return loadLibrary().prepareOffers({ host, clientId: dialect.id, folder: resolve(folder) });
  const { json, stderr, exitCode } = (await answer(dialect).catch(report)) ?? { json: dialect.silence };
  if (json) write(STDOUT, `${JSON.stringify(json)}\n`);
  if (stderr) write(STDERR, `${stderr}\n`);
  process.exitCode = exitCode;
}

async function answer(dialect: Dialect): Promise<Answer | undefined> {
  // The decoder drops the byte order mark that PowerShell puts in front.
  const event = readEvent(dialect, JSON.parse(new TextDecoder().decode(readInput())), host);
  return event && respond(host, event, loadLibrary);
}

function dialectOfAlias(alias: string): Dialect | undefined {
  const { CLIENTS } = loadLibrary();
  return dialectOf(CLIENTS.find(({ aliases }) => aliases?.includes(alias))?.id ?? "");
}

function flagValue(flag: string): string | undefined {
  const words = process.argv.flatMap((word) =>
    word.startsWith(`${flag}=`) ? [flag, word.slice(flag.length + 1)] : word,
  );
  return words.includes(flag) ? words[words.indexOf(flag) + 1] : undefined;
}

// Setting up `process.stdin` and `process.stdout` would take a third of the time that a hook may add to a command.
function readInput(): Buffer {
  const chunks: Buffer[] = [];
  for (let total = 0; total <= MAX_EVENT_BYTES; total += chunks.at(-1)!.length) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = whenReady(() => readSync(STDIN, chunk));
    if (length === 0) return Buffer.concat(chunks);
    chunks.push(chunk.subarray(0, length));
  }
  throw new Error("The event is too large.");
}

function write(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length;) at += whenReady(() => writeSync(descriptor, bytes, at));
}

/** A client may hand over a pipe that does not block, on which a transfer fails until the other end has caught up. */
function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      // Windows reports the end of a pipe as an error.
      if (hasCode(error, "EOF")) return 0;
      if (!hasCode(error, "EAGAIN")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

function report(error: unknown): undefined {
  if (process.env.SKILLDECK_DEBUG) console.error(error);
}

void main().catch(report);

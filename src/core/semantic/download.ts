import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Caller } from "../system/caller";
import { withLock } from "../system/disk";
import { hasCode, messageOf, UserError } from "../system/errors";
import type { Host } from "../system/host";
import {
  type Inspection,
  inspectModel,
  megabytes,
  type Model,
  MODEL_FILES,
  type ModelFile,
  modelFolder,
  recordModel,
  sizeOf,
} from "./model";

/** Where a model's files come from: a folder on this machine, or an address that ends in the revision. */
export interface Source {
  kind: "folder" | "hub";
  place: string;
}

/** `HF_ENDPOINT` is how Hugging Face's own clients are pointed at a mirror. */
export function hubSource(host: Host, { name, revision }: Model): Source {
  const hub = (host.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  return { kind: "hub", place: `${hub}/${name}/resolve/${revision}` };
}

/** Brings in the files that are `needed`. Each takes its place only once its size and digest are the pinned ones. */
export async function installModel(
  host: Host,
  { model, needed }: Inspection,
  source: Source,
  { signal, progress }: Caller,
): Promise<void> {
  const message = `${source.kind === "hub" ? "Downloading" : "Copying"} the model (MB)`;
  const total = megabytes(sizeOf(model, needed));
  let [received, shown] = [0, -1];
  const report = (bytes: number): void => {
    const done = megabytes((received += bytes));
    if (done > shown) progress?.({ message, done: (shown = done), total });
  };
  await withLock(join(modelFolder(host), "download"), async () => {
    // Another process may have fetched some while this one waited for the lock.
    for (const name of needed.length > 0 ? (await inspectModel(host, { thorough: true })).needed : []) {
      const file = join(modelFolder(host), name);
      const partial = `${file}.part`;
      try {
        const chunks = checked(await open(source, name, signal), model.files[name], report);
        await pipeline(chunks, createWriteStream(partial), { signal });
        await rename(partial, file);
      } catch (error) {
        await rm(partial, { force: true });
        throw signal?.aborted ? cancelled() : cannotGet(name, source, error);
      }
    }
    await recordModel(host, model);
  });
}

export function cancelled(): UserError {
  return new UserError("cancelled", "Cancelled. The files that were complete are kept for the next try.");
}

async function open(source: Source, name: ModelFile, signal?: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
  if (source.kind === "folder") return createReadStream(join(source.place, name));
  const response = await fetch(`${source.place}/${name}`, { signal });
  if (response.ok && response.body) return response.body;
  await response.body?.cancel();
  throw new Error(`the server answered ${response.status}`);
}

async function* checked(
  chunks: AsyncIterable<Uint8Array>,
  pinned: Model["files"][ModelFile],
  report: (bytes: number) => void,
): AsyncIterable<Uint8Array> {
  const hash = createHash("sha256");
  let bytes = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    if ((bytes += chunk.length) > pinned.bytes) break;
    report(chunk.length);
    yield chunk;
  }
  if (hash.digest("hex") !== pinned.sha256) throw new Error("its SHA-256 digest is not the pinned one");
}

function cannotGet(name: ModelFile, { kind, place }: Source, error: unknown): UserError {
  if (hasCode(error, "ENOSPC", "EDQUOT")) {
    return new UserError("cannot-write", `The disk has no room for the model's ${name}. Free some, and try again.`);
  }
  // fetch says only "fetch failed", and keeps the reason in `cause`.
  const reason = messageOf((error as Error).cause ?? error) || messageOf(error);
  const next =
    kind === "hub"
      ? "Try again. The command line can also take the model's files from a folder, if you get them another way."
      : `The folder must hold ${MODEL_FILES.join(", ")}, with their line ends unchanged.`;
  return new UserError("model-unavailable", `Cannot get ${name} from ${place}: ${reason}. ${next}`);
}

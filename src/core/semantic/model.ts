import { createHash } from "node:crypto";
import { createReadStream, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { writeAtomically } from "../system/disk";
import { type Host, stateFolder } from "../system/host";

export const MODEL_FILES = ["config.json", "tokenizer.json", "model.safetensors"] as const;
export type ModelFile = (typeof MODEL_FILES)[number];

const modelSchema = z.object({
  /** Its repository on the Hugging Face hub. */
  name: z.string(),
  revision: z.string().regex(/^[0-9a-f]{40}$/),
  license: z.string(),
  dimensions: z.int().positive(),
  files: z.record(z.enum(MODEL_FILES), z.object({ bytes: z.int(), sha256: z.string() })),
});

export type Model = z.output<typeof modelSchema>;

/** The weights in blend.ts and the bar for a translation are set for this model's cosines. */
const DEFAULT_MODEL: Model = {
  name: "ibm-granite/granite-embedding-107m-multilingual",
  revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
  license: "Apache-2.0",
  dimensions: 384,
  files: {
    "config.json": { bytes: 697, sha256: "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf" },
    "tokenizer.json": { bytes: 9_081_382, sha256: "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78" },
    "model.safetensors": {
      bytes: 214_000_232,
      sha256: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    },
  },
};

export interface Inspection {
  /** The one that was installed, or else the one that would be. */
  model: Model;
  condition: "sound" | "missing" | "damaged";
  /** The files that are missing or damaged. */
  needed: ModelFile[];
}

const recordSchema = z.object({ version: z.literal(1), model: modelSchema });
const digests = new Map<string, Promise<string>>();

export function modelFolder(host: Host): string {
  return join(stateFolder(host), "semantic");
}

/** Notes which model the folder holds, once its files have been checked. The record's age tells what has changed since. */
export function recordModel(host: Host, model: Model): Promise<void> {
  return writeAtomically(recordFile(host), `${JSON.stringify({ version: 1, model }, null, 2)}\n`);
}

/** Unless `thorough`, a file that has not been touched since it was checked is not read again. */
export async function inspectModel(host: Host, { thorough = false } = {}): Promise<Inspection> {
  let model = DEFAULT_MODEL;
  let checkedAt = 0;
  try {
    model = recordSchema.parse(JSON.parse(readFileSync(recordFile(host), "utf8"))).model;
    checkedAt = statSync(recordFile(host)).ctimeMs;
  } catch {
    // With no readable record, the files' digests alone say whether they are the default model's.
  }
  const needed: ModelFile[] = [];
  let condition: Inspection["condition"] = "sound";
  for (const name of MODEL_FILES) {
    const [file, { bytes, sha256 }] = [join(modelFolder(host), name), model.files[name]];
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.size === bytes) {
      if (!thorough && stats.ctimeMs < checkedAt) continue;
      const version = `${file} ${stats.ctimeMs}`;
      if (thorough || !digests.has(version)) digests.set(version, digestOf(file));
      if ((await digests.get(version)) === sha256) continue;
    }
    needed.push(name);
    if (condition !== "damaged") condition = stats ? "damaged" : "missing";
  }
  return { model, condition, needed };
}

export function sizeOf(model: Model, files: readonly ModelFile[] = MODEL_FILES): number {
  return files.reduce((sum, name) => sum + model.files[name].bytes, 0);
}

export function megabytes(bytes: number): number {
  return bytes > 0 ? Math.max(1, Math.round(bytes / 1e6)) : 0;
}

function recordFile(host: Host): string {
  return join(modelFolder(host), "model.json");
}

async function digestOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  try {
    for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  } catch {
    return "unreadable";
  }
  return hash.digest("hex");
}

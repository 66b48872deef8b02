import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readTextIfPresent, sha256 } from "../../system/disk";
import { quietly } from "../../system/errors";

const VERSION = 1;
const MAX_BYTES = 256 * 1024 * 1024;

/** What an unfinished job has already paid for, a line for each item. The same job finds it again. */
export class Checkpoint {
  private readonly file: string;
  private readonly values = new Map<string, unknown>();

  /** `job` is any data that tells this job from another. */
  constructor(folder: string, job: unknown, fresh = false) {
    this.file = join(folder, "unfinished", `${sha256(JSON.stringify([VERSION, job])).slice(0, 16)}.jsonl`);
    if (fresh) this.discard();
    for (const line of readTextIfPresent(this.file, MAX_BYTES)?.split("\n") ?? []) {
      // A kill can cut the last line short, and then that one item is done again.
      quietly(() => this.values.set(...(JSON.parse(line) as [string, unknown])));
    }
  }

  get(key: unknown): unknown {
    return this.values.get(sha256(JSON.stringify(key)));
  }

  set<Value>(key: unknown, value: Value): Value {
    const digest = sha256(JSON.stringify(key));
    this.values.set(digest, value);
    mkdirSync(dirname(this.file), { recursive: true });
    appendFileSync(this.file, `\n${JSON.stringify([digest, value])}`);
    return value;
  }

  discard(): void {
    rmSync(this.file, { force: true });
  }
}

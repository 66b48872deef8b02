import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { sha256, writeAtomically } from "../system/disk";
import { VERSION } from "../system/host";
import { RULES_VERSION } from "./rules";
import type { FileScan } from "./scan";

type Entry = [path: string, { digest: string; scan: FileScan }];

/** The scans of one skill's files, each valid for as long as the file has the same content. */
export class ScanCache {
  private readonly file: string;
  private readonly entries: Map<Entry[0], Entry[1]>;
  private readonly seal: string;
  private changed = false;

  constructor(registry: string, skillFolder: string) {
    this.file = join(registry, "cache", "audit", `${sha256(skillFolder).slice(0, 24)}.json`);
    // A registry may lie in a repository. No clone can know these two in advance, so none can bring its own verdicts.
    const { ino, birthtimeMs } = statSync(skillFolder, { throwIfNoEntry: false }) ?? {};
    this.seal = [VERSION, RULES_VERSION, ino, birthtimeMs].join();
    this.entries = new Map(readEntries(this.file, this.seal));
  }

  get(path: string, digest: string): FileScan | undefined {
    const entry = this.entries.get(path);
    return entry?.digest === digest ? entry.scan : undefined;
  }

  set(path: string, digest: string, scan: FileScan): void {
    this.entries.set(path, { digest, scan });
    this.changed = true;
  }

  /** A cache that cannot be written only costs time. */
  async save(exists: (path: string) => boolean): Promise<void> {
    if (!this.changed) return;
    const files = JSON.stringify([...this.entries].filter(([path]) => exists(path)));
    await writeAtomically(this.file, `${sha256(this.seal + files)}\n${files}`, { fsync: false }).catch(() => undefined);
  }
}

/** Empty if the file is missing, damaged or not sealed here by this version. */
function readEntries(file: string, seal: string): Entry[] {
  try {
    const [expected, files = ""] = readFileSync(file, "utf8").split("\n");
    return expected === sha256(seal + files) ? (JSON.parse(files) as Entry[]) : [];
  } catch {
    return [];
  }
}

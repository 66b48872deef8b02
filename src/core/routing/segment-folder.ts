import { readdirSync, readFile, rmSync, statSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { writeAtomically } from "../system/disk";
import { quietly } from "../system/errors";
import { VERSION } from "../system/host";
import { Segment } from "./segment";

/** Raise this when reading, weighing or the layout of a segment changes between two builds of one version. */
const FORMAT = 7;
export const INDEX_VERSION = `${VERSION}-${FORMAT}`;

const DAY_MS = 24 * 60 * 60 * 1000;
const UNUSED_INDEX_MS = 30 * DAY_MS;
const ABANDONED_WRITE_MS = 60_000;

/**
 * Where segments are kept between runs. Each file stands alone and is named for its content, so processes
 * that race need no lock. It is only a cache: whatever fails here costs time, and never an answer.
 */
export class SegmentFolder {
  private readonly path: string;

  constructor(
    cacheFolder: string,
    private readonly readOnly: boolean,
  ) {
    // An editor and a CLI of different versions would otherwise rebuild each other's index for ever.
    this.path = join(cacheFolder, `words-${INDEX_VERSION}`);
  }

  /** The stored segments, less those that the caller already `has`. Damaged ones are removed. */
  async *load(has: readonly Segment[]): AsyncGenerator<Segment> {
    const known = new Set(has.map(({ bytes }) => fileNameOf(bytes)));
    const names = entriesOf(this.path).filter((name) => name.endsWith(".segment") && !known.has(name));
    // Other threads read the later files while this one checks the earlier.
    const reads = names.map((name) => promisify(readFile)(join(this.path, name)).catch(() => undefined));
    for (const name of names) {
      const bytes = await reads.shift();
      const path = join(this.path, name);
      if (bytes && Segment.isIntact(bytes) && isStoredAs(bytes, path))
        yield Object.assign(new Segment(bytes), { path });
      else this.delete(path);
    }
    if (!this.readOnly && ageOf(this.path) > DAY_MS) quietly(() => utimesSync(this.path, new Date(), new Date()));
  }

  async save(segment: Segment): Promise<void> {
    if (this.readOnly) return;
    segment.path = join(this.path, fileNameOf(segment.bytes));
    await writeAtomically(segment.path, segment.bytes, { fsync: false }).catch(() => undefined);
  }

  remove({ bytes }: Segment): void {
    this.delete(join(this.path, fileNameOf(bytes)));
  }

  /** Removes what killed writers left behind, and the indexes of projects and versions that are no longer in use. */
  sweep(): void {
    for (const file of pathsIn(this.path)) {
      if (!file.endsWith(".segment") && ageOf(file) > ABANDONED_WRITE_MS) this.delete(file);
    }
    for (const project of pathsIn(dirname(dirname(this.path)))) {
      const indexes = pathsIn(project).filter((index) => /^words-\d[\w.-]*-\d+$/.test(basename(index)));
      const unused = indexes.filter((index) => ageOf(index) > UNUSED_INDEX_MS);
      for (const index of unused) this.delete(index);
      if (unused.length > 0 && entriesOf(project).length === 0) this.delete(project);
    }
  }

  private delete(path: string): void {
    if (!this.readOnly) quietly(() => rmSync(path, { recursive: true, force: true }));
  }
}

/** Whether the file's name gives its `length` and the checksum that its `bytes` start with. */
export function isStoredAs(bytes: Buffer, path: string, length = bytes.length): boolean {
  return basename(path) === fileNameOf(bytes, length);
}

function fileNameOf(bytes: Buffer, length = bytes.length): string {
  return `${bytes.toString("hex", 0, 4)}-${length}.segment`;
}

function entriesOf(folder: string): string[] {
  return quietly(() => readdirSync(folder).sort()) ?? [];
}

function pathsIn(folder: string): string[] {
  return entriesOf(folder).map((name) => join(folder, name));
}

function ageOf(path: string): number {
  return quietly(() => Date.now() - statSync(path).mtimeMs) ?? 0;
}

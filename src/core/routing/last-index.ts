/**
 * Ranking from the index as it was last saved, without a walk of the skills folders, for a hook that must answer in
 * a few tens of milliseconds. Opening it must not load the config's schemas or the rest of a project.
 */
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import type { Skill } from "../skills/skill";
import { writeAtomically } from "../system/disk";
import type { SkillRow } from "./build-segment";
import { Candidates } from "./candidates";
import { offersFor } from "./offer";
import type { Place } from "./placement";
import { Search } from "./search";
import { HEADER_BYTES, type ReadPart, Segment, SEGMENT_ROWS } from "./segment";
import { INDEX_VERSION, isStoredAs } from "./segment-folder";
import type { SkillIndex } from "./skill-index";

const NO_PLACE = -1;

/** It refers to the index's own segments, and copies none. A place is `SEGMENT_ROWS * segment + row`. */
interface Saved {
  version: string;
  segments: string[];
  names: string[];
  /** The positions of the skills that must be named. */
  onlyWhenNamed: number[];
  textPlaces: number[];
  examplePlaces: number[];
}

export type IndexedSkill = Pick<Skill, "name" | "description" | "file" | "stamp">;

export interface LastIndex {
  /** By words alone: the names of the first `limit` skills, and the skills that are worth offering. */
  rank(request: string, limit: number): { names: string[]; offers: IndexedSkill[] };
}

/** Notes in `file` where `index` holds `skills`. */
export async function saveLastIndex(index: SkillIndex, skills: readonly Skill[], file: string): Promise<void> {
  const segments: string[] = [];
  const encode = (place: Place | undefined): number => {
    const path = place?.segment.path;
    if (path === undefined) return NO_PLACE;
    if (!segments.includes(path)) segments.push(path);
    return SEGMENT_ROWS * segments.indexOf(path) + place!.row;
  };
  const places = skills.map((skill) => index.placesOf(skill));
  const saved: Saved = {
    version: INDEX_VERSION,
    segments,
    names: skills.map(({ name }) => name),
    onlyWhenNamed: skills.flatMap(({ onlyWhenNamed }, position) => (onlyWhenNamed ? position : [])),
    textPlaces: places.map(({ text }) => encode(text)),
    examplePlaces: places.map(({ examples }) => encode(examples)),
  };
  await writeAtomically(file, JSON.stringify(saved), { fsync: false });
}

/** Undefined if nothing usable was saved in `file`, or if a segment with skills' text has been replaced since. */
export function openLastIndex(file: string): LastIndex | undefined {
  const files = new SegmentFiles();
  let candidates: Candidates;
  try {
    const saved = JSON.parse(readFileSync(file, "utf8")) as Saved;
    if (saved.version !== INDEX_VERSION) return undefined;
    const segments = saved.segments.map((path) => files.open(path));
    const decode = (place: number): Place | undefined => {
      const segment = segments[Math.floor(place / SEGMENT_ROWS)];
      return segment && { segment, row: place % SEGMENT_ROWS };
    };
    const manual = new Set(saved.onlyWhenNamed);
    const skills: SavedSkill[] = [];
    for (let position = 0; position < saved.names.length; position++) {
      const name = saved.names[position]!;
      const text = decode(saved.textPlaces[position]!);
      if (!text) return undefined;
      skills.push(new SavedSkill(name, manual.has(position), text, decode(saved.examplePlaces[position]!)));
    }
    // A search reads only the fields that a `SavedSkill` has.
    const asSaved = (skill: object): SavedSkill => skill as SavedSkill;
    candidates = new Candidates(
      skills as unknown as Skill[],
      (skill) => asSaved(skill).text,
      (skill) => asSaved(skill).examples,
    );
  } catch {
    return undefined;
  } finally {
    files.close();
  }
  return {
    rank(request, limit) {
      try {
        const search = new Search(request, candidates, true);
        return {
          names: search.order(limit).map(({ name }) => name),
          // The rows are read now, while their files are open.
          offers: offersFor(request, search).map(({ name, description, file, stamp }) => ({
            name,
            description,
            file,
            stamp,
          })),
        };
      } finally {
        files.close();
      }
    },
  };
}

/** Most skills' descriptions are never needed, so a row is parsed only when one of its fields is read. */
class SavedSkill implements IndexedSkill {
  constructor(
    readonly name: string,
    readonly onlyWhenNamed: boolean,
    readonly text: Place,
    readonly examples: Place | undefined,
  ) {}

  get description(): string {
    return this.row().description;
  }

  get file(): string {
    return this.row().file;
  }

  get stamp(): string {
    return this.row().stamp;
  }

  private row(): SkillRow {
    return this.text.segment.rowAt(this.text.row) as SkillRow;
  }
}

/**
 * Reads only the parts of segments that a search uses, which is a small share of a large index. So no checksum is
 * computed here, and it is the next full update that removes a damaged segment.
 */
class SegmentFiles {
  private readonly descriptors = new Map<string, number>();

  /** Undefined if the file is gone, or is not what its name says. */
  open(path: string): Segment | undefined {
    const read: ReadPart = (offset, length) => {
      const part = Buffer.allocUnsafe(length);
      readSync(this.descriptorOf(path), part, 0, length, offset);
      return part;
    };
    try {
      const header = read(0, HEADER_BYTES);
      return isStoredAs(header, path, fstatSync(this.descriptorOf(path)).size) ? new Segment(header, read) : undefined;
    } catch {
      return undefined;
    }
  }

  /** A segment that is read from after this opens its file again. */
  close(): void {
    for (const descriptor of this.descriptors.values()) closeSync(descriptor);
    this.descriptors.clear();
  }

  private descriptorOf(path: string): number {
    if (!this.descriptors.has(path)) this.descriptors.set(path, openSync(path, "r"));
    return this.descriptors.get(path)!;
  }
}

import { type IndexedFile, type Segment, SEGMENT_ROWS } from "./segment";

/** Every edit adds a small segment. At this many, the smaller half are indexed again as one. */
const MAX_SPARSE_SEGMENTS = 16;

/** Where the index holds one skill. */
export interface Place {
  segment: Segment;
  row: number;
}

/** Finds for each file a row that was made from the file as it is now. */
export class Placement<File extends IndexedFile> {
  /** How many files have no row yet. */
  missing: number;
  private positions: Map<string, number> | undefined;
  private lastFound = -1;
  private readonly places: (Place | undefined)[];
  private readonly rowsInUse = new Map<Segment, number>();

  constructor(private readonly files: readonly File[]) {
    this.places = files.map(() => undefined);
    this.missing = files.length;
  }

  /** Takes the rows of `segment` that are current and still wanted. */
  adopt(segment: Segment): void {
    const before = this.missing;
    segment.rows.forEach(({ file, stamp }, row) => {
      const position = this.positionOf(file);
      if (position === -1 || this.places[position] || this.files[position]!.stamp !== stamp) return;
      this.places[position] = { segment, row };
      this.missing--;
    });
    if (this.missing < before) this.rowsInUse.set(segment, before - this.missing);
  }

  /** Gives up the emptiest segments if there are too many, so that their files count as missing. */
  releaseSparse(): void {
    const sparse = [...this.rowsInUse].filter(([, rows]) => rows < SEGMENT_ROWS / 2);
    if (sparse.length < MAX_SPARSE_SEGMENTS) return;
    for (const [segment, rows] of sparse.sort((left, right) => right[1] - left[1]).slice(MAX_SPARSE_SEGMENTS / 2)) {
      this.rowsInUse.delete(segment);
      this.missing += rows;
    }
    this.places.forEach((place, position) => {
      if (place && !this.uses(place.segment)) this.places[position] = undefined;
    });
  }

  uses(segment: Segment): boolean {
    return this.rowsInUse.has(segment);
  }

  missingFiles(): File[] {
    return this.files.filter((_, position) => !this.places[position]);
  }

  placeOf(file: string): Place | undefined {
    return this.places[this.positionOf(file)];
  }

  /**
   * Where `file` is among the files, or -1. Rows and skills nearly always come in the order of the files, and trying the
   * next one first is much cheaper than hashing a long path.
   */
  private positionOf(file: string): number {
    const next = (this.lastFound + 1) % this.files.length;
    if (this.files[next]?.file === file) return (this.lastFound = next);
    if (!this.positions) {
      const positions = (this.positions = new Map<string, number>());
      this.files.forEach(({ file }, position) => positions.set(file, position));
    }
    return (this.lastFound = this.positions.get(file) ?? -1);
  }
}

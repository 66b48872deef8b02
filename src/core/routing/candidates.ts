import type { Skill } from "../skills/skill";
import type { Place } from "./placement";
import type { Segment, Spread } from "./segment";

/**
 * The part of the index that holds the skills of one ranking. Every statistic is taken from these skills alone, so
 * that neither a skill that is switched off nor the index's history changes a score.
 */
export class Candidates {
  /** By lower-case name. */
  readonly byName = new Map<string, Skill>();
  private readonly places: (Place | undefined)[];
  /** For each segment, each row's position in `skills`, or -1. */
  private readonly positions = new Map<Segment, Int32Array>();

  constructor(
    readonly skills: readonly Skill[],
    placeOf: (file: string) => Place | undefined,
  ) {
    this.places = skills.map(({ file }) => placeOf(file));
    this.places.forEach((place, position) => {
      this.byName.set(skills[position]!.name.toLowerCase(), skills[position]!);
      if (!place) return;
      const { segment, row } = place;
      let positions = this.positions.get(segment);
      if (!positions) this.positions.set(segment, (positions = new Int32Array(segment.rows.length).fill(-1)));
      positions[row] = position;
    });
  }

  spreadOf(key: number): Spread {
    const spread: Spread = { marks: new Uint16Array(this.skills.length), holders: [] };
    for (const [segment, positions] of this.positions) segment.copyMarks(key, positions, spread);
    return spread;
  }

  /** A quick test ahead of `spreadOf`. It can be true for a term of a skill that is no candidate. */
  mayHave(key: number): boolean {
    for (const segment of this.positions.keys()) if (segment.has(key)) return true;
    return false;
  }

  wordingOf(position: number): Uint16Array {
    const place = this.places[position];
    return place ? place.segment.wordingOf(place.row) : new Uint16Array();
  }
}

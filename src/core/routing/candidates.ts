import { qualifiedName } from "../skills/namesakes";
import type { Skill, SkillFile } from "../skills/skill";
import type { Place } from "./placement";
import type { PostingList, Segment } from "./segment";

export type PlaceOf = (skill: SkillFile) => Place | undefined;

/** For each segment, the position of each row's skill among the candidates, or -1. */
type Positions = Map<Segment, Int32Array>;

/**
 * The part of the index that holds the skills of one ranking. Every statistic is taken from these skills alone, so
 * that neither a skill that is switched off nor the index's history changes a score.
 */
export class Candidates {
  private names: Map<string, Skill> | undefined;
  private readonly places: (Place | undefined)[];
  private readonly text: Positions;
  private readonly examples: Positions;

  constructor(
    readonly skills: readonly Skill[],
    placeOfText: PlaceOf,
    placeOfExamples: PlaceOf,
  ) {
    this.places = skills.map(placeOfText);
    this.text = positionsOf(this.places);
    this.examples = positionsOf(skills.map(placeOfExamples));
  }

  /** By lower-case name. */
  get byName(): ReadonlyMap<string, Skill> {
    if (this.names) return this.names;
    this.names = new Map();
    for (const skill of this.skills) {
      this.names.set(skill.name.toLowerCase(), skill);
      // A skill from the last saved index has no root.
      if ("root" in skill && skill.root.plugin) this.names.set(qualifiedName(skill).toLowerCase(), skill);
    }
    return this.names;
  }

  /** The candidates that have the term in their own text. */
  postingsOf(key: number): PostingList {
    return this.collect(key, this.text);
  }

  /** The candidates that have the term in an example request. Undefined if no candidate has examples. */
  examplePostingsOf(key: number): PostingList | undefined {
    return this.examples.size > 0 ? this.collect(key, this.examples) : undefined;
  }

  /** A quick test ahead of `postingsOf`. It can be true for a term of a skill that is no candidate. */
  mayHave(key: number): boolean {
    for (const segment of this.text.keys()) if (segment.has(key)) return true;
    return false;
  }

  wordingOf(position: number): Uint16Array {
    const place = this.places[position];
    return place ? place.segment.wordingOf(place.row) : new Uint16Array();
  }

  private collect(key: number, segments: Positions): PostingList {
    const postings: PostingList = { impacts: new Uint32Array(this.skills.length), holders: [] };
    for (const [segment, positions] of segments) segment.copyPostings(key, positions, postings);
    return postings;
  }
}

function positionsOf(places: (Place | undefined)[]): Positions {
  const segments: Positions = new Map();
  places.forEach((place, position) => {
    if (!place) return;
    let positions = segments.get(place.segment);
    if (!positions) segments.set(place.segment, (positions = new Int32Array(place.segment.size).fill(-1)));
    positions[place.row] = position;
  });
  return segments;
}

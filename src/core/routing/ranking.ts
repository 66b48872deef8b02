import type { Skill } from "../skills/skill";

export interface MatchedWord {
  /** As the request spelled it. */
  word: string;
  /** The weightiest part of the skill that holds it, or "example" if only an example request does. */
  field: "name" | "description" | "heading" | "body" | "example";
}

export interface Match {
  skill: Skill;
  score: number;
  /** The request named the skill, which forces the pick. */
  named: boolean;
  words: MatchedWord[];
  /** How close request and skill are in meaning, up to 1. Only when routed by meaning. */
  similarity?: number;
}

export interface Ranking {
  /** Best first. Empty when nothing matches. */
  matches: Match[];
  /** The closest skills, when `matches` is empty. */
  nearest: Match[];
  /** As few skills as the request needs, in the order of the work. */
  selected: Match[];
  /** How sure the best match is, on a scale that does not depend on the library. From 1 up, it fits. */
  confidence: number;
}

export interface Routed extends Ranking {
  /** "meaning" where the model had a say. */
  mode: "words" | "meaning";
  /** For whoever asked: why the model had no say though it is on, or that a miss looks like a language gap. */
  note?: string;
  /** The request with its foreign words put into the skills' words. Matched words are spelled as they are here. */
  restated?: string;
}

import type { Skill } from "../skills/skill";

export interface MatchedWord {
  /** As the request spelled it. */
  word: string;
  /** The weightiest part of the skill that holds it. */
  field: "name" | "description" | "heading" | "body";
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

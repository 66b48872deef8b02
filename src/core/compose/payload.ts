import type { Cadence } from "./order";

export interface Excerpt {
  /** Relative to the skill's folder. */
  path: string;
  /** Where the text starts in that file. */
  line: number;
  text: string;
}

export interface PayloadTool {
  name: string;
  path: string;
  language: string;
  argsSchema?: true;
  description?: string;
  risk: string;
}

export interface PayloadAsset {
  path: string;
  group: string;
  language: string | null;
  bytes: number;
  load: string;
}

export interface PayloadSkill {
  name: string;
  description: string;
  score: number;
  why: { matched: string[]; tags: string[]; explicit: boolean };
  languages: string[];
  capabilities: string[];
  assets: PayloadAsset[];
  tools: PayloadTool[];
  /** Whether `excerpts` holds all of SKILL.md's instructions. */
  complete: boolean;
  excerpts: Excerpt[];
}

/** What a model gets for a request. Its keys are parasite-skill's, with `guidance`, `nearest` and `complete` added. */
export interface Payload {
  kind: "parasite-skill-runtime-payload";
  version: string;
  request: string;
  /** What the model should do with this. */
  guidance: string;
  decision: {
    modes: string[];
    tags: string[];
    explicitSkills: string[];
    selectedSkillSet: string | null;
    selectedCount: number;
    auto: boolean;
    rationale: string;
  };
  selectedSkills: PayloadSkill[];
  /** With no match, the names of the closest skills. */
  nearest: string[];
  execution: { order: string[]; tools: { skill: string; name: string; path: string }[]; cadence: Cadence };
  loading: {
    fullSkillDocuments: string;
    fullAssetContents: string;
    excerptChars: number;
    maxExcerptChars: number;
    excludedFromChat: string[];
  };
  privacy: { sourceBoundary: string; sanitization: string };
  /** Where the CLI kept a copy, relative to the registry. */
  saved?: string | null;
}

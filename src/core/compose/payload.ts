import type { PrefixOf } from "../project/folder-names";
import type { Cadence } from "./order";

export interface Excerpt {
  /** Relative to the skill's folder. */
  path: string;
  /** Where the text starts in that file. */
  line: number;
  text: string;
}

/** What a payload holds of one skill's text. */
export interface Portion {
  excerpts: Excerpt[];
  /** The headings of the sections of SKILL.md that are left out, in whole or in part. */
  omitted: string[];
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

export interface PayloadSkill extends Portion {
  name: string;
  /** Relative to the project, or to `~`. Empty if the payload has none of the instructions. */
  folder: string;
  description: string;
  score: number;
  why: { matched: string[]; tags: string[]; explicit: boolean };
  languages: string[];
  capabilities: string[];
  assets: PayloadAsset[];
  tools: PayloadTool[];
  /** Whether `excerpts` holds all of SKILL.md's instructions. */
  complete: boolean;
  /** What a model must know to use the text: how to get what is missing, and what a client's syntax in it means. */
  notes: string[];
}

/** What a model gets for a request. It has all of the keys of parasite-skill's payload. */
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
  /** The best skills that were not selected, so that a model can correct the choice. With no match they are described. */
  runnersUp: { name: string; description?: string }[];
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

/** The skills whose instructions the payload holds, in whole or in part. */
export function loadedBy({ selectedSkills }: Payload): string[] {
  return selectedSkills.flatMap(({ name, excerpts }) => (excerpts.length > 0 ? name : []));
}

/** The payload with its skills and tools under the names by which a model asks for them. */
export function prefixedPayload(payload: Payload, prefixOf: PrefixOf): Payload {
  const { decision, selectedSkills, nearest, runnersUp, execution } = payload;
  const full = (name: string): string => prefixOf(name) + name;
  const { start, between, after } = execution.cadence;
  return {
    ...payload,
    decision: { ...decision, explicitSkills: decision.explicitSkills.map(full) },
    selectedSkills: selectedSkills.map((skill) => ({
      ...skill,
      name: full(skill.name),
      tools: skill.tools.map((tool) => ({ ...tool, name: prefixOf(skill.name) + tool.name })),
    })),
    nearest: nearest.map(full),
    runnersUp: runnersUp.map((skill) => ({ ...skill, name: full(skill.name) })),
    execution: {
      order: execution.order.map(full),
      tools: execution.tools.map(({ skill, name, path }) => ({
        skill: full(skill),
        name: prefixOf(skill) + name,
        path,
      })),
      cadence: { start: start.map(full), between: between.map(full), after: after.map(full) },
    },
  };
}

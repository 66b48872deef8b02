import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Skill } from "../skills/skill";
import { sha256, writeAtomically } from "../system/disk";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";
import { oneLine, shorten } from "../system/text";

export const STORED_SOURCES = ["confirmed", "learned", "model"] as const;
export const EXAMPLE_SOURCES = ["triggers", ...STORED_SOURCES] as const;

/** A skill's own trigger tests; a choice of the user's; a prompt after which the skill was loaded; or a model. */
export type ExampleOrigin = (typeof EXAMPLE_SOURCES)[number];

/** A request that a skill is the right one for. */
export interface Example {
  text: string;
  source: ExampleOrigin;
}

/** The limits keep a skill from claiming every request. */
export const MAX_EXAMPLE_LENGTH = 200;
export const MAX_EXAMPLES: Record<ExampleOrigin, number> = { triggers: 10, confirmed: 20, learned: 20, model: 8 };

const FORMAT_VERSION = 1;
const OWNER_ONLY = 0o600;

const entrySchema = z.object({
  /** Oldest first. */
  requests: z.array(z.object({ text: z.string(), source: z.enum(STORED_SOURCES) })),
  /** The `versionOf` the skill that the model's requests were written for. */
  writtenFor: z.string().optional(),
});
const schema = z.object({ skills: z.record(z.string(), entrySchema).default(() => ({})) });

export type StoredExamples = z.output<typeof entrySchema>;

/** The example requests that the user gave or had written, by each skill's real folder. */
export function examplesFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(stateFolder(host), "examples.json"), FORMAT_VERSION, schema);
}

/** A model sees only the name and the description, so only a change to those makes a new version. */
export function versionOf({ name, description }: Pick<Skill, "name" | "description">): string {
  return sha256(`${name}\n${description}`).slice(0, 16);
}

/** Puts each text on one line, cuts it to the limit, and drops blanks and repeats. */
export function tidyExamples(texts: readonly string[]): string[] {
  return [...new Set(texts.map((text) => shorten(oneLine(text), MAX_EXAMPLE_LENGTH)).filter(Boolean))];
}

/** Adds to a skill's examples. Past the limit, the oldest of that source go. A model's replace its earlier ones. */
export function addExamples(
  host: Host,
  skill: Pick<Skill, "name" | "description" | "realPath">,
  source: (typeof STORED_SOURCES)[number],
  texts: readonly string[],
): Promise<void> {
  const file = examplesFile(host);
  return file.update(async ({ skills }) => {
    // Later writes keep the mode that the file was made with.
    if (!existsSync(file.path)) await writeAtomically(file.path, `{"version":${FORMAT_VERSION}}`, { mode: OWNER_ONLY });
    const entry = (skills[skill.realPath] ??= { requests: [] });
    const added = tidyExamples(texts).slice(0, MAX_EXAMPLES[source]);
    const earlier = entry.requests.filter((example) => example.source === source && !added.includes(example.text));
    const own = [...(source === "model" ? [] : earlier), ...added.map((text) => ({ text, source }))];
    entry.requests = [
      ...entry.requests.filter((example) => example.source !== source),
      ...own.slice(-MAX_EXAMPLES[source]),
    ];
    if (source === "model") entry.writtenFor = versionOf(skill);
  });
}

export interface Erasure {
  /** The real folders of the skills. Without this, every skill's examples go, in all projects. */
  folders?: string[];
  source?: ExampleOrigin;
  dryRun?: boolean;
}

/** Returns how many examples were erased, or would be. */
export async function eraseExamples(host: Host, { folders, source, dryRun }: Erasure): Promise<number> {
  const erase = ({ skills }: z.output<typeof schema>): number => {
    let erased = 0;
    for (const [folder, entry] of Object.entries(skills)) {
      if (folders && !folders.includes(folder)) continue;
      const kept = entry.requests.filter((example) => source !== undefined && example.source !== source);
      erased += entry.requests.length - kept.length;
      entry.requests = kept;
      if (source === "model") delete entry.writtenFor;
      if (kept.length === 0) Reflect.deleteProperty(skills, folder);
    }
    return erased;
  };
  const file = examplesFile(host);
  return dryRun || !existsSync(file.path) ? erase(file.read()) : file.update(erase);
}

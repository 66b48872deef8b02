import { renameSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { InvalidFileError } from "../system/json";
import { StoredFile } from "../system/stored";
import type { Assessment, SkillAudit } from "./audit";
import { atLeast, type Risk, RISKS } from "./risk";

const acceptedSchema = z.object({
  skill: z.string(),
  risk: z.enum(RISKS),
  rules: z.array(z.string()),
  digest: z.string().optional(),
});

/** parasite-skill's format, with `details` added. */
export const baselineSchema = z.object({
  generated_at: z.string().optional(),
  tools: z.record(z.string(), z.enum(RISKS)).default(() => ({})),
  /** By tool, and under `<skill>/*` for a skill's instructions and other files. */
  details: z.record(z.string(), acceptedSchema).default(() => ({})),
});

export type Baseline = z.output<typeof baselineSchema>;

export interface Drift {
  /** A tool, or `<skill>/*` for a skill's instructions and other files. */
  name: string;
  skill: string;
  /** Null once it is gone. */
  risk: Risk | null;
  expected: Risk | null;
  change: "new" | "regression" | "improvement" | "changed" | "removed";
  /** Also true of what is new and risky. */
  regression: boolean;
  /** The rules that match now and did not then. */
  gained: string[];
}

interface Subject extends Assessment {
  name: string;
  skill: string;
  /** Only a tool has one: instructions are edited all the time, and only their findings matter here. */
  digest?: string;
}

export function baselineFile(registry: string): StoredFile<typeof baselineSchema> {
  return new StoredFile(join(registry, "tool-audit-baseline.json"), 1, baselineSchema);
}

/** Replaces the entries of the audited skills. Projects share the file, so those of other skills stay. */
export async function acceptAsBaseline(registry: string, audits: readonly SkillAudit[], now: Date): Promise<void> {
  const file = baselineFile(registry);
  try {
    file.read();
  } catch (error) {
    if (!(error instanceof InvalidFileError)) throw error;
    renameSync(file.path, `${file.path}.damaged`);
  }
  await file.update((baseline) => {
    for (const [name] of entriesOf(baseline, audits)) {
      Reflect.deleteProperty(baseline.tools, name);
      Reflect.deleteProperty(baseline.details, name);
    }
    for (const { name, skill, risk, digest, findings } of audits.flatMap(subjectsOf)) {
      if (digest) baseline.tools[name] = risk;
      baseline.details[name] = { skill, risk, rules: [...new Set(findings.map(({ rule }) => rule))], digest };
    }
    baseline.generated_at = now.toISOString();
  });
}

/** A regression is a risk that rose, or a tool or a kind of finding that is new and at or above `threshold`. */
export function driftFrom(baseline: Baseline, audits: readonly SkillAudit[], threshold: Risk): Drift[] {
  const matters = (risk: Risk): boolean => risk !== "low" && atLeast(risk, threshold);
  const subjects = audits.flatMap(subjectsOf);
  const moved = subjects.flatMap(({ name, skill, risk, digest, findings }): Drift[] => {
    const accepted = baseline.details[name];
    const expected = baseline.tools[name] ?? (digest ? undefined : accepted?.risk) ?? null;
    const news = accepted ? findings.filter(({ rule }) => !accepted.rules.includes(rule)) : [];
    const drift = { name, skill, risk, expected, gained: [...new Set(news.map(({ rule }) => rule))] };
    if (!expected) return [{ ...drift, change: "new", regression: matters(risk) }];
    if (!atLeast(expected, risk) || (risk === expected && news.some(({ level }) => matters(level))))
      return [{ ...drift, change: "regression", regression: true }];
    if (risk !== expected) return [{ ...drift, change: "improvement", regression: false }];
    const isChanged = accepted && (accepted.digest !== digest || news.length > 0);
    return isChanged ? [{ ...drift, change: "changed", regression: false }] : [];
  });
  const present = new Set(subjects.map(({ name }) => name));
  const gone = entriesOf(baseline, audits).filter(([name]) => !present.has(name));
  return [
    ...moved,
    ...gone.map(([name, { skill, risk }]): Drift => {
      return { name, skill, risk: null, expected: risk, change: "removed", regression: false, gained: [] };
    }),
  ];
}

function subjectsOf({ name: skill, tools, rest }: SkillAudit): Subject[] {
  return [
    ...tools.map(({ tool, ...audit }) => ({ name: tool.name, skill, ...audit })),
    ...(rest.findings.length > 0 ? [{ name: `${skill}/*`, skill, ...rest }] : []),
  ];
}

function entriesOf({ details }: Baseline, audits: readonly SkillAudit[]): [string, Baseline["details"][string]][] {
  const skills = new Set(audits.map(({ name }) => name));
  return Object.entries(details).filter(([, { skill }]) => skills.has(skill));
}

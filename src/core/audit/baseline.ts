import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Project } from "../project/project";
import { sha256 } from "../system/disk";
import { messageOf } from "../system/errors";
import { InvalidFileError } from "../system/json";
import { StoredFile } from "../system/stored";
import type { Assessment, SkillAudit } from "./audit";
import { atLeast, type Risk, RISKS } from "./risk";
import type { Finding } from "./rules";

const acceptedSchema = z.object({
  skill: z.string(),
  risk: z.enum(RISKS),
  rules: z.array(z.string()),
  /** The rules whose findings looked like harm. Without it, all of `rules` count as accepted in that sense too. */
  harms: z.array(z.string()).optional(),
  digest: z.string().optional(),
});

const entriesSchema = z.object({
  tools: z.record(z.string(), z.enum(RISKS)).default(() => ({})),
  /** By tool, and under `<skill>/*` for a skill's instructions and other files. */
  details: z.record(z.string(), acceptedSchema).default(() => ({})),
});

/** parasite-skill's format, with `details` and `copies` added. */
export const baselineSchema = z.object({
  generated_at: z.string().optional(),
  ...entriesSchema.shape,
  /** Two folders can each have a skill of one name. This has what was accepted for each, under a hash of its folder. */
  copies: z.record(z.string(), entriesSchema).optional(),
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
    const copies = (baseline.copies ??= {});
    for (const audit of audits) {
      const own: Baseline = { tools: {}, details: {} };
      for (const { name, skill, risk, digest, findings, harms } of subjectsOf(audit)) {
        if (digest) own.tools[name] = risk;
        own.details[name] = { skill, risk, rules: rulesOf(findings), harms: rulesOf(harms), digest };
      }
      Object.assign(baseline.tools, own.tools);
      Object.assign(baseline.details, own.details);
      copies[copyKey(audit)] = own;
    }
    baseline.generated_at = now.toISOString();
  });
}

/** A regression is a risk that rose, a new kind of harm, or a tool or a kind of finding that is new and at or above `threshold`. */
function driftFrom(baseline: Baseline, audits: readonly SkillAudit[], threshold: Risk): Drift[] {
  const matters = (risk: Risk): boolean => risk !== "low" && atLeast(risk, threshold);
  const subjects = audits.flatMap(subjectsOf);
  const moved = subjects.flatMap(({ name, skill, risk, digest, findings, harms }): Drift[] => {
    const accepted = baseline.details[name];
    const expected = baseline.tools[name] ?? (digest ? undefined : accepted?.risk) ?? null;
    const news = accepted ? findings.filter(({ rule }) => !accepted.rules.includes(rule)) : [];
    const newHarms = accepted ? harms.filter(({ rule }) => !(accepted.harms ?? accepted.rules).includes(rule)) : [];
    const drift = { name, skill, risk, expected, gained: rulesOf([...newHarms, ...news]) };
    if (!expected) return [{ ...drift, change: "new", regression: matters(risk) }];
    if (
      newHarms.length > 0 ||
      !atLeast(expected, risk) ||
      (risk === expected && news.some(({ level }) => matters(level)))
    )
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

function copyKey({ folder }: SkillAudit): string {
  return sha256(folder).slice(0, 16);
}

/** Entries by name hold on any machine. A skill that differs from them is compared with what was accepted in its folder. */
function driftByFolder(baseline: Baseline, audits: readonly SkillAudit[], threshold: Risk): Drift[] {
  const byName = driftFrom(baseline, audits, threshold);
  const moved = new Set(byName.map(({ skill }) => skill));
  const known = audits.filter((audit) => moved.has(audit.name) && baseline.copies?.[copyKey(audit)]);
  return [
    ...byName.filter(({ skill }) => !known.some(({ name }) => name === skill)),
    ...known.flatMap((audit) => driftFrom(baseline.copies![copyKey(audit)]!, [audit], threshold)),
  ];
}

function rulesOf(findings: readonly Finding[]): string[] {
  return [...new Set(findings.map(({ rule }) => rule))];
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

export function describeDrift({ name, risk, expected, gained }: Drift): string {
  const way = risk === expected ? `still ${risk}` : `${expected ?? "not in the baseline"} → ${risk ?? "gone"}`;
  return `${name}: ${way}${gained.length > 0 ? `, now with ${gained.join(", ")}` : ""}`;
}

interface Comparison {
  /** Its file, or null if there is none. */
  baseline: string | null;
  baseline_problem?: string;
  drift: Drift[];
  regressions: number;
}

export function compareWithBaseline(project: Project, audits: SkillAudit[], threshold: Risk): Comparison {
  const file = baselineFile(project.registry());
  if (!existsSync(file.path)) return { baseline: null, drift: [], regressions: 0 };
  try {
    const drift = driftByFolder(file.read(), audits, threshold);
    return { baseline: file.path, drift, regressions: drift.filter(({ regression }) => regression).length };
  } catch (error) {
    return { baseline: file.path, baseline_problem: messageOf(error), drift: [], regressions: 0 };
  }
}

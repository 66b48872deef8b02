import { existsSync } from "node:fs";
import * as z from "zod";
import { auditSkills, type SkillAudit } from "../core/audit/audit";
import { acceptAsBaseline, baselineFile, type Drift, driftFrom } from "../core/audit/baseline";
import { atLeast, type Risk, RISKS } from "../core/audit/risk";
import { toSarif } from "../core/audit/sarif";
import type { Project } from "../core/project";
import type { Caller } from "../core/system/caller";
import { messageOf } from "../core/system/errors";
import { compareText, count } from "../core/system/text";
import type { Check } from "./check";
import { isModel } from "./is-model";
import { defineOperation } from "./operation";

/** With none named, every skill that is on. */
const skills = z.array(z.string()).default([]);

export const runAudit = defineOperation(
  z.object({ skills, threshold: z.enum(RISKS).default("medium") }),
  async (project, { skills, threshold }, caller) => {
    const audits = await auditsOf(project, skills, caller);
    const tools = audits
      .flatMap(({ folder, tools }) =>
        tools.map(({ tool: { name, skill, path }, risk, findings, unread }) => {
          const flags = [...new Map(findings.map(({ rule, level }) => [rule, { level, pattern: rule }])).values()];
          return { name, skill, folder, path, risk, flags, findings, unread };
        }),
      )
      .sort((left, right) => compareText(left.name, right.name));
    const others = audits
      .filter(({ rest }) => rest.findings.length + rest.unread.length > 0)
      .map(({ name, folder, rest }) => ({ name, folder, ...rest }));
    const countOf = (level: Risk): number => tools.filter(({ risk }) => risk === level).length;
    return {
      threshold,
      tools,
      flagged: tools.filter(({ risk }) => atLeast(risk, threshold)).length,
      counts: { high: countOf("high"), medium: countOf("medium"), low: countOf("low") },
      /** What is in instructions, and in files that no tool loads. */
      skills: others,
      flagged_skills: others.filter(({ risk, findings }) => findings.length > 0 && atLeast(risk, threshold)).length,
      audited_skills: audits.length,
      /** How many files were not in the cache. */
      scanned_files: audits.reduce((sum, { scanned }) => sum + scanned, 0),
      ...compareWithBaseline(project, audits, threshold),
    };
  },
);

export const acceptBaseline = defineOperation(
  z.object({ skills, dryRun: z.boolean().default(false) }),
  async (project, { skills, dryRun }, caller) => {
    const audits = await auditsOf(project, skills, caller);
    const registry = project.registry();
    const { path } = baselineFile(registry);
    if (!dryRun) {
      await acceptAsBaseline(registry, audits, project.host.now());
      project.changed(path);
    }
    return { baseline: path, count: audits.flatMap(({ tools }) => tools).length, dry_run: dryRun };
  },
);

export const auditAsSarif = defineOperation(z.object({ skills }), async (project, { skills }, caller) =>
  toSarif(await auditsOf(project, skills, caller), project.folder),
);

export const auditCheck: Check = async (project, caller) => {
  const audit = await runAudit(project, {}, caller);
  const accept = '"skilldeck tools audit --write-baseline"';
  if (audit.baseline_problem) {
    return {
      ok: false,
      detail: `The baseline cannot be read: ${audit.baseline_problem}`,
      next: `Make it anew with ${accept}.`,
    };
  }
  const items = audit.baseline
    ? audit.drift.filter(({ regression }) => regression).map(describeDrift)
    : [...audit.tools, ...audit.skills].filter(({ risk }) => risk === "high").map(({ name }) => name);
  if (items.length === 0) {
    const verdict = audit.baseline ? "no risk is above the baseline" : "no high risk was found";
    return { ok: true, detail: `Audited ${count(audit.tools.length, "tool")} and the instructions: ${verdict}.` };
  }
  return {
    ok: false,
    detail: audit.baseline
      ? `${count(items.length, "regression")} since the baseline.`
      : `${count(items.length, "tool or skill has", "tools or skills have")} a high risk that nobody has accepted.`,
    next: `Read the findings with "skilldeck tools audit", then accept them with ${accept}.`,
    items,
  };
};

export function describeDrift({ name, risk, expected, gained }: Drift): string {
  const way = risk === expected ? `still ${risk}` : `${expected ?? "not in the baseline"} → ${risk ?? "gone"}`;
  return `${name}: ${way}${gained.length > 0 ? `, now with ${gained.join(", ")}` : ""}`;
}

async function auditsOf(project: Project, names: string[], caller: Caller): Promise<SkillAudit[]> {
  const library = await project.library({ progress: caller.progress });
  // A SKILL.md that was refused is no reason to pass over the scripts beside it.
  const all = isModel(caller)
    ? library.offered.filter(({ onlyWhenNamed }) => !onlyWhenNamed)
    : library.skills.filter(({ enabled, shadowedBy }) => enabled && !shadowedBy);
  return auditSkills(
    project,
    library,
    names.length > 0 ? [...new Set(names.map((name) => library.find(name)))] : all,
    caller,
  );
}

interface Comparison {
  /** Its file, or null if there is none. */
  baseline: string | null;
  baseline_problem?: string;
  drift: Drift[];
  regressions: number;
}

function compareWithBaseline(project: Project, audits: SkillAudit[], threshold: Risk): Comparison {
  const file = baselineFile(project.registry());
  if (!existsSync(file.path)) return { baseline: null, drift: [], regressions: 0 };
  try {
    const drift = driftFrom(file.read(), audits, threshold);
    return { baseline: file.path, drift, regressions: drift.filter(({ regression }) => regression).length };
  } catch (error) {
    return { baseline: file.path, baseline_problem: messageOf(error), drift: [], regressions: 0 };
  }
}

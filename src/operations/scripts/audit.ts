import * as z from "zod";
import { acceptAsBaseline, baselineFile, compareWithBaseline } from "../../core/audit/baseline";
import { onlyNamesInstallers } from "../../core/audit/harm/installers";
import { auditsOf } from "../../core/audit/library-audit";
import { atLeast, type Risk, RISKS } from "../../core/audit/risk";
import { toSarif } from "../../core/audit/sarif";
import { compareText } from "../../core/system/text";
import { dryRun, someSkills } from "../fields";
import { defineOperation } from "../operation";

export const runAudit = defineOperation({
  name: "runAudit",
  description: "Read scripts and instructions for what they can do and for signs of harm, without running them",
  input: z.object({
    skills: someSkills,
    threshold: z.enum(RISKS).default("medium").describe("The lowest risk that counts as flagged."),
  }),
  changes: false,
  async run(project, { skills, threshold }, caller) {
    const audits = await auditsOf(project, skills, caller);
    const tools = audits
      .flatMap(({ folder, tools }) =>
        tools.map(({ tool: { name, skill, path }, risk, summary, harms, findings, unread }) => {
          const flags = [...new Map(findings.map(({ rule, level }) => [rule, { level, pattern: rule }])).values()];
          return { name, skill, folder, path, risk, summary, harms, flags, findings, unread };
        }),
      )
      .sort((left, right) => compareText(left.name, right.name));
    const others = audits
      .filter(({ rest }) => rest.findings.length > 0 || rest.unread.some(({ media }) => !media || skills.length > 0))
      .map(({ name, folder, rest }) => ({ name, folder, ...rest }));
    const countOf = (level: Risk): number => tools.filter(({ risk }) => risk === level).length;
    return {
      threshold,
      /** The skills with findings that look like harm, in any of their files. A surface shows these first. */
      harmful: audits.flatMap((audit) => {
        const { name, folder, summary, harms } = audit;
        return harms.length > 0 ? [{ name, folder, summary, harms, only_installers: onlyNamesInstallers(audit) }] : [];
      }),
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
});

export const acceptBaseline = defineOperation({
  name: "acceptBaseline",
  description: "Accept today's audit findings as the baseline",
  input: z.object({ skills: someSkills, dryRun }),
  changes: true,
  async run(project, { skills, dryRun }, caller) {
    const audits = await auditsOf(project, skills, caller);
    const registry = project.registry();
    const { path } = baselineFile(registry);
    if (!dryRun) {
      await acceptAsBaseline(registry, audits, project.host.now());
      project.changed(path);
    }
    return { baseline: path, count: audits.flatMap(({ tools }) => tools).length, dry_run: dryRun };
  },
});

export const auditAsSarif = defineOperation({
  name: "auditAsSarif",
  description: "Get the audit's findings as SARIF",
  input: z.object({ skills: someSkills }),
  changes: false,
  run: async (project, { skills }, caller) => toSarif(await auditsOf(project, skills, caller), project.folder),
});

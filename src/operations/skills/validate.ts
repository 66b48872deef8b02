import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { findTargets } from "../../core/evals/targets";
import type { Finding } from "../../core/lint/fix";
import { findingsOf, lintAmongOthers, lintFile } from "../../core/lint/lint";
import { type Repair, repairSkill } from "../../core/lint/repair";
import { MAX_SKILL_BYTES } from "../../core/skills/read";
import { isError, type Problem } from "../../core/skills/skill";
import { UserError } from "../../core/system/errors";
import { realPath } from "../../core/system/paths";
import { checkpoint } from "../../core/system/progress";
import { count } from "../../core/system/text";
import { dryRun, nameList, noInput } from "../fields";
import { defineOperation } from "../operation";

export interface ReportedProblem extends Problem {
  /** Null for a problem with a config file or a folder. */
  skill: string | null;
  file: string;
  /** What `--fix` would do. */
  fix?: string;
}

const targets = nameList("Skills' names, or folders that hold skills.", { argument: "[skill or folder...]" });
/** Where a relative folder starts. */
const cwd = z.string().optional();

/** Every problem of the named skills; with no name, of all skills, their folders and the config. */
export const validateSkills = defineOperation({
  name: "validateSkills",
  description: "Check skills against the Agent Skills spec and against each other",
  input: z.object({ names: targets, cwd }),
  changes: false,
  async run(project, { names, cwd }, caller) {
    const { library, skills } = await findTargets(project, names, { cwd, progress: caller.progress });
    const problems: ReportedProblem[] = [];
    const issues: [string, string[]][] = [];
    for (const [done, skill] of skills.entries()) {
      const findings = skill.refused ? skill.problems : findingsOf(library, skill);
      problems.push(
        ...findings.map((finding: Finding) => ({
          skill: skill.name,
          file: skill.file,
          ...finding,
          fix: finding.fix?.title,
        })),
      );
      if (findings.some(isError)) issues.push([skill.name, findings.filter(isError).map(({ message }) => message)]);
      await checkpoint(caller, { message: "Checking skills", done, total: skills.length });
    }
    if (names.length === 0) {
      for (const { path, code, message } of library.notices) {
        problems.push({ skill: null, file: path, line: 1, code, severity: "warning", message });
      }
      for (const problem of library.config.problems) {
        problems.push({ skill: null, code: "invalid-config", severity: "error", ...problem });
      }
      for (const warning of library.config.warnings) {
        problems.push({ skill: null, code: "unknown-setting", severity: "warning", ...warning });
      }
    }
    return { total: skills.length, issues, problems };
  },
});

export const fixSkills = defineOperation({
  name: "fixSkills",
  description: "Repair the faults in skills that can mean only one thing",
  input: z.object({
    names: targets,
    cwd,
    /** Only the problems with these codes. */
    codes: z.array(z.string()).optional(),
    dryRun,
  }),
  changes: true,
  async run(project, { names, cwd, ...options }, { progress }) {
    const { library, skills } = await findTargets(project, names, { cwd, progress });
    const fixed: ({ skill: string; file: string } & Repair)[] = [];
    const refusals: UserError[] = [];
    for (const skill of skills) {
      try {
        const repairs = await repairSkill(project, library, skill, options);
        fixed.push(...repairs.map((repair) => ({ skill: skill.name, file: skill.file, ...repair })));
      } catch (error) {
        // One file that cannot be written must not keep the others from being repaired.
        if (!(error instanceof UserError)) throw error;
        refusals.push(error);
      }
    }
    if (refusals[0]) {
      const done = fixed.length > 0 ? [`Fixed ${count(fixed.length, "problem")} in the other skills.`] : [];
      const message = [...refusals.map(({ message }) => message), ...done].join("\n");
      throw new UserError(refusals[0].code, message, refusals[0].exitCode);
    }
    return { fixed, dry_run: options.dryRun };
  },
});

/** These are the problems that the Skills tab counts. The index holds them, so no file is read. */
export const savedProblems = defineOperation({
  name: "savedProblems",
  description: "List the errors and warnings in the saved files of all skills",
  input: noInput,
  changes: false,
  async run(project) {
    return (await project.library()).skills.flatMap(({ scope, path, file, problems: all }) => {
      const problems = all.filter(({ severity }) => severity !== "info");
      // `file` is the path under which the project has it, which may pass through a link.
      const found = { file: join(path, basename(file)), realFile: file, scope, problems };
      return problems.length > 0 ? [found] : [];
    });
  },
});

export const lintText = defineOperation({
  name: "lintText",
  description: "Check the unsaved text of a SKILL.md, which may lie anywhere",
  input: z.object({ file: z.string(), text: z.string() }),
  changes: false,
  async run(project, { file, text }) {
    const library = await project.library();
    const folder = realPath(dirname(file));
    const skill = library.skills.find((candidate) => candidate.realPath === folder);
    if (text.length > MAX_SKILL_BYTES) return (skill?.problems ?? []) as Finding[];
    const { document, findings } = lintFile({ realPath: folder, file }, Buffer.from(text), library);
    // An editor's text is already decoded, so only the saved file shows its encoding.
    const encoding =
      skill?.problems.filter(({ code }) => ["byte-order-mark", "utf-16", "not-utf-8"].includes(code)) ?? [];
    const saved = encoding.length > 0 ? findingsOf(library, skill!) : [];
    return [
      ...saved.filter(({ code }) => encoding.some((problem) => problem.code === code)),
      ...findings,
      ...(skill?.description === document.description ? lintAmongOthers(library, skill, document) : []),
    ];
  },
});

import { dirname } from "node:path";
import * as z from "zod";
import type { Library } from "../core/library";
import type { Finding } from "../core/lint/fix";
import { lintAmongOthers, lintFile } from "../core/lint/lint";
import { type Repair, repairSkill } from "../core/lint/repair";
import { MAX_SKILL_BYTES } from "../core/skills/read";
import type { Problem, Skill } from "../core/skills/skill";
import { readBytes } from "../core/system/disk";
import { realPath } from "../core/system/paths";
import { Pace } from "../core/system/progress";
import { defineOperation } from "./operation";

const names = z.array(z.string()).default([]);

export interface ReportedProblem extends Problem {
  /** Null for a problem with a config file or a folder. */
  skill: string | null;
  file: string;
  /** What `--fix` would do. */
  fix?: string;
}

/** Every problem of the named skills; with no name, of all skills, their folders and the config. */
export const validateSkills = defineOperation(z.object({ names }), async (project, { names }, { progress }) => {
  const library = await project.library({ progress });
  const skills = chosen(library, names);
  const problems: ReportedProblem[] = [];
  const issues: [string, string[]][] = [];
  const pace = new Pace();
  for (const [done, skill] of skills.entries()) {
    const findings = skill.refused ? skill.problems : await findingsOf(library, skill);
    problems.push(
      ...findings.map((finding: Finding) => ({
        skill: skill.name,
        file: skill.file,
        ...finding,
        fix: finding.fix?.title,
      })),
    );
    if (findings.some(isError)) issues.push([skill.name, findings.filter(isError).map(({ message }) => message)]);
    if (!pace.due()) continue;
    progress?.({ message: "Checking skills", done, total: skills.length });
    await pace.rest();
  }
  if (names.length === 0) {
    for (const { path, code, message } of library.notices) {
      problems.push({ skill: null, file: path, line: 1, code, severity: "warning", message });
    }
    for (const problem of library.config.problems) {
      problems.push({ skill: null, code: "invalid-config", severity: "error", ...problem });
    }
  }
  return { total: skills.length, issues, problems };
});

/** Applies the safe fixes, or just those for some problem `codes`. */
export const fixSkills = defineOperation(
  z.object({ names, codes: z.array(z.string()).optional(), dryRun: z.boolean().default(false) }),
  async (project, { names, ...options }, { progress }) => {
    const library = await project.library({ progress });
    const fixed: ({ skill: string; file: string } & Repair)[] = [];
    for (const skill of chosen(library, names)) {
      const repairs = await repairSkill(project, library, skill, options);
      fixed.push(...repairs.map((repair) => ({ skill: skill.name, file: skill.file, ...repair })));
    }
    return { fixed, dry_run: options.dryRun };
  },
);

/** For an editor: the problems of a SKILL.md's unsaved text, with their fixes. The file may be anywhere. */
export const lintText = defineOperation(
  z.object({ file: z.string(), text: z.string() }),
  async (project, { file, text }) => {
    const library = await project.library();
    const folder = realPath(dirname(file));
    const skill = library.skills.find((candidate) => candidate.realPath === folder);
    if (text.length > MAX_SKILL_BYTES) return (skill?.problems ?? []) as Finding[];
    const { document, findings } = lintFile({ realPath: folder, file }, Buffer.from(text), library);
    // An editor's text is already decoded, so only the saved file shows its encoding.
    const encoding =
      skill?.problems.filter(({ code }) => ["byte-order-mark", "utf-16", "not-utf-8"].includes(code)) ?? [];
    const saved = encoding.length > 0 ? await findingsOf(library, skill!) : [];
    return [
      ...saved.filter(({ code }) => encoding.some((problem) => problem.code === code)),
      ...findings,
      ...(skill?.description === document.description ? await lintAmongOthers(library, skill, document) : []),
    ];
  },
);

export function isError({ severity }: Problem): boolean {
  return severity === "error";
}

function chosen(library: Library, names: string[]): Skill[] {
  return names.length > 0 ? names.map((name) => library.find(name)) : library.skills;
}

async function findingsOf(library: Library, skill: Skill): Promise<Finding[]> {
  const { document, findings } = lintFile(skill, readBytes(skill.file, MAX_SKILL_BYTES), library);
  return [...findings, ...(await lintAmongOthers(library, skill, document))].sort(
    (left, right) => left.line - right.line,
  );
}

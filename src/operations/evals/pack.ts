import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { checkRules } from "../../core/evals/checks/static-checks";
import { validationFault } from "../../core/evals/checks/validation";
import { amongProjectSkills, isolatedProject } from "../../core/evals/isolation";
import { contentsOf, zipFiles } from "../../core/evals/package";
import { History } from "../../core/evals/records/history";
import { type Standing, verdictsFile } from "../../core/evals/records/verdicts";
import { concludeRun } from "../../core/evals/run/conclude";
import { type PlanOptions, planRun } from "../../core/evals/run/plan";
import { measurePlanWithRouter } from "../../core/evals/run/router-triggers";
import { nextStanding } from "../../core/evals/run/verdict";
import { locateSuite } from "../../core/evals/suite/locate";
import { findTarget } from "../../core/evals/targets";
import type { Library } from "../../core/project/library";
import type { Project } from "../../core/project/project";
import { writeUserFile } from "../../core/project/user-files";
import { openSkill } from "../../core/skills/read";
import type { Skill } from "../../core/skills/skill";
import { requireConsent } from "../../core/system/caller";
import { sha256 } from "../../core/system/disk";
import { UserError } from "../../core/system/errors";
import { realPath } from "../../core/system/paths";
import { oneLine, shorten } from "../../core/system/text";
import { field } from "../fields";
import { defineOperation } from "../operation";
import { checkInput, oneSkill, typedOutput } from "./input";

/** Builds `<folder>.skill`. Refuses an invalid skill and one with a regression, and asks before it replaces a package. */
export const packSkill = defineOperation({
  name: "packSkill",
  description: "Build a skill's .skill file, unless its tests have regressed",
  input: oneSkill.omit({ evals: true }).extend({
    out: field(z.string().min(1).default("."), "A folder, or a file that ends in .skill.", {
      argument: "[folder]",
      flags: ["--out", "-o", "--output"],
    }),
  }),
  changes: true,
  async run(project, { cwd, dryRun, ...input }, caller) {
    const { library, skill } = await findTarget(project, input.skill, { cwd, progress: caller.progress });
    const fault = skill.refused ? skill.problems[0]?.message : validationFault(skill.file, openSkill(skill));
    if (fault) throw new UserError("invalid-skill", `"${skill.name}" was not packed. ${fault}`);
    const recorded = verdictsFile(project.host).read().skills[skill.realPath];
    const regressions = await regressionsOf(project, library, skill, recorded);
    if (regressions.length > 0) {
      const listed = regressions.slice(0, 10).map((key) => `  ${shorten(oneLine(key), 160)}.`);
      const next = `Fix it and run the suite again, or accept it as the new baseline.`;
      const lines = [`"${skill.name}" was not packed, because of a REGRESSION:`, ...listed, next];
      throw new UserError("regression", lines.join("\n")).suggest("setBaseline", { skill: skill.name });
    }

    const out = typedOutput(project, cwd, input.out);
    const folderName = basename(skill.path);
    const file = /\.skill$/i.test(out) ? out : join(out, `${folderName}.skill`);
    const contents = contentsOf(skill, project.registry());
    const files = contents.files.filter(({ real }) => real !== realPath(file));
    const zip = zipFiles(folderName, files);
    if (!dryRun) {
      const question = { title: `Replace ${file}?`, detail: "", action: "Replace" };
      if (existsSync(file)) await requireConsent(caller, question);
      await writeUserFile(project, file, zip);
    }
    return {
      skill: skill.name,
      file,
      bytes: zip.length,
      sha256: sha256(zip),
      files: files.map(({ path }) => path),
      left_out: contents.leftOut,
      /** Of its latest test, if that was of this SKILL.md. */
      verdict: recorded?.stamp === skill.stamp ? recorded.verdict : null,
      dry_run: dryRun,
    };
  },
});

/** The router is free, so it measures again against each baseline: an edit since the last run cannot slip through. */
async function regressionsOf(project: Project, library: Library, skill: Skill, recorded?: Standing): Promise<string[]> {
  const history = new History(project.host, skill);
  const standings: (Standing | undefined)[] = [];
  const measure = async (target: { library: Library; skill: Skill }, options: PlanOptions): Promise<void> => {
    const plan = planRun(project, target.skill, options);
    const found = await measurePlanWithRouter(target.library, plan, {});
    const rules = checkRules(target.library, checkInput.parse({}));
    standings.push(nextStanding(recorded, concludeRun(project, target.library, plan, found, { rules })));
  };
  const evals = history.baseline() && history.latest().suite;
  if (evals && locateSuite(project.folder, skill, evals)) await measure({ library, skill }, { evals });
  const files = locateSuite(project.folder, skill);
  if (files && history.baseline(files))
    await measure(await amongProjectSkills(isolatedProject(project), skill), { isolated: true });
  const open = (standings.length > 0 ? standings : [recorded]).flatMap((standing) => standing?.open ?? []);
  return [...new Set(open.filter(({ regression }) => regression).map(({ key }) => key))];
}

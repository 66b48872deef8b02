import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { checkRules } from "../core/evals/checks/static-checks";
import { validationFault } from "../core/evals/checks/validation";
import { contentsOf, zipFiles } from "../core/evals/package";
import { History } from "../core/evals/records/history";
import { type Standing, verdictsFile } from "../core/evals/records/verdicts";
import { measurePlanWithRouter } from "../core/evals/run/router-triggers";
import { concludeRun } from "../core/evals/run/conclude";
import { planRun } from "../core/evals/run/plan";
import { nextStanding } from "../core/evals/run/verdict";
import { locateSuite } from "../core/evals/suite/locate";
import { findTarget } from "../core/evals/targets";
import type { Library } from "../core/library";
import type { Project } from "../core/project";
import { openSkill } from "../core/skills/read";
import type { Skill } from "../core/skills/skill";
import { requireConsent } from "../core/system/caller";
import { sha256, writeAtomically } from "../core/system/disk";
import { UserError } from "../core/system/errors";
import { oneLine, shorten } from "../core/system/text";
import { checkInput, oneSkill, typedPath } from "./evals-input";
import { defineOperation } from "./operation";

/** Builds `<folder>.skill`. Refuses an invalid skill and one with a regression, and asks before it replaces a package. */
export const packSkill = defineOperation(
  oneSkill.omit({ evals: true }).extend({
    /** A folder, or a path that ends in `.skill`. */
    out: z.string().min(1).default("."),
  }),
  async (project, { cwd, dryRun, ...input }, caller) => {
    const { library, skill } = await findTarget(project, input.skill, { cwd, progress: caller.progress });
    const fault = skill.refused ? skill.problems[0]?.message : validationFault(skill.file, openSkill(skill));
    if (fault) throw new UserError("invalid-skill", `"${skill.name}" was not packed. ${fault}`);
    const recorded = verdictsFile(project.host).read().skills[skill.realPath];
    const regressions = await regressionsOf(project, library, skill, recorded);
    if (regressions.length > 0) {
      const listed = regressions.slice(0, 10).map((key) => `  ${shorten(oneLine(key), 160)}.`);
      const next = `Fix it and run the suite again, or accept it with "skilldeck evals baseline ${skill.name}".`;
      const lines = [`"${skill.name}" was not packed, because of a REGRESSION:`, ...listed, next];
      throw new UserError("regression", lines.join("\n"));
    }

    const out = typedPath(project, cwd, input.out);
    const folderName = basename(skill.path);
    const file = /\.skill$/i.test(out) ? out : join(out, `${folderName}.skill`);
    const contents = contentsOf(skill, project.registry());
    const files = contents.files.filter(({ real }) => real !== file);
    const zip = zipFiles(folderName, files);
    if (!dryRun) {
      const question = { title: `Replace ${file}?`, detail: "", action: "Replace" };
      if (existsSync(file)) await requireConsent(caller, question);
      await writeAtomically(file, zip);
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
);

/** The router is free, so it measures again: an edit since the last run cannot slip through. */
async function regressionsOf(project: Project, library: Library, skill: Skill, recorded?: Standing): Promise<string[]> {
  const history = new History(project.host, skill);
  let standing = recorded;
  const evals = history.baseline() && history.latest().suite;
  if (evals && locateSuite(project.folder, skill, evals)) {
    const plan = planRun(project, skill, { evals });
    const found = await measurePlanWithRouter(library, plan, {});
    const rules = checkRules(library, checkInput.parse({}));
    const tested = concludeRun(project, library, plan, found, { rules });
    standing = nextStanding(recorded, tested);
  }
  return (standing?.open ?? []).filter(({ regression }) => regression).map(({ key }) => key);
}

import { join } from "node:path";
import { describeDrift } from "../../core/audit/baseline";
import type { Library } from "../../core/project/library";
import { nextStep } from "../../core/system/next-step";
import { count } from "../../core/system/text";
import { runAudit } from "../scripts/audit";
import { type Check, type Finding, listed, verdictOn } from "./check";

type Audit = Awaited<ReturnType<typeof runAudit.run>>;

/** Fails on what looks like harm, and not on what scripts are merely able to do. A baseline makes it fail on any regression. */
export const auditCheck: Check = async (project, caller) => {
  const audit = await runAudit.run(project, {}, caller);
  if (audit.baseline_problem) {
    return {
      ok: false,
      detail: `The baseline cannot be read, so the risks that you accepted are not known. ${audit.baseline_problem}`,
      next: "Review the risks, and accept them again.",
      next_steps: [nextStep("acceptBaseline")],
    };
  }
  const review = {
    next: "Read what was found. Then turn the skill off, or accept the risk.",
    next_steps: [nextStep("runAudit"), nextStep("acceptBaseline")],
  };
  const audited = `The audit read the skills' instructions and ${count(audit.tools.length, "script")}.`;
  if (audit.baseline) {
    const regressions = regressionsIn(audit, await project.library());
    if (regressions.length === 0) return { ok: true, detail: `No risk is above what you accepted. ${audited}` };
    const detail = `${count(regressions.length, "risk is", "risks are")} new or higher since you last accepted the risks.`;
    return { ok: false, detail, ...review, ...listed(regressions) };
  }
  if (audit.harmful.length === 0) return { ok: true, detail: `Nothing looks like harm. ${audited}` };
  const harms = audit.harmful.map(harmIn);
  const found = listed(harms, ({ subject, path, line, message }) => `${subject}: ${path}:${line}: ${message}`);
  const failing = harms.filter(({ fails }) => fails).length;
  const installers = harms.length - failing;
  const sentences = [
    failing > 0 && `${count(failing, "skill looks", "skills look")} harmful.`,
    installers > 0 && `${count(installers, "skill tells", "skills tell")} the agent to run an installer from the web.`,
  ];
  return { ...verdictOn(harms), detail: sentences.filter(Boolean).join(" "), ...review, ...found };
};

/** Those of skills with signs of harm come first. */
function regressionsIn({ drift, harmful, tools }: Audit, library: Library): Finding[] {
  const isHarmful = (skill: string): number => Number(harmful.some(({ name }) => name === skill));
  return drift
    .filter(({ regression }) => regression)
    .sort((left, right) => isHarmful(right.skill) - isHarmful(left.skill))
    .map((change) => {
      const skill = library.get(change.skill);
      const script = tools.find(({ name }) => name === change.name);
      return {
        subject: change.name,
        message: describeDrift(change).slice(`${change.name}: `.length),
        file: skill && (script ? join(skill.realPath, script.path) : skill.file),
      };
    });
}

/** The worst sign of harm in one skill. `path` is relative to the skill's folder. */
function harmIn({ name, folder, harms, only_installers }: Audit["harmful"][number]): Finding & { path: string } {
  const { file: path, line, why } = harms.find(({ rule }) => rule !== "download-then-run") ?? harms[0]!;
  const message = `${why}${harms.length > 1 ? ` (and ${harms.length - 1} more)` : ""}`;
  return { subject: name, message, file: join(folder, path), path, line, fails: !only_installers };
}

import { checkSandbox } from "../../core/gateway/sandbox";
import type { Library } from "../../core/project/library";
import type { Skill } from "../../core/skills/skill";
import { nextStep } from "../../core/system/next-step";
import { count, formatNumber } from "../../core/system/text";
import { toolsOf } from "../../core/tools/tool";
import { savingFault } from "../../core/tools/saving-fault";
import { type ToolCheck, verifyTools } from "../scripts/tools";
import { type Check, type Finding, listed, verdictOn, WARNING } from "./check";

export const toolsCheck: Check = async (project, caller) => {
  const { count: total, broken, checks, next_steps } = await verifyTools.run(project, {}, caller);
  const { sandbox, reason, isBroken } = await checkSandbox(project.host);
  const confinement = `Scripts that a model starts are ${sandbox ? `sandboxed with ${sandbox.kind}.` : `not sandboxed. ${reason}`}`;
  if (broken === 0) {
    if (isBroken) {
      const next = "Repair the sandbox, or approve only scripts that you trust fully.";
      return { ...WARNING, detail: `The sandbox does not work. ${confinement}`, next };
    }
    const ready = total > 0 ? `${count(total, "script")} can start.` : "No skill has a script.";
    return { ok: true, detail: `${ready} ${confinement}` };
  }
  const library = await project.library();
  const findings = findingsIn(library, checks);
  return {
    ...verdictOn(findings),
    detail: `${formatNumber(broken)} of ${count(total, "script")} cannot start. ${confinement}`,
    next: "Install what a script needs, or correct it, if you mean to use it.",
    next_steps: [nextStep("verifyTools"), ...next_steps.filter(({ operation }) => operation === "trustProject")],
    ...listed(findings),
  };
};

/** A skill's packages are installed together, so the scripts that only lack some make one finding for their skill. */
function findingsIn(library: Library, checks: ToolCheck[]): Finding[] {
  const findings: Finding[] = [];
  const lacking = new Map<Skill, ToolCheck[]>();
  for (const check of checks.filter(({ error }) => error)) {
    const skill = library.available.find(({ realPath }) => realPath === check.folder);
    const tool = skill && toolsOf(skill, library).find(({ name }) => name === check.name);
    const isInHeader = check.missing ?? check.badSchema;
    // A fault in the skill itself is a failure. A package or an interpreter that is not installed yet is a warning.
    const fails = isInHeader ?? Boolean(tool && savingFault(tool));
    if (skill && check.lacks && !fails) lacking.set(skill, [...(lacking.get(skill) ?? []), check]);
    else findings.push({ subject: check.name, message: check.error!, file: (isInHeader ? skill : tool)?.file, fails });
  }
  for (const [{ name, file }, scripts] of lacking) {
    const packages = [...new Set(scripts.flatMap(({ lacks }) => lacks!))].join(", ");
    const message = `${count(scripts.length, "script lacks", "scripts lack")} ${packages}.`;
    findings.push({ subject: name, message, file, next_step: nextStep("setUpTools", { name }) });
  }
  return findings;
}

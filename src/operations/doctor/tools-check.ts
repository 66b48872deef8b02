import { checkSandbox } from "../../core/gateway/sandbox";
import type { Library } from "../../core/project/library";
import { nextStep } from "../../core/system/next-step";
import { count, formatNumber } from "../../core/system/text";
import { toolsOf } from "../../core/tools/tool";
import { savingFault } from "../../core/tools/saving-fault";
import { type ToolCheck, verifyTools } from "../scripts/tools";
import { type Check, type Finding, listed, verdictOn, WARNING } from "./check";

const MAX_STEPS = 6;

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
  const findings = checks.filter(({ error }) => error).map((check) => findingOf(library, check));
  const setups = next_steps.map((step) =>
    step.operation === "setUpTools" ? { ...step, label: `Install Packages for ${String(step.input!.name)}…` } : step,
  );
  return {
    ...verdictOn(findings),
    detail: `${formatNumber(broken)} of ${count(total, "script")} cannot start. ${confinement}`,
    next: "Install what a script needs, or correct it, if you mean to use it.",
    next_steps: [nextStep("verifyTools"), ...setups].slice(0, MAX_STEPS),
    ...listed(findings),
  };
};

/** A fault in the skill itself is a failure. A package or an interpreter that is not installed yet is a warning. */
function findingOf(library: Library, { name, folder, error, missing, badSchema }: ToolCheck): Finding {
  const skill = library.available.find(({ realPath }) => realPath === folder);
  const tool = skill && toolsOf(skill, library).find((candidate) => candidate.name === name);
  const isInHeader = missing ?? badSchema;
  return {
    subject: name,
    message: error!,
    file: isInHeader ? skill?.file : tool?.file,
    fails: isInHeader ?? Boolean(tool && savingFault(tool)),
  };
}

import { findEarlierState } from "../../core/migrate/moved-project";
import { nextStep } from "../../core/system/next-step";
import { type Check, listed } from "./check";

export const movedCheck: Check = async (project) => {
  const state = findEarlierState(project);
  if (!state) return { ok: true, detail: "No earlier folder holds this project's switches." };
  return {
    ok: true,
    warning: true,
    detail: `This project seems to come from ${state.from}, whose switches, test records, examples, trust and approvals do not hold here.`,
    ...listed(
      [...new Set([...state.switches, ...state.trusted, ...state.approved, ...state.tested, ...state.examples])].map(
        (subject) => ({
          subject,
          message: "It can be carried over.",
        }),
      ),
      ({ subject }) => subject,
    ),
    next: "Carry them over.",
    next_steps: [nextStep("carryOverState")],
  };
};

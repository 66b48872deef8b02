import type { Question } from "../../../core/system/caller";
import { hasCode } from "../../../core/system/errors";
import { count, oneLine, shorten } from "../../../core/system/text";
import { applyDescription, optimizeDescription } from "../../../operations/evals/optimize";
import type { ResultOf } from "../../../operations/operation";
import { defineCommand } from "../../command";
import { switchFlag, yes } from "../../flags";
import { modelFlags } from "../../model-flags";
import { modelIn } from "./flags";

type Proposal = Extract<ResultOf<typeof optimizeDescription>, { dry_run: false }>;

export const optimizeCommand = defineCommand({
  name: "evals optimize",
  operation: optimizeDescription,
  flags: { ...modelFlags, apply: switchFlag("Accept the diff. --yes alone only starts the search."), yes },
  examples: ["evals optimize release-notes --agent codex", "evals optimize release-notes --router --yes --apply"],
  async run(invocation) {
    const { project, input, flags, caller, write } = invocation;
    const model = await modelIn(invocation);
    const proposal = await optimizeDescription.run(project, { ...input, model }, caller);
    if (proposal.dry_run) return proposal;
    if (!flags.json) write("stdout", `${describe(proposal).join("\n")}\n\n`);
    if (!proposal.improved) return { ...proposal, diff: null, applied: false };

    const edit = { skill: input.skill, cwd: input.cwd, description: proposal.best_description };
    const { diff } = await applyDescription.run(project, { ...edit, dryRun: true }, caller);
    if (!flags.json) write("stdout", `${diff}\n`);
    const confirm = async (question: Question): Promise<boolean> =>
      flags.apply ??
      (Boolean(caller.terminal) && caller.confirm!({ ...question, detail: flags.json ? diff : "", inPerson: true }));
    const { applied } = await applyDescription.run(project, edit, { ...caller, confirm }).catch((error: unknown) => {
      if (!hasCode(error, "declined")) throw error;
      return { applied: false };
    });
    return { ...proposal, diff, applied };
  },
  print(result) {
    if (result.dry_run) {
      const sets = `${result.train_size} train and ${result.test_size} test queries`;
      return `Would search with ${sets}, in up to ${count(result.max_model_calls, "model call")}.`;
    }
    if (!result.improved) return "No proposal beat the current description, so it stays.";
    return result.applied
      ? `Changed the description. Check it with "skilldeck evals run ${result.skill}".`
      : "SKILL.md is unchanged. To take the proposal, paste it in, or search again with --apply.";
  },
});

function describe({ history, best_description, neighbours, notes }: Proposal): string[] {
  const best = history.find(({ description }) => description === best_description);
  const scores = history.map((item) => {
    const test = item.test_total === null ? "" : `, test ${item.test_passed}/${item.test_total}`;
    const label = item.iteration === 1 ? "Current" : `Proposal ${item.iteration}`;
    return `${label}: train ${item.passed}/${item.total}${test}${item === best ? " (best)" : ""}`;
  });
  if (!neighbours) return [...scores, ...notes];
  const { taken, checked } = neighbours;
  return [
    ...scores,
    `By the router, it would take ${taken.length} of ${count(checked, "request")} from its neighbours${taken.length > 0 ? ":" : "."}`,
    ...taken.map(({ skill, query }) => `  ${skill}: "${shorten(oneLine(query), 100)}"`),
    ...notes,
  ];
}

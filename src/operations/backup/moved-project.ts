import { existsSync } from "node:fs";
import * as z from "zod";
import { followPaths } from "../../core/clients/follow-move";
import { verdictsFile } from "../../core/evals/records/verdicts";
import { examplesFile } from "../../core/examples/store";
import {
  carrySwitches,
  carryTestsAndExamples,
  carryTrustAndApprovals,
  earlierState,
  findEarlierState,
} from "../../core/migrate/moved-project";
import { togglesFile } from "../../core/skills/toggles";
import { UserError } from "../../core/system/errors";
import { isInside, realPath } from "../../core/system/paths";
import { dryRun, optionalPath } from "../fields";
import { defineOperation } from "../operation";

export const carryOverState = defineOperation({
  name: "carryOverState",
  description:
    "Carry switches, test records, examples, trust and approvals over to a renamed project or a git worktree",
  input: z.object({
    from: optionalPath("dir", "The project's earlier folder, if Skilldeck does not find it."),
    dryRun,
  }),
  changes: true,
  async run(project, { from, dryRun }, caller) {
    const state = from ? earlierState(project, realPath(from)) : findEarlierState(project);
    if (!state) throw new UserError("no-data", "No earlier folder of this project was found, so name it.");
    if (project.isHome || isInside(project.folder, state.from))
      throw new UserError("same-folder", "Run this in the project's new folder, and name its earlier one.");
    const lines = [
      ...state.trusted.map((path) => `Trust ${path}`),
      ...state.approved.map((path) => `Approve the same scripts of ${path}`),
    ];
    const question = {
      title: `Carry trust and approvals over from ${state.from}?`,
      detail: [...lines, "Each holds only while its files are exactly as you saw them there."].join("\n"),
      action: "Carry Over",
    };
    const agreed = !dryRun && lines.length > 0 && ((await caller.confirm?.(question)) ?? false);
    if (!dryRun) {
      await carrySwitches(project, state.from);
      await carryTestsAndExamples(project, state.from);
      if (agreed) await carryTrustAndApprovals(project, state.from);
      for (const file of [togglesFile, verdictsFile, examplesFile]) project.changed(file(project.host).path);
      if (!existsSync(state.from)) await followPaths(project, state.from, project.folder);
    }
    return { ...state, agreed, dry_run: dryRun };
  },
});

import { describeSandbox, NOT_SANDBOXED } from "../../../core/gateway/consent";
import { describeEnvironment } from "../../../core/gateway/dependencies/setup";
import { describeChanges } from "../../../core/tools/snapshots";
import { approvalChanges, approveTools, revokeTools, type SetupOutcome } from "../../../operations/scripts/approvals";
import { setUpTools } from "../../../operations/scripts/setup";
import { defineCommand } from "../../command";
import { yes } from "../../flags";

export const approvalCommands = [
  defineCommand({
    name: "tools approve",
    operation: approveTools,
    flags: { yes },
    examples: ["tools approve csv-summary --yes", "tools approve csv-summary__summarize --network --dry-run"],
    print: ({ approved, changed, grants, sandboxed, sandbox_problem, shell_notice, setups, dry_run }, style) => [
      ...changed.map(({ skill, path, change }) => `${change} since the last approval: ${skill}/${path}`),
      `${dry_run ? "Would approve" : "Approved"} ${approved.join(", ")}.`,
      sandboxed ? describeSandbox(grants, style.path) : style.yellow(`${NOT_SANDBOXED} ${sandbox_problem}`),
      ...(shell_notice ? [style.yellow(shell_notice)] : []),
      ...setups.flatMap((setup) => describeSetup(setup, dry_run)),
    ],
  }),
  defineCommand({
    name: "tools setup",
    operation: setUpTools,
    flags: { yes },
    examples: ["tools setup csv-summary --dry-run"],
    print(setup) {
      const lines = describeSetup(setup, setup.dry_run);
      return lines.length > 0 ? lines : `The scripts of "${setup.skill}" lack no package.`;
    },
    exitCode: ({ lacks, dry_run }) => (lacks.length > 0 && !dry_run ? 1 : 0),
  }),
  defineCommand({
    name: "tools revoke",
    operation: revokeTools,
    flags: { yes },
    examples: ["tools revoke csv-summary"],
    print: ({ revoked, dry_run }) =>
      revoked.length > 0
        ? `${dry_run ? "Would revoke" : "Revoked"} ${revoked.join(", ")}.`
        : "None of that was approved.",
  }),
  defineCommand({
    name: "tools diff",
    operation: approvalChanges,
    examples: ["tools diff csv-summary"],
    async run({ project, input, caller }) {
      const changes = await approvalChanges.run(project, input, caller);
      return { ...changes, diff: await describeChanges(changes.files) };
    },
    print: ({ diff }, { green, red }) =>
      diff
        ? diff.replace(/^\+.*/gm, (line) => green(line)).replace(/^-.*/gm, (line) => red(line))
        : "Nothing has changed since the approval.",
  }),
];

function describeSetup({ skill, environments, lacks, programs, problem }: SetupOutcome, isDryRun: boolean): string[] {
  if (problem) return [`"${skill}" lacks packages, which "skilldeck tools setup ${skill}" installs. ${problem}`];
  return [
    ...environments.flatMap(
      (environment) => `${isDryRun ? "Would install" : "Installed"} ${describeEnvironment(environment).join("\n")}`,
    ),
    ...(lacks.length > 0
      ? [
          `No package is known for: ${lacks.join(", ")}. Name each with "skilldeck tools setup ${skill} --package NAME".`,
        ]
      : []),
    ...(programs.length > 0
      ? [`The scripts of "${skill}" may start programs that are not on PATH: ${programs.join(", ")}.`]
      : []),
  ];
}

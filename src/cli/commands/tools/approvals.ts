import { describeSandbox, NOT_SANDBOXED } from "../../../core/gateway/consent";
import { resolveTyped } from "../../../core/system/paths";
import { describeChanges } from "../../../core/tools/snapshots";
import { approvalChanges, approveTools, revokeTools } from "../../../operations/approvals";
import { defineCommand, oneWord } from "../../command";
import { dryRun, repeated, toggle, yes } from "../../flags";

export const approvalCommands = [
  defineCommand({
    name: "tools approve",
    arguments: "<tool or skill...>",
    summary: "Let models run a tool, or all of a skill's, until the skill changes",
    flags: {
      network: toggle("let it use the network inside the sandbox"),
      read: repeated("dir", "let it read this folder too"),
      write: repeated("dir", "let it write to this folder too"),
      yes,
      dryRun,
    },
    examples: ["tools approve csv-summary --yes", "tools approve csv-summary__summarize --network --dry-run"],
    run({ project, words, flags: { network, read, write, dryRun }, cwd, caller }) {
      const resolved = (typed: string): string => resolveTyped(typed, cwd, project.host.home);
      return approveTools(
        project,
        { names: words, network, read: read?.map(resolved), write: write?.map(resolved), dryRun },
        caller,
      );
    },
    print: ({ approved, changed, grants, sandboxed, dry_run }, style) => [
      ...changed.map(({ skill, path, change }) => `${change} since the last approval: ${skill}/${path}`),
      `${dry_run ? "Would approve" : "Approved"} ${approved.join(", ")}.`,
      sandboxed ? describeSandbox(grants, style.path) : style.yellow(NOT_SANDBOXED),
    ],
  }),
  defineCommand({
    name: "tools revoke",
    arguments: "<tool or skill...>",
    summary: "Take an approval back",
    flags: { yes, dryRun },
    examples: ["tools revoke csv-summary"],
    run: ({ project, words, flags, caller }) => revokeTools(project, { names: words, dryRun: flags.dryRun }, caller),
    print: ({ revoked, dry_run }) =>
      revoked.length > 0
        ? `${dry_run ? "Would revoke" : "Revoked"} ${revoked.join(", ")}.`
        : "None of that was approved.",
  }),
  defineCommand({
    name: "tools diff",
    arguments: "<tool or skill>",
    summary: "Show what has changed in a skill since it was approved",
    examples: ["tools diff csv-summary"],
    async run({ project, words, caller }) {
      const changes = await approvalChanges(project, { name: oneWord(words, "a tool or a skill") }, caller);
      return { ...changes, diff: await describeChanges(changes.files) };
    },
    print: ({ diff }, { green, red }) =>
      diff
        ? diff.replace(/^\+.*/gm, (line) => green(line)).replace(/^-.*/gm, (line) => red(line))
        : "Nothing has changed since the approval.",
  }),
];

import { addSkills, type Skipped, updateSkills } from "../../operations/install";
import { defineCommand, oneWord } from "../command";
import { dryRun, list, toggle, yes } from "../flags";
import type { Style } from "../style";

const global = toggle("the skills that every project has", "-g");

export const commands = [
  defineCommand({
    name: "add",
    arguments: "[source]",
    summary: "Install from owner/repo, a git URL, a folder or a .skill file; alone, from the lock file",
    flags: { skill: list("a,b", "only these skills of the source", "-s"), global, yes, dryRun },
    examples: ["add anthropics/skills@pdf", "add ../team-skills --skill release-notes --global", "add"],
    run({ project, words, flags, cwd, caller }) {
      const source = words.length > 0 ? oneWord(words, "the source") : undefined;
      const scope = flags.global ? "global" : "workspace";
      return addSkills(project, { source, cwd, skills: flags.skill, scope, dryRun: flags.dryRun }, caller);
    },
    print: ({ added, skipped, dry_run }, style, { flags }) =>
      report(added, skipped, dry_run ? "Would install" : "Installed", dry_run || flags.yes === true, style),
    exitCode: ({ skipped }) => exitCodeFor(skipped),
  }),
  defineCommand({
    name: "update",
    arguments: "[skill...]",
    summary: "Show what changed at installed skills' sources, and take it",
    flags: { global, yes, dryRun },
    examples: ["update --dry-run", "update pdf"],
    run: ({ project, words, flags, caller }) =>
      updateSkills(
        project,
        { names: words, scope: flags.global ? "global" : "workspace", dryRun: flags.dryRun },
        caller,
      ),
    print: ({ updated, skipped, dry_run }, style, { flags }) =>
      report(updated, skipped, dry_run ? "Would update" : "Updated", dry_run || flags.yes === true, style),
    exitCode: ({ skipped }) => exitCodeFor(skipped),
  }),
];

/** A person who was asked has seen the summaries already. */
function report(
  done: { name: string; path: string; summary: string }[],
  skipped: Skipped[],
  verb: string,
  unseen: boolean,
  style: Style,
): string[] {
  const lines = [
    ...(unseen ? done.map(({ summary }) => `${summary}\n`) : []),
    ...done.map(({ name, path }) => `${verb} ${style.bold(name)} in ${style.path(path)}`),
    ...skipped.map(({ name, status, reason }) =>
      (status === "current" ? style.dim : style.yellow)(`${name}: ${reason}`),
    ),
  ];
  return lines.length > 0 ? lines : ["The lock file leaves nothing to do."];
}

function exitCodeFor(skipped: Skipped[]): number {
  return skipped.some(({ status }) => status !== "current") ? 1 : 0;
}

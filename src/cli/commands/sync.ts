import type { Change } from "../../core/sync/compare";
import { resolveTyped } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { initSync, pullSkills, pushSkills, syncStatus } from "../../operations/backup/sync";
import type { ResultOf } from "../../operations/operation";
import { defineCommand } from "../command";
import { yes } from "../flags";
import type { Style } from "../style";

const MAX_LISTED = 40;
/** To git, an address has a colon before any slash. A drive letter is no host. */
const ADDRESS = /^[^/\\]{2,}:/;

export const commands = [
  defineCommand({
    name: "sync",
    mode: "--init",
    operation: initSync,
    examples: ["sync --init git@example.com:me/skills.git"],
    run({ project, input, cwd, caller }) {
      const address = ADDRESS.test(input.address) ? input.address : resolveTyped(input.address, cwd, project.host.home);
      return initSync.run(project, { ...input, address }, caller);
    },
    print({ root, remote, previous_remote, dry_run }, style) {
      const instead = previous_remote && previous_remote !== remote ? `, in place of ${previous_remote}` : "";
      const next = 'Next: "skilldeck sync --pull" to restore, or "skilldeck sync --push" to back up.';
      return [`${style.path(root)} ${dry_run ? "would sync" : "now syncs"} with ${remote}${instead}.`, next];
    },
  }),
  defineCommand({
    name: "sync",
    mode: "--push",
    operation: pushSkills,
    examples: ["sync --push --dry-run"],
    print: ({ changes, remote, not_backed_up, dry_run }, style) => [
      changes.length > 0
        ? `${dry_run ? "Would push" : "Pushed"} ${count(changes.length, "changed file")} to ${remote}.`
        : "Nothing to push.",
      ...printChanges(changes, style),
      ...printOutside(not_backed_up, style),
    ],
  }),
  defineCommand({
    name: "sync",
    mode: "--pull",
    operation: pullSkills,
    flags: { yes },
    examples: ["sync --pull"],
    print({ changes, remote, conflicts, saved, dry_run }, style) {
      const yours = saved
        ? `Your side of ${count(conflicts.length, "conflict")} ${dry_run ? "would be" : "is"} saved in ${style.path(saved)}.`
        : `Your side of ${count(conflicts.length, "conflict")} stays, and goes out with the next push.`;
      return [
        changes.length + conflicts.length > 0
          ? `${dry_run ? "Would pull" : "Pulled"} ${count(changes.length, "changed file")} from ${remote}.`
          : "Up to date.",
        ...printChanges(changes, style),
        ...(conflicts.length > 0 ? [yours] : []),
      ];
    },
  }),
  defineCommand({
    name: "sync",
    mode: "--status",
    operation: syncStatus,
    examples: ["sync --status"],
    print: printStatus,
  }),
];

function printStatus(status: ResultOf<typeof syncStatus>, style: Style): string[] {
  const { root, remote, branch, outgoing, incoming, conflicts, unreachable } = status;
  return [
    `${style.path(root)} syncs with ${remote}, branch ${branch}.`,
    `To push: ${count(outgoing.length, "file")}`,
    ...printChanges(outgoing, style),
    unreachable ? style.yellow(`To pull: unknown. ${unreachable}`) : `To pull: ${count(incoming.length, "file")}`,
    ...printChanges(incoming, style),
    ...conflicts.map((path) => `  ${style.red("conflict")} ${style.path(path)}`),
    ...printOutside(status.not_backed_up, style),
  ];
}

/** A long list is cut, but never where it would hide a deletion. */
function printChanges(changes: Change[], style: Style): string[] {
  const lines = changes
    .filter(({ change }, position) => position < MAX_LISTED || change === "deleted")
    .map(({ path, change }) => `  ${style.dim(change.padEnd(8))} ${style.path(path)}`);
  return changes.length > lines.length
    ? [...lines, `  …and ${changes.length - lines.length} more. --json lists all.`]
    : lines;
}

function printOutside(names: string[], style: Style): string[] {
  if (names.length === 0) return [];
  return [style.yellow(`Not backed up, since their files lie outside the skill folders: ${names.join(", ")}.`)];
}

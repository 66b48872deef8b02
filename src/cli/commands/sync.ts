import type { Change } from "../../core/sync/compare";
import type { Side } from "../../core/sync/pull";
import { UserError } from "../../core/system/errors";
import { resolveTyped } from "../../core/system/paths";
import { count } from "../../core/system/text";
import type { ResultOf } from "../../operations/operation";
import { initSync, pullSkills, pushSkills, syncStatus } from "../../operations/sync";
import { defineCommand } from "../command";
import { dryRun, repeated, text, toggle } from "../flags";
import type { Style } from "../style";

const MAX_LISTED = 40;
/** To git, an address has a colon before any slash. A drive letter is no host. */
const ADDRESS = /^[^/\\]{2,}:/;

export const commands = [
  defineCommand({
    name: "sync",
    arguments: "[address]",
    summary: "Back up the global skills to a git repository, and restore them",
    flags: {
      init: toggle("use the repository at the address"),
      push: toggle("send this machine's changes"),
      pull: toggle("take the remote's changes"),
      status: toggle("show what a push and a pull would do"),
      repo: text("address", "the address, for --init"),
      prefer: text("side", "with --pull, settle conflicts for local or remote"),
      allowSecret: repeated("file", "with --push, send this file although it seems to hold a secret"),
      dryRun,
    },
    examples: ["sync --init git@example.com:me/skills.git", "sync --push --dry-run", "sync --pull"],
    async run({ project, words, flags, cwd, caller }) {
      const { init, push, pull, status, dryRun } = flags;
      if ([init, push, pull, status].filter(Boolean).length !== 1 || words.length > (init ? 1 : 0))
        throw new UserError("usage", "Give one of --init <address>, --push, --pull and --status.");
      const pathOf = (typed: string): string => resolveTyped(typed, cwd, project.host.home);
      if (push) return pushSkills(project, { allowSecrets: flags.allowSecret?.map(pathOf), dryRun }, caller);
      if (pull) return pullSkills(project, { prefer: flags.prefer as Side | undefined, dryRun }, caller);
      if (status) return syncStatus(project, {}, caller);
      const typed = flags.repo ?? words[0] ?? "";
      return initSync(project, { address: !typed || ADDRESS.test(typed) ? typed : pathOf(typed), dryRun }, caller);
    },
    print(result, style) {
      if ("incoming" in result) return printStatus(result, style);
      if ("previous_remote" in result) {
        const { root, remote, previous_remote, dry_run } = result;
        const instead = previous_remote && previous_remote !== remote ? `, in place of ${previous_remote}` : "";
        const next = 'Next: "skilldeck sync --pull" to restore, or "skilldeck sync --push" to back up.';
        return [`${style.path(root)} ${dry_run ? "would sync" : "now syncs"} with ${remote}${instead}.`, next];
      }
      const { changes, remote, dry_run } = result;
      const files = count(changes.length, "changed file");
      if ("not_backed_up" in result) {
        const summary =
          changes.length > 0 ? `${dry_run ? "Would push" : "Pushed"} ${files} to ${remote}.` : "Nothing to push.";
        return [summary, ...printChanges(changes, style), ...printOutside(result.not_backed_up, style)];
      }
      const { conflicts, saved } = result;
      const yours = saved
        ? `Your side of ${count(conflicts.length, "conflict")} ${dry_run ? "would be" : "is"} saved in ${style.path(saved)}.`
        : `Your side of ${count(conflicts.length, "conflict")} stays, and goes out with the next push.`;
      return [
        changes.length + conflicts.length > 0
          ? `${dry_run ? "Would pull" : "Pulled"} ${files} from ${remote}.`
          : "Up to date.",
        ...printChanges(changes, style),
        ...(conflicts.length > 0 ? [yours] : []),
      ];
    },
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

function printChanges(changes: Change[], style: Style): string[] {
  const lines = changes
    .slice(0, MAX_LISTED)
    .map(({ path, change }) => `  ${style.dim(change.padEnd(8))} ${style.path(path)}`);
  return changes.length > MAX_LISTED
    ? [...lines, `  …and ${changes.length - MAX_LISTED} more. --json lists all.`]
    : lines;
}

function printOutside(names: string[], style: Style): string[] {
  if (names.length === 0) return [];
  return [style.yellow(`Not backed up, since their files lie outside the skill folders: ${names.join(", ")}.`)];
}

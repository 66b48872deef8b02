import type { ResultOf } from "../../operations/operation";
import { editSet, type ListedSet, listSets, showSet } from "../../operations/skills/sets";
import { type Command, defineCommand } from "../command";
import { listFlag, switchFlag, textFlag } from "../flags";
import type { Style } from "../style";

const TEMPLATE = {
  sets: { "my-set": { desc: "What these skills do together", members: ["first-skill", "second-skill"] } },
};

export const commands = [
  defineCommand({
    name: "sets",
    operation: listSets,
    examples: ["sets"],
    print: ({ sets }, style) => printSets(sets, style),
  }),
  defineCommand({
    name: "sets",
    mode: "--apply",
    operation: showSet,
    examples: ["sets --apply release"],
    print: printOrder,
  }),
  defineCommand({
    name: "sets",
    mode: "--new",
    operation: editSet,
    summary: "Create a set",
    flags: {
      new: textFlag("set", "The new set's name."),
      members: listFlag("a,b", "Its skills, in the order in which they load."),
      desc: textFlag("text", "What it is for."),
      force: switchFlag("Replace a set of that name."),
    },
    examples: ["sets --new release --members release-notes,commit-message"],
    run({ project, input, flags: { new: name, members = [], desc, force }, caller }) {
      return editSet.run(
        project,
        { ...input, edit: { action: "new", name: name!, members, desc, replace: force } },
        caller,
      );
    },
    print: printEdit,
  }),
  changingMember("add", "Add a skill to a set"),
  changingMember("remove", "Take a skill out of a set"),
  defineCommand({
    name: "sets",
    mode: "--delete",
    operation: editSet,
    summary: "Delete one of your sets",
    flags: { delete: textFlag("set", "The set.") },
    examples: ["sets --delete release"],
    run: ({ project, input, flags, caller }) =>
      editSet.run(project, { ...input, edit: { action: "delete", name: flags.delete! } }, caller),
    print: printEdit,
  }),
  defineCommand({
    name: "sets",
    mode: "--template",
    summary: "Print a set as a config file holds it",
    examples: ["sets --template"],
    run: async () => ({ template: TEMPLATE }),
    print: ({ template }) => JSON.stringify(template, null, 2),
  }),
];

function printSets(sets: ListedSet[], style: Style): string {
  if (sets.length === 0) return 'No set has an installed skill. Make one with "skilldeck sets --new".';
  const rows = sets.map(({ name, source, members, missing, desc }) => [
    style.bold(name),
    source === "built-in" || source === "custom" ? source : style.path(source),
    `${members.length}/${members.length + missing.length}`,
    desc,
  ]);
  return style.table(["SET", "FROM", "INSTALLED", "PURPOSE"], rows);
}

function printOrder({ name, desc, members, missing }: ListedSet, style: Style): string[] {
  return [
    desc ? `${style.bold(name)}: ${desc}` : style.bold(name),
    ...members.map((member, position) => `${position + 1}. ${member}`),
    ...(missing.length > 0 ? [style.dim(`Left out: ${missing.length} not installed or turned off.`)] : []),
  ];
}

function changingMember(action: "add" | "remove", summary: string): Command {
  return defineCommand({
    name: "sets",
    mode: `--${action}`,
    operation: editSet,
    summary,
    flags: { [action]: textFlag("set:skill", "The set and the skill.") },
    examples: [`sets --${action} release:link-check`],
    run({ project, input, flags, caller }) {
      const [name, ...member] = String(flags[action]).split(":");
      return editSet.run(project, { ...input, edit: { action, name: name!, member: member.join(":") } }, caller);
    },
    print: printEdit,
  });
}

function printEdit({ action, name, members, dry_run }: ResultOf<typeof editSet>): string {
  return `${name}: ${action === "delete" ? "deleted" : members.join(", ") || "no members"}${dry_run ? " (dry run)" : ""}`;
}

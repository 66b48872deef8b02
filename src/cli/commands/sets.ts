import type { ResultOf } from "../../operations/operation";
import { editSet, type ListedSet, listSets, showSet } from "../../operations/sets";
import { defineCommand } from "../command";
import { dryRun, type FlagValues, list, text, toggle } from "../flags";
import type { Style } from "../style";

const TEMPLATE = {
  sets: { "my-set": { desc: "What these skills do together", members: ["first-skill", "second-skill"] } },
};

const flags = {
  all: toggle("also list the built-in sets that have no installed member"),
  apply: text("set", "print a set's load order"),
  new: text("set", "create a set; with --force, replace one"),
  members: list("a,b", "the new set's skills, in load order"),
  desc: text("text", "what the new set is for"),
  add: text("set:skill", "add a skill to a set"),
  remove: text("set:skill", "take a skill out of a set"),
  delete: text("set", "delete one of your sets"),
  template: toggle("print a set as a config file holds it"),
  dryRun,
};

type Result = ResultOf<typeof listSets | typeof showSet | typeof editSet> | { template: typeof TEMPLATE };

export const commands = [
  defineCommand({
    name: "sets",
    summary: "List and edit named groups of skills",
    flags,
    examples: ["sets", "sets --new release --members release-notes,commit-message", "sets --apply release"],
    async run({ project, flags, caller }): Promise<Result> {
      const edit = editOf(flags);
      if (edit) return editSet(project, { edit, dryRun: flags.dryRun }, caller);
      if (flags.template) return { template: TEMPLATE };
      return flags.apply
        ? showSet(project, { name: flags.apply }, caller)
        : listSets(project, { all: flags.all }, caller);
    },
    print(result, style) {
      if ("template" in result) return JSON.stringify(result.template, null, 2);
      if ("sets" in result) return printSets(result.sets, style);
      if ("missing" in result) return printOrder(result, style);
      const outcome = result.action === "delete" ? "deleted" : result.members.join(", ") || "no members";
      return `${result.name}: ${outcome}${result.dry_run ? " (dry run)" : ""}`;
    },
  }),
];

function editOf(
  typed: FlagValues<typeof flags> & { force?: boolean },
): Parameters<typeof editSet>[1]["edit"] | undefined {
  if (typed.new)
    return { action: "new", name: typed.new, members: typed.members ?? [], desc: typed.desc, replace: typed.force };
  if (typed.delete) return { action: "delete", name: typed.delete };
  const [name, ...member] = (typed.add ?? typed.remove)?.split(":") ?? [];
  return name === undefined ? undefined : { action: typed.add ? "add" : "remove", name, member: member.join(":") };
}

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

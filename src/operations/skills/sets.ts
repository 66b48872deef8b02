import * as z from "zod";
import { customSetsFile, mergeSets, requireSet, type SkillSet } from "../../core/config/sets";
import type { Library } from "../../core/project/library";
import { UserError } from "../../core/system/errors";
import { dryRun, field, toggle } from "../fields";
import { defineOperation } from "../operation";

export interface ListedSet extends SkillSet {
  /** Those that are installed and on, in load order. */
  members: string[];
  /** The others. */
  missing: string[];
}

export const listSets = defineOperation({
  name: "listSets",
  description: "List the named groups of skills",
  input: z.object({ all: toggle("Also list the built-in sets that have no installed member.") }),
  changes: false,
  async run(project, { all }, { progress }) {
    const library = await project.library({ progress });
    const sets = [...library.sets.values()].map((set) => listedSet(library, set));
    return { sets: sets.filter(({ source, members }) => all || source !== "built-in" || members.length > 0) };
  },
});

export const showSet = defineOperation({
  name: "showSet",
  description: "Show a set's skills in the order in which they load",
  input: z.object({ name: field(z.string(), "The set to show.", { flags: ["--apply"], placeholder: "set" }) }),
  changes: false,
  async run(project, { name }, { progress }) {
    const library = await project.library({ progress });
    return listedSet(library, requireSet(library.sets, name));
  },
});

const name = z
  .string()
  .regex(/^[\p{L}\p{N}][^\s:,]*$/u, "A set's name starts with a letter or digit, and has no space, colon or comma.");

const edit = z.discriminatedUnion("action", [
  z.object({
    action: z.literal("new"),
    name,
    members: z.array(z.string()).min(1, "A new set needs at least one member."),
    desc: z.string().default(""),
    replace: z.boolean().default(false),
  }),
  z.object({
    action: z.enum(["add", "remove"]),
    name,
    member: z.string().min(1, "Name the set and the skill, as set:skill."),
  }),
  z.object({ action: z.literal("delete"), name }),
]);

/** Changes the user's own sets. Changing a built-in one makes a copy under its name. */
export const editSet = defineOperation({
  name: "editSet",
  description: "Change one of your own sets",
  input: z.object({ edit, dryRun }),
  changes: true,
  async run(project, { edit, dryRun }) {
    const store = customSetsFile(project.host);
    const change = ({ sets: custom }: ReturnType<typeof store.read>): string[] => {
      const sets = mergeSets(custom, project.config().layers);
      const source = sets.get(edit.name)?.source;
      if (source !== undefined && source !== "custom" && source !== "built-in") {
        throw new UserError("read-only", `"${edit.name}" is defined in ${source}. Edit it there.`);
      }
      if (edit.action === "new") {
        if (source && !edit.replace) throw new UserError("exists", `The set "${edit.name}" exists already.`);
        return (custom[edit.name] = { desc: edit.desc, members: [...new Set(edit.members)] }).members;
      }
      const { desc, members } = requireSet(sets, edit.name);
      if (edit.action === "delete") {
        if (source === "built-in")
          throw new UserError("read-only", `"${edit.name}" is built in, and cannot be deleted.`);
        Reflect.deleteProperty(custom, edit.name);
        return [];
      }
      if (edit.action === "remove" && !members.includes(edit.member)) {
        throw new UserError("unknown-skill", `"${edit.member}" is not in the set "${edit.name}".`);
      }
      const changed =
        edit.action === "add"
          ? [...new Set([...members, edit.member])]
          : members.filter((member) => member !== edit.member);
      return (custom[edit.name] = { desc, members: changed }).members;
    };
    const members = dryRun ? change(store.read()) : await store.update(change);
    project.changed(store.path);
    return { action: edit.action, name: edit.name, members, dry_run: dryRun };
  },
});

function listedSet(library: Library, set: SkillSet): ListedSet {
  const members = set.members.filter((member) => library.offers(member));
  return { ...set, members, missing: set.members.filter((member) => !members.includes(member)) };
}

import { createSkill, initProject, removeSkills, restoreSkills } from "../../operations/skills/manage";
import { defineCommand } from "../command";
import { yes } from "../flags";

export const commands = [
  defineCommand({
    name: "new",
    operation: createSkill,
    examples: ["new api-review", 'new invoice-check --template script --description "Checks invoice totals."'],
    print: ({ file, dry_run }, style) => `${dry_run ? "Would create" : "Created"} ${style.path(file)}`,
  }),
  defineCommand({
    name: "remove",
    operation: removeSkills,
    flags: { yes },
    examples: ["remove old-deploy", "remove .agents/skills/old-deploy"],
    print: ({ removed, remaining }, style) => [
      ...removed.map(({ name, paths, trash }) =>
        trash
          ? `Moved ${name} to ${style.path(trash)}. "skilldeck restore ${name}" brings it back.`
          : `Would remove ${paths.map(style.path).join(", ")}`,
      ),
      ...remaining.map(({ name, path }) => `${name} is also installed in ${style.path(path)}, where it stays.`),
    ],
  }),
  defineCommand({
    name: "restore",
    operation: restoreSkills,
    examples: ["restore old-deploy"],
    print: ({ restored, dry_run }, style) =>
      restored.map(({ paths }) => `${dry_run ? "Would restore" : "Restored"} ${paths.map(style.path).join(", ")}`),
  }),
  defineCommand({
    name: "init",
    operation: initProject,
    examples: ["init"],
    print: ({ created, dry_run }, style) =>
      created.length > 0
        ? created.map((path) => `${dry_run ? "Would create" : "Created"} ${style.path(path)}`)
        : "This project already has a skills folder and a config.",
  }),
];

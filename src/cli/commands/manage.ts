import { TEMPLATE_NAMES, type TemplateName } from "../../core/skills/templates";
import { createSkill, initProject, removeSkills, restoreSkills } from "../../operations/manage";
import { defineCommand, oneWord } from "../command";
import { dryRun, text, toggle, yes } from "../flags";

export const commands = [
  defineCommand({
    name: "new",
    arguments: "<name>",
    summary: "Create a skill from a template",
    flags: {
      template: text("name", TEMPLATE_NAMES.join(", ")),
      description: text("text", "what the skill does, and when to use it"),
      evals: toggle("add a test suite to fill in"),
      global: toggle("for every project", "-g"),
      dryRun,
    },
    examples: ["new api-review", 'new invoice-check --template script --description "Checks invoice totals."'],
    run({ project, words, flags: { template, description, evals, global, dryRun }, caller }) {
      const [name, scope] = [oneWord(words, "the new skill"), global ? "global" : "workspace"] as const;
      return createSkill(
        project,
        { name, template: template as TemplateName, description, evals, scope, dryRun },
        caller,
      );
    },
    print: ({ file, dry_run }, style) => `${dry_run ? "Would create" : "Created"} ${style.path(file)}`,
  }),
  defineCommand({
    name: "remove",
    arguments: "<skill...>",
    summary: "Move skills to the trash",
    flags: { yes, dryRun },
    examples: ["remove old-deploy"],
    run: ({ project, words, flags, caller }) => removeSkills(project, { names: words, dryRun: flags.dryRun }, caller),
    print: ({ removed }, style) =>
      removed.map(({ name, paths, trash }) =>
        trash
          ? `Moved ${name} to ${style.path(trash)}. "skilldeck restore ${name}" brings it back.`
          : `Would remove ${paths.map(style.path).join(", ")}`,
      ),
  }),
  defineCommand({
    name: "restore",
    arguments: "<skill...>",
    summary: "Bring skills back from the trash",
    flags: { dryRun },
    examples: ["restore old-deploy"],
    run: ({ project, words, flags, caller }) => restoreSkills(project, { names: words, dryRun: flags.dryRun }, caller),
    print: ({ restored, dry_run }, style) =>
      restored.map(({ paths }) => `${dry_run ? "Would restore" : "Restored"} ${paths.map(style.path).join(", ")}`),
  }),
  defineCommand({
    name: "init",
    summary: "Give this project a skills folder and a config",
    flags: { dryRun },
    examples: ["init"],
    run: ({ project, flags, caller }) => initProject(project, { dryRun: flags.dryRun }, caller),
    print: ({ created, dry_run }, style) =>
      created.length > 0
        ? created.map((path) => `${dry_run ? "Would create" : "Created"} ${style.path(path)}`)
        : "This project already has a skills folder and a config.",
  }),
];

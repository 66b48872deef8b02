import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { configFileIn, PROJECT_CONFIG_NAMES } from "../../core/config/config";
import { freeFolder, writableRoot, writeNewFolder } from "../../core/install/create";
import { type LockEntry, LockFile, lockRecordOf } from "../../core/install/lock-file";
import type { Project } from "../../core/project/project";
import { isCopy } from "../../core/skills/namesakes";
import { planSearch } from "../../core/skills/roots";
import { MAX_DESCRIPTION_LENGTH } from "../../core/skills/spec";
import { TEMPLATE_NAMES, templateFiles } from "../../core/skills/templates";
import { moveSwitches } from "../../core/skills/toggles";
import {
  findInTrash,
  moveToTrash,
  pathsOf,
  placesOf,
  planRemoval,
  restorable,
  restoreFromTrash,
} from "../../core/skills/trash";
import { requireConsent } from "../../core/system/caller";
import { nextStep } from "../../core/system/next-step";
import { count } from "../../core/system/text";
import { dryRun, field, noInput, skillNames, skillScope, toggle } from "../fields";
import { defineOperation } from "../operation";

export const createSkill = defineOperation({
  name: "createSkill",
  description: "Create a skill from a template",
  input: z.object({
    name: field(z.string("Give the new skill a name."), "The new skill's name.", { argument: "<name>" }),
    description: z.string().max(MAX_DESCRIPTION_LENGTH).optional().describe("What the skill does, and when to use it."),
    template: z.enum(TEMPLATE_NAMES).default("instructions").describe("The kind of skill to start from."),
    scope: skillScope,
    evals: toggle("Add a test suite to fill in."),
    dryRun,
  }),
  changes: true,
  async run(project, { name, description, template, scope, evals, dryRun }, caller) {
    const path = freeFolder(writableRoot(project, scope), name);
    const files = templateFiles(template, name, description);
    if (!dryRun) {
      writeNewFolder(path, files);
      project.changed(path);
      await (await import("../../core/clients/start-on")).startOn(project, [path], caller);
      if (evals) await (await import("../evals/suites")).initEvals.run(project, { skill: path }, caller);
    }
    return { name, scope, template, path, file: join(path, "SKILL.md"), files: Object.keys(files), dry_run: dryRun };
  },
});

export const removeSkills = defineOperation({
  name: "removeSkills",
  description: "Move skills to the trash",
  input: z.object({ names: skillNames, dryRun }),
  changes: true,
  async run(project, { names, dryRun }, caller) {
    const library = await project.library({ progress: caller.progress });
    const skills = [...new Set(names.map((name) => library.find(name)))];
    const removals = skills.map((skill) => ({
      ...planRemoval(skill, library.plan.roots),
      lock: lockRecordOf(project, skill),
    }));
    if (caller.confirm && !dryRun) {
      const { size } = new Set(skills.map(({ name }) => name));
      const what = size === 1 ? `"${skills[0]!.name}"` : count(size, "skill");
      const detail = removals.flatMap(pathsOf).join("\n");
      await requireConsent(caller, { title: `Move ${what} to the trash?`, detail, action: "Move to Trash" });
    }
    const removed = [];
    for (const removal of removals) {
      const trash = dryRun ? null : await moveToTrash(project.host, removal);
      if (trash && removal.folder) await moveSwitches(project.host, removal.folder, trash);
      const { lock } = removal;
      if (lock && !dryRun) await new LockFile(lock.file).update(project, (entries) => entries.delete(lock.key));
      for (const path of pathsOf(removal)) project.changed(path);
      removed.push({ name: removal.name, paths: pathsOf(removal), trash });
    }
    // Another copy, or a skill that was shadowed, now answers to the name.
    const successors = library.skills.filter((skill) => skills.includes(skill.shadowedBy!) && !skills.includes(skill));
    const copies = successors.flatMap((skill) => (isCopy(skill) && !skill.root.plugin ? skill.path : []));
    return {
      removed,
      remaining: successors.map(({ name, path }) => ({ name, path })),
      dry_run: dryRun,
      next_steps: copies.length > 0 && !dryRun ? [nextStep("removeSkills", { names: copies })] : [],
    };
  },
});

export const restoreSkills = defineOperation({
  name: "restoreSkills",
  description: "Bring skills back from the trash",
  input: z.object({ names: skillNames, dryRun }),
  changes: true,
  async run(project, { names, dryRun }) {
    const places = skillFoldersOf(project);
    const restored = [];
    for (const name of names) {
      const { entry, removal } = findInTrash(project.host, name, places);
      const { lock } = removal;
      if (!dryRun) await restoreFromTrash(entry, removal);
      // A copy that an update replaced took no switches along, since they stayed with its successor.
      if (!dryRun && removal.folder && !removal.replaced) await moveSwitches(project.host, entry, removal.folder);
      if (lock && !dryRun)
        await new LockFile(lock.file).update(project, (entries) => entries.set(lock.key, lock.entry as LockEntry));
      for (const path of pathsOf(removal)) project.changed(path);
      restored.push({ name, paths: pathsOf(removal) });
    }
    return { restored, dry_run: dryRun };
  },
});

export const listTrash = defineOperation({
  name: "listTrash",
  description: "List the removed skills that can be restored here",
  input: noInput,
  changes: false,
  run: (project) => ({
    skills: restorable(project.host, skillFoldersOf(project)).map((removal) => ({
      name: removal.name,
      paths: pathsOf(removal),
    })),
  }),
});

export const initProject = defineOperation({
  name: "initProject",
  description: "Give this project a skills folder and a config, if it lacks them",
  input: z.object({ dryRun }),
  changes: true,
  run(project, { dryRun }) {
    const root = writableRoot(project, "workspace");
    const config = configFileIn(project.folder) ?? join(project.folder, PROJECT_CONFIG_NAMES[0]!);
    const created = [root, config].filter((path) => !existsSync(path));
    if (!dryRun) {
      mkdirSync(root, { recursive: true });
      const starter = { excludeSkills: [], sets: {}, tools: { deny: [] } };
      if (created.includes(config)) writeFileSync(config, `${JSON.stringify(starter, null, 2)}\n`, { flag: "wx" });
      project.changed(config);
    }
    return { root, config, created, dry_run: dryRun };
  },
});

function skillFoldersOf(project: Project): string[] {
  const { roots } = planSearch(project.host, project.folder, project.config(), project.options.dirs);
  return placesOf(roots);
}

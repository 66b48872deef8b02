import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { configFileIn, PROJECT_CONFIG_NAMES } from "../core/config/config";
import { type LockEntry, LockFile, lockRecordOf } from "../core/install/lock-file";
import { freeFolder, writableRoot, writeNewFolder } from "../core/skills/create";
import { MAX_DESCRIPTION_LENGTH } from "../core/skills/spec";
import { TEMPLATE_NAMES, templateFiles } from "../core/skills/templates";
import { findInTrash, moveToTrash, planRemoval, type Removal, restoreFromTrash } from "../core/skills/trash";
import { requireConsent } from "../core/system/caller";
import { count } from "../core/system/text";
import { defineOperation } from "./operation";

const dryRun = z.boolean().default(false);

export const createSkill = defineOperation(
  z.object({
    name: z.string({ error: "give the new skill a name" }),
    description: z.string().max(MAX_DESCRIPTION_LENGTH).optional(),
    template: z.enum(TEMPLATE_NAMES).default("instructions"),
    scope: z.enum(["workspace", "global"]).default("workspace"),
    /** Add a test suite to fill in. */
    evals: z.boolean().default(false),
    dryRun,
  }),
  async (project, { name, description, template, scope, evals, dryRun }, caller) => {
    const path = freeFolder(writableRoot(project, scope), name);
    const files = templateFiles(template, name, description);
    if (!dryRun) {
      writeNewFolder(path, files);
      project.changed(path);
      if (evals) await (await import("./evals-suites")).initEvals(project, { skill: path }, caller);
    }
    return { name, scope, template, path, file: join(path, "SKILL.md"), files: Object.keys(files), dry_run: dryRun };
  },
);

/** Moves skills to Skilldeck's trash, after asking where there is someone to ask. `restoreSkills` undoes it. */
export const removeSkills = defineOperation(
  z.object({ names: z.array(z.string()).min(1, "name at least one skill"), dryRun }),
  async (project, { names, dryRun }, caller) => {
    const library = await project.library({ progress: caller.progress });
    const skills = [...new Set(names.map((name) => library.find(name)))];
    const removals = skills.map((skill) => ({
      ...planRemoval(skill, library.plan.roots),
      lock: lockRecordOf(project, skill),
    }));
    if (caller.confirm && !dryRun) {
      const what = skills.length === 1 ? `"${skills[0]!.name}"` : count(skills.length, "skill");
      const detail = removals.flatMap(pathsOf).join("\n");
      await requireConsent(caller, { title: `Move ${what} to the trash?`, detail, action: "Move to Trash" });
    }
    const removed = [];
    for (const removal of removals) {
      const trash = dryRun ? null : await moveToTrash(project.host, removal);
      const { lock } = removal;
      if (lock && !dryRun) await new LockFile(lock.file).update((entries) => entries.delete(lock.key));
      for (const path of pathsOf(removal)) project.changed(path);
      removed.push({ name: removal.name, paths: pathsOf(removal), trash });
    }
    return { removed, dry_run: dryRun };
  },
);

export const restoreSkills = defineOperation(
  z.object({ names: z.array(z.string()).min(1, "name at least one skill"), dryRun }),
  async (project, { names, dryRun }) => {
    const restored = [];
    for (const name of names) {
      const { entry, removal } = findInTrash(project.host, name);
      const { lock } = removal;
      if (!dryRun) restoreFromTrash(entry, removal);
      if (lock && !dryRun)
        await new LockFile(lock.file).update((entries) => entries.set(lock.key, lock.entry as LockEntry));
      for (const path of pathsOf(removal)) project.changed(path);
      restored.push({ name, paths: pathsOf(removal) });
    }
    return { restored, dry_run: dryRun };
  },
);

/** Makes the skills folder and a config, each only if it is missing. */
export const initProject = defineOperation(z.object({ dryRun }), (project, { dryRun }) => {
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
});

function pathsOf({ folder, links }: Removal): string[] {
  return [...(folder ? [folder] : []), ...Object.keys(links)];
}

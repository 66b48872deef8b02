import * as z from "zod";
import { bundledFiles, languageOf } from "../core/skills/files";
import type { Problem, Scope, Skill } from "../core/skills/skill";
import { setSwitch, togglesFile } from "../core/skills/toggles";
import { Pace } from "../core/system/progress";
import { compareText } from "../core/system/text";
import { defineOperation } from "./operation";

export interface ListedSkill {
  name: string;
  description: string;
  scope: Scope;
  /** The skill's folder. Every operation that takes a skill's name takes this too. */
  path: string;
  /** Its SKILL.md. */
  file: string;
  enabled: boolean;
  shadowed: boolean;
  shadowedBy?: { scope: Scope; path: string };
  /** The plugin that owns it, which makes it read-only. */
  plugin?: string;
  problems: Problem[];
}

export function listed(skill: Skill): ListedSkill {
  const { name, description, scope, path, file, enabled, shadowedBy, problems } = skill;
  const winner = shadowedBy && { scope: shadowedBy.scope, path: shadowedBy.path };
  return {
    name,
    description,
    scope,
    path,
    file,
    enabled,
    shadowed: Boolean(winner),
    shadowedBy: winner,
    plugin: skill.root.plugin,
    problems,
  };
}

/** Every skill, by name. Of two with one name, the winner comes first. */
export const listSkills = defineOperation(z.object({}), async (project, _input, { progress }) => {
  const { skills } = await project.library({ progress });
  return skills.map(listed).sort((left, right) => compareText(left.name, right.name));
});

export const showSkill = defineOperation(z.object({ name: z.string() }), async (project, { name }, { progress }) => {
  const skill = (await project.library({ progress })).find(name);
  const [{ openSkill }, { tokenCost }] = await Promise.all([
    import("../core/skills/read"),
    import("../core/skills/tokens"),
  ]);
  const document = openSkill(skill);
  return {
    ...listed(skill),
    onlyWhenNamed: skill.onlyWhenNamed,
    tokens: tokenCost(document),
    files: bundledFiles(skill),
    instructions: document.body.trim(),
  };
});

export const switchSkills = defineOperation(
  z.object({
    names: z.array(z.string()).min(1, "name at least one skill"),
    enabled: z.boolean(),
    /** In every project, instead of this one. */
    everywhere: z.boolean().default(false),
    dryRun: z.boolean().default(false),
  }),
  async (project, { names, enabled, everywhere, dryRun }, { progress }) => {
    const library = await project.library({ progress });
    const skills = names.map((name) => library.find(name));
    const store = togglesFile(project.host);
    if (!dryRun) {
      await store.update((toggles) => {
        for (const { realPath } of skills)
          setSwitch(toggles, realPath, enabled, everywhere ? undefined : project.folder);
      });
      project.changed(store.path);
    }
    return { skills: skills.map(({ name }) => name), enabled, everywhere, dry_run: dryRun };
  },
);

/** Rebuilds the index. Nothing needs this, since every answer checks the disk first. */
export const scanSkills = defineOperation(z.object({}), async (project, _input, { progress }) => {
  const started = performance.now();
  const { skills } = await project.library({ rebuild: true, progress });
  const languages = new Set<string>();
  const pace = new Pace();
  for (const skill of skills) {
    for (const { path } of bundledFiles(skill)) languages.add(languageOf(path) ?? "");
    if (pace.due()) await pace.rest();
  }
  return {
    total: skills.length,
    languages: [...languages].filter(Boolean).sort(),
    issues: skills
      .filter(({ problems }) => problems.some(({ severity }) => severity === "error"))
      .map(({ name }) => name),
    elapsed_ms: Math.round(performance.now() - started),
  };
});

import * as z from "zod";
import type { Switching } from "../../core/clients/switching";
import { differingFiles } from "../../core/skills/copies";
import { bundledFiles, languageOf } from "../../core/skills/files";
import { listed } from "../../core/skills/listed";
import { withCopies } from "../../core/skills/namesakes";
import { setSwitch, togglesFile } from "../../core/skills/toggles";
import { compareText } from "../../core/system/text";
import { dryRun, everywhere, noInput, skillName } from "../fields";
import { defineOperation } from "../operation";
import { chosenSkills, skillChoice } from "./choice";

/** Every skill, by name. Of two with one name, the winner comes first. */
export const listSkills = defineOperation({
  name: "listSkills",
  description: "List every skill, global and in this project",
  input: noInput,
  changes: false,
  async run(project, _input, { progress }) {
    const { skills } = await project.library({ progress });
    return skills.map(listed).sort((left, right) => compareText(left.name, right.name));
  },
});

export const showSkill = defineOperation({
  name: "showSkill",
  description: "Show a skill's state, files and instructions",
  input: z.object({ name: skillName }),
  changes: false,
  async run(project, { name }, { progress }) {
    const skill = (await project.library({ progress })).find(name);
    const [{ openSkill }, { tokenCost }] = await Promise.all([
      import("../../core/skills/read"),
      import("../../core/skills/tokens"),
    ]);
    const document = openSkill(skill);
    return {
      ...listed(skill),
      copies: skill.copies?.map((copy) => {
        const files = differingFiles(skill, copy);
        return { path: copy.path, differs: files.length > 0, files };
      }),
      onlyWhenNamed: skill.onlyWhenNamed,
      tokens: tokenCost(document),
      files: bundledFiles(skill),
      instructions: document.body.trim(),
    };
  },
});

/** A connected client follows with its own switch, as far as it has one for this scope. */
export const switchSkills = defineOperation({
  name: "switchSkills",
  description: "Turn skills on or off in Skilldeck and in the connected clients",
  input: z.object({ ...skillChoice, enabled: z.boolean(), everywhere, dryRun }),
  changes: true,
  async run(project, { enabled, everywhere, dryRun, ...choice }, caller) {
    const scope = everywhere || project.isHome ? "global" : "workspace";
    const skills = chosenSkills(await project.library({ progress: caller.progress }), choice, scope);
    const store = togglesFile(project.host);
    if (!dryRun) {
      await store.update((toggles) => {
        for (const { realPath } of skills.flatMap(withCopies))
          setSwitch(toggles, realPath, enabled, everywhere ? undefined : project.folder);
      });
      project.changed(store.path);
    }
    const notes = skills.flatMap(({ name, root: { plugin, pluginSwitch } }) =>
      enabled && pluginSwitch?.isOff
        ? `"${name}" stays off while its plugin, ${plugin}, is off. To switch that on: ${pluginSwitch.howToEnable}`
        : [],
    );
    const { connectedClients } = await import("../../core/clients/connections");
    const switching: Switching =
      connectedClients(project.host).length > 0
        ? await (
            await import("../../core/clients/switching")
          ).switchInConnected(project, { skills, enabled, scope, dryRun }, caller)
        : { clients: [], next_steps: [] };
    return { skills: skills.map(({ name }) => name), enabled, everywhere, dry_run: dryRun, notes, ...switching };
  },
});

export const scanSkills = defineOperation({
  name: "scanSkills",
  description: "Rebuild the index, which no other command needs first",
  input: noInput,
  changes: false,
  async run(project, _input, { progress }) {
    const started = performance.now();
    const { skills } = await project.library({ rebuild: true, progress });
    const languages = new Set<string>();
    for (const skill of skills) {
      for (const { path } of bundledFiles(skill)) languages.add(languageOf(path) ?? "");
    }
    return {
      total: skills.length,
      languages: [...languages].filter(Boolean).sort(),
      issues: skills
        .filter(({ problems }) => problems.some(({ severity }) => severity === "error"))
        .map(({ name }) => name),
      elapsed_ms: Math.round(performance.now() - started),
    };
  },
});

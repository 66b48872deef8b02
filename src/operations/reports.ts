import { join } from "node:path";
import * as z from "zod";
import type { Project } from "../core/project";
import { ecosystemGraph, likenessGraph } from "../core/reports/graph";
import { cleanerFor, type Inventory, takeInventory } from "../core/reports/inventory";
import { type FolderChange, linkSkill, unlinkSkill, writeOwnPage } from "../core/reports/links";
import { writePages } from "../core/reports/pages";
import { refPage, refsPages } from "../core/reports/refs";
import { toolsPage } from "../core/reports/tools-page";
import { wikiPages } from "../core/reports/wiki";
import type { Skill } from "../core/skills/skill";
import type { Caller } from "../core/system/caller";
import { writeAtomically } from "../core/system/disk";
import { messageOf, UserError } from "../core/system/errors";
import { isInside, realPath } from "../core/system/paths";
import { isModel } from "./is-model";
import { defineOperation } from "./operation";
import { listTools } from "./tools";

const off = z.boolean().default(false);
/** An absolute path, in place of the one in the registry. */
const out = z.string().optional();

export interface ChangedSkill extends FolderChange {
  name: string;
  error?: string;
}

export const writeRefs = defineOperation(
  z.object({ perSkill: off, out, dryRun: off }),
  async (project, input, caller) => {
    const inventory = await inventoryFor(project, false, caller);
    const [registry, library] = [project.registry(), await project.library()];
    const folder = input.out ?? join(registry, "refs");
    if (!input.dryRun) await writePages(folder, refsPages(inventory));
    const entries = new Map(inventory.skills.map((entry) => [library.get(entry.name), entry]));
    const skills = input.perSkill ? library.skills.filter((skill) => entries.has(skill)) : [];
    // The copy may be committed with the skill, so it names no folder.
    const per_skill = await changeEach(skills, (skill) =>
      writeOwnPage(skill, refPage({ ...entries.get(skill)!, path: undefined }), registry, input.dryRun),
    );
    return { saved: join(folder, "index.md"), count: inventory.skills.length, per_skill, dry_run: input.dryRun };
  },
);

export const writeWiki = defineOperation(
  z.object({ public: off, out, dryRun: off }),
  async (project, input, caller) => {
    const inventory = await inventoryFor(project, input.public, caller);
    const folder = input.out ?? join(project.registry(), "wikis");
    if (!input.dryRun) await writePages(folder, await wikiPages(inventory));
    return { saved: join(folder, "Home.md"), count: inventory.skills.length, dry_run: input.dryRun };
  },
);

export const buildGraph = defineOperation(
  z.object({
    ecosystem: off,
    public: off,
    top: z.int().positive().max(1000).default(10),
    threshold: z.number().min(0).max(1).default(0.15),
  }),
  async (project, input, caller) => {
    const inventory = await inventoryFor(project, input.public, caller);
    return input.ecosystem ? ecosystemGraph(inventory) : likenessGraph(inventory, input);
  },
);

export const linkSkills = defineOperation(
  z.object({ unlink: off, /** Only the skills under `--dirs`. */ onlyAdded: off, dryRun: off }),
  async (project, { unlink, onlyAdded, dryRun }, caller) => {
    const { dirs = [] } = project.options;
    if (onlyAdded && dirs.length === 0) throw new UserError("no-roots", "--no-default needs folders from --dirs.");
    const registry = project.registry();
    const skills = (await project.library({ progress: caller.progress })).skills.filter(
      (skill) =>
        (unlink || !skill.shadowedBy) &&
        (!onlyAdded ||
          dirs.some((folder) => isInside(realPath(folder), skill.realPath) || isInside(folder, skill.path))),
    );
    if (!unlink && !dryRun) {
      const inventory = await inventoryFor(project, false, caller);
      await writePages(join(registry, "refs"), refsPages(inventory));
      await writePages(join(registry, "wikis"), await wikiPages(inventory));
    }
    const change = (skill: Skill): Promise<FolderChange> | FolderChange =>
      unlink ? unlinkSkill(skill, registry, dryRun) : linkSkill(project.host, skill, registry, dryRun);
    return { skills: await changeEach(skills, change), unlink, dry_run: dryRun };
  },
);

/** The text of TOOLS.md. `allow` and `deny` narrow the policy further. */
export const describeAllTools = defineOperation(
  z.object({ allow: z.array(z.string()).optional(), deny: z.array(z.string()).optional() }),
  async (project, narrowing, caller) => {
    const tools = await listTools(project, { ...narrowing, forModel: isModel(caller) }, caller);
    return { count: tools.length, text: toolsPage(cleanerFor(project, isModel(caller))(tools)) };
  },
);

export const writeToolsPage = defineOperation(z.object({ out, dryRun: off }), async (project, input, caller) => {
  const { count, text } = await describeAllTools(project, {}, caller);
  const saved = input.out ?? join(project.registry(), "TOOLS.md");
  if (!input.dryRun) await writeAtomically(saved, text);
  return { saved, count, dry_run: input.dryRun };
});

/** A model gets the public form, of the skills that it is offered. */
export function inventoryFor(project: Project, isPublic: boolean, caller: Caller): Promise<Inventory> {
  return takeInventory(project, { isPublic: isPublic || isModel(caller), onlyOffered: isModel(caller) }, caller);
}

/** A plugin's skills are read-only, and a folder that cannot be written costs no other. */
async function changeEach(
  skills: readonly Skill[],
  change: (skill: Skill) => Promise<FolderChange> | FolderChange,
): Promise<ChangedSkill[]> {
  const results: ChangedSkill[] = [];
  for (const skill of skills.filter(({ root }) => !root.plugin)) {
    try {
      results.push({ name: skill.name, ...(await change(skill)) });
    } catch (error) {
      results.push({ name: skill.name, changed: [], kept: [], error: messageOf(error) });
    }
  }
  return results;
}

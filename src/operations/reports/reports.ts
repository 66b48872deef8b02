import { join } from "node:path";
import * as z from "zod";
import { ecosystemGraph, likenessGraph } from "../../core/reports/graph";
import { cleanerFor, inventoryFor } from "../../core/reports/inventory";
import { changeEach, type FolderChange, linkSkill, unlinkSkill, writeOwnPage } from "../../core/reports/links";
import { writePages, writeReports } from "../../core/reports/pages";
import { refPage, refsPages } from "../../core/reports/refs";
import { toolsPage } from "../../core/reports/tools-page";
import { wikiPages } from "../../core/reports/wiki";
import type { Skill } from "../../core/skills/skill";
import { isModel } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { isInside, realPath } from "../../core/system/paths";
import { dryRun, optionalPath, toggle } from "../fields";
import { defineOperation } from "../operation";
import { listTools } from "../scripts/tools";

export const forSharing = toggle("Leave out paths and e-mail addresses, for sharing.");
export const outFolder = optionalPath("dir", "Write into this folder instead.");

export const writeRefs = defineOperation({
  name: "writeRefs",
  description: "Write a reference page for each skill",
  input: z.object({ perSkill: toggle("Also put each page into its skill, as refs/index.md."), out: outFolder, dryRun }),
  changes: true,
  async run(project, input, caller) {
    const inventory = await inventoryFor(project, false, caller);
    const [registry, library] = [project.registry(), await project.library()];
    const folder = await writePages(project, "refs", refsPages(inventory), input);
    const entries = new Map(inventory.skills.map((entry) => [library.get(entry.name), entry]));
    const skills = input.perSkill ? library.skills.filter((skill) => entries.has(skill)) : [];
    // The copy may be committed with the skill, so it names no folder.
    const per_skill = await changeEach(skills, (skill) =>
      writeOwnPage(project, skill, refPage({ ...entries.get(skill)!, path: undefined }), registry, input.dryRun),
    );
    return { saved: join(folder, "index.md"), count: inventory.skills.length, per_skill, dry_run: input.dryRun };
  },
});

export const writeWiki = defineOperation({
  name: "writeWiki",
  description: "Write a wiki of skills, sets, profiles and tools, with their graph",
  input: z.object({ public: forSharing, out: outFolder, dryRun }),
  changes: true,
  async run(project, input, caller) {
    const inventory = await inventoryFor(project, input.public, caller);
    const folder = await writePages(project, "wikis", wikiPages(inventory), input);
    return { saved: join(folder, "Home.md"), count: inventory.skills.length, dry_run: input.dryRun };
  },
});

export const buildGraph = defineOperation({
  name: "buildGraph",
  description: "Draw which skills are alike, or how everything relates",
  input: z.object({
    ecosystem: toggle("Draw skills, sets, profiles and tools instead."),
    public: forSharing,
    top: z.int().positive().max(1000).default(10).describe("Draw this many pairs of alike skills."),
    threshold: z.number().min(0).max(1).default(0.15).describe("The least share of words that a pair has in common."),
  }),
  changes: false,
  async run(project, input, caller) {
    const inventory = await inventoryFor(project, input.public, caller);
    return input.ecosystem ? ecosystemGraph(inventory) : likenessGraph(inventory, input);
  },
});

export const linkSkills = defineOperation({
  name: "linkSkills",
  description: "Link each skill's folder to its reference and wiki pages",
  input: z.object({
    unlink: toggle("Remove what this made, and nothing else."),
    onlyAdded: toggle("Only the skills in the folders that were added to the search.", "--no-default"),
    dryRun,
  }),
  changes: true,
  async run(project, { unlink, onlyAdded, dryRun }, caller) {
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
      await writePages(project, "refs", refsPages(inventory));
      await writePages(project, "wikis", wikiPages(inventory));
    }
    const change = (skill: Skill): Promise<FolderChange> | FolderChange =>
      unlink ? unlinkSkill(skill, registry, dryRun) : linkSkill(project, skill, registry, dryRun);
    return { skills: await changeEach(skills, change), unlink, dry_run: dryRun };
  },
});

export const describeAllTools = defineOperation({
  name: "describeAllTools",
  description: "Get a Markdown page on every tool that may run",
  input: z.object({
    allow: z.array(z.string()).optional().describe("Only tools that match these patterns."),
    deny: z.array(z.string()).optional().describe("No tool that matches these patterns."),
  }),
  changes: false,
  async run(project, narrowing, caller) {
    const tools = await listTools.run(project, { ...narrowing, forModel: isModel(caller) }, caller);
    return { count: tools.length, text: toolsPage(cleanerFor(project, isModel(caller))(tools)) };
  },
});

export const writeToolsPage = defineOperation({
  name: "writeToolsPage",
  description: "Write TOOLS.md, a reference of the tools that the policy allows",
  input: z.object({ out: optionalPath("file", "Write this file instead."), dryRun }),
  changes: true,
  async run(project, input, caller) {
    const { count, text } = await describeAllTools.run(project, {}, caller);
    const saved = input.out ?? join(project.registry(), "TOOLS.md");
    await writeReports(project, new Map([[saved, text]]), input.dryRun);
    return { saved, count, dry_run: input.dryRun };
  },
});

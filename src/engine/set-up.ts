import type { Project } from "../core/project/project";
import { setUpTools } from "../operations/scripts/setup";
import type { Editor } from "./editor";

/**
 * Installs the packages that a skill or a tool lacks, and says how it went. Packages that the user has to name are
 * installed for `tool`, since its language says whether they come from PyPI or npm.
 */
export async function setUp(editor: Editor, project: Project, name: string, tool = name): Promise<void> {
  const { skill, environments, lacks } = await editor.withProgress(`Setting up ${name}`, async (caller) => {
    const plan = await setUpTools.run(project, { name, dryRun: true }, caller);
    if (plan.environments.length > 0 || plan.lacks.length === 0) return setUpTools.run(project, { name }, caller);
    // A package's name is never guessed from a module's, because anyone can publish a package under it.
    const typed = await editor.askText({
      title: `Set Up ${plan.skill}`,
      prompt: `The skill does not say which package provides ${plan.lacks.join(", ")}. Name the packages, with spaces between them.`,
    });
    return setUpTools.run(project, { name: tool, packages: typed.split(/[\s,]+/).filter(Boolean) }, caller);
  });
  if (lacks.length > 0) editor.notify("warning", `"${skill}" still lacks ${lacks.join(", ")}.`);
  else editor.notify("info", environments.length > 0 ? `"${skill}" is set up.` : `"${skill}" lacks no package.`);
  await editor.postToPage({ kind: "stale" });
}

import { bullets, escapeMarkdown, joined, page, table } from "../system/markdown";
import { count, shorten } from "../system/text";
import type { Inventory, InventorySkill } from "./inventory";
import { pageName, type Pages } from "./pages";

export function refsPages({ skills }: Inventory): Pages {
  const rows = skills.map((skill) => [skillLink(skill.name, ""), escapeMarkdown(shorten(skill.description, 160))]);
  return new Map([
    ["index.md", page("# Skill reference", `${count(skills.length, "skill")}.`, table(["Skill", "Description"], rows))],
    ...skills.map((skill) => [`${pageName(skill.name)}/index.md`, refPage(skill)] as const),
  ]);
}

export function refPage(skill: InventorySkill): string {
  return page(skillBlocks(skill), "## Files", bullets(["SKILL.md", ...skill.files].map(escapeMarkdown)));
}

/** How a skill's page opens, in the reference and in the wiki. */
export function skillBlocks(skill: InventorySkill): string[] {
  const { name, description, scope, enabled, path, tags, languages, spec_ok, tools } = skill;
  const facts = [
    `Scope: ${scope}${enabled ? "" : ", turned off"}`,
    ...(path ? [`Folder: ${escapeMarkdown(path)}`] : []),
    `Tags: ${joined(tags)}`,
    `Languages: ${joined(languages)}`,
    `Agent Skills specification: ${spec_ok ? "no errors" : "has errors, which Doctor lists"}`,
  ];
  const rows = tools.map((tool) => [tool.name, tool.path, tool.risk, tool.description].map(escapeMarkdown));
  return [
    `# ${escapeMarkdown(name)}`,
    escapeMarkdown(description),
    bullets(facts),
    "## Tools",
    table(["Tool", "Script", "Risk", "Description"], rows),
  ];
}

/** `base` leads from the page to the folder of the skills' pages. */
export function skillLink(name: string, base: string): string {
  return `[${escapeMarkdown(name)}](${base}${pageName(name)}/index.md)`;
}

import { bullets, escapeMarkdown, joined, page, table } from "../system/markdown";
import { count, shorten } from "../system/text";
import { ecosystemGraph, toDot, toMermaid } from "./graph";
import type { Inventory } from "./inventory";
import { pageName, type Pages } from "./pages";
import { skillBlocks, skillLink } from "./refs";
import { relatedSkills } from "./related";

const RELATED = { top: 8, threshold: 0.1 };
/** The pages that every page links to, by file name. */
const SECTIONS = { Home: "Home", Skills: "Skills", Categories: "Categories", SkillSets: "Sets", Agents: "Profiles" };

export function wikiPages(inventory: Inventory): Pages {
  const { skills, sets, profiles } = inventory;
  const graph = ecosystemGraph(inventory);
  const related = relatedSkills(skills, RELATED);
  const links = (names: string[], base = "skills/"): string => joined(names.map((name) => skillLink(name, base)));
  const tags = [...new Set(skills.flatMap((skill) => skill.tags))].sort();
  const tagged = (tag: string): string[] => skills.filter((skill) => skill.tags.includes(tag)).map(({ name }) => name);
  const categories = tags.flatMap((tag) => [`## ${tag}`, links(tagged(tag))]);
  const skillRows = skills.map(({ name, description, scope, tools }) => [
    skillLink(name, "skills/"),
    scope,
    String(tools.length),
    escapeMarkdown(shorten(description, 160)),
  ]);
  const pairRows = sets.flatMap(({ name, members }) =>
    members.slice(1).map((second, position) => [links([members[position]!]), links([second]), escapeMarkdown(name)]),
  );
  const profileRows = profiles.map(({ name, desc }) => [
    `[${escapeMarkdown(name)}](agents/${pageName(name)}.md)`,
    escapeMarkdown(desc),
  ]);
  const setSections = sets.flatMap(({ name, desc, members }) => [
    `## ${escapeMarkdown(name)}`,
    escapeMarkdown(desc),
    links(members),
  ]);

  const pages: [path: string, text: string][] = [
    ["Home.md", homePage(inventory)],
    ["Skills.md", page("# Skills", table(["Skill", "Scope", "Tools", "Description"], skillRows))],
    ["Categories.md", page("# Categories", categories)],
    ["SkillSets.md", page("# Sets", setSections)],
    [
      "MultiplicativePairs.md",
      page("# Skills that follow each other", table(["First", "Then", "In the set"], pairRows)),
    ],
    ["Agents.md", page("# Profiles", table(["Profile", "Purpose"], profileRows))],
    ...skills.map((skill, position): [string, string] => {
      const alike = related[position]!.map(({ other }) => skills[other]!.name);
      const facts = [`Sets: ${joined(skill.sets.map(escapeMarkdown))}`, `Similar skills: ${links(alike, "../")}`];
      return [`skills/${pageName(skill.name)}/index.md`, page(skillBlocks(skill), "## Related", bullets(facts))];
    }),
    ...profiles.map((profile): [string, string] => {
      const facts = [
        `Skills: ${links(profile.skills, "../skills/")}`,
        `Sets: ${joined(profile.sets.map(escapeMarkdown))}`,
        `Tools in its steps: ${joined(profile.tools.map(escapeMarkdown))}`,
      ];
      const opening = [`# ${escapeMarkdown(profile.name)}`, escapeMarkdown(profile.desc), bullets(facts)];
      return [
        `agents/${pageName(profile.name)}.md`,
        page(opening, "## Guardrails", bullets(profile.guardrails.map(escapeMarkdown))),
      ];
    }),
  ];
  return new Map([
    ...pages.map(([path, text]): [string, string] => [path, `${navigation(path)}\n\n${text}`]),
    ["graph.json", `${JSON.stringify(graph, null, 2)}\n`],
    ["graph.dot", toDot(graph)],
    ["graph.mmd", toMermaid(graph)],
  ]);
}

/** A Markdown preview has no Back button, so each page opens with links to the main pages. */
function navigation(path: string): string {
  const base = "../".repeat(path.split("/").length - 1);
  return Object.entries(SECTIONS)
    .map(([name, title]) => (path === `${name}.md` ? `**${title}**` : `[${title}](${base}${name}.md)`))
    .join(" · ");
}

/** The graph is linked and not drawn, because many Markdown viewers show a Mermaid drawing as its source. */
function homePage({ skills, sets, profiles }: Inventory): string {
  return page(
    "# Skill wiki",
    "These pages describe the skills that Skilldeck found. Each skill's page lists its scripts, and the skills that are most like it.",
    bullets([
      `[${count(skills.length, "skill")}](Skills.md), which are also listed [by category](Categories.md).`,
      `[${count(sets.length, "set")}](SkillSets.md). A set is a named group of skills, and its order shows [which skills follow each other](MultiplicativePairs.md).`,
      `[${count(profiles.length, "profile")}](Agents.md). A profile gives an agent the skills and rules for one kind of job.`,
    ]),
    "To draw how these refer to each other, open the graph in a viewer for [Mermaid](graph.mmd) or [Graphviz](graph.dot). It is also saved as [JSON](graph.json).",
  );
}

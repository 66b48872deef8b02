import { count, shorten } from "../system/text";
import { ecosystemGraph, type Graph, toDot, toMermaid } from "./graph";
import type { Inventory } from "./inventory";
import { bullets, escapeMarkdown, joined, page, table } from "./markdown";
import { pageName, type Pages } from "./pages";
import { skillBlocks, skillLink } from "./refs";
import { relatedSkills } from "./related";

const RELATED = { top: 8, threshold: 0.1 };
/** Beyond this, a drawing is too dense to read, and Markdown viewers refuse it. */
const MAX_DRAWN_EDGES = 150;

export async function wikiPages(inventory: Inventory): Promise<Pages> {
  const { skills, sets, profiles } = inventory;
  const graph = ecosystemGraph(inventory);
  const related = await relatedSkills(skills, RELATED);
  const links = (names: string[], base = "skills/"): string => joined(names.map((name) => skillLink(name, base)));
  const tags = [...new Set(skills.flatMap((skill) => skill.tags))].sort();
  const tagged = (tag: string): string[] => skills.filter((skill) => skill.tags.includes(tag)).map(({ name }) => name);
  const skillRows = skills.map(({ name, description, scope, tools }) => [
    skillLink(name, "skills/"),
    scope,
    joined(tools.map((tool) => escapeMarkdown(tool.name))),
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

  return new Map([
    ["Home.md", homePage(inventory, graph)],
    ["Skills.md", page("# Skills", table(["Skill", "Scope", "Tools", "Description"], skillRows))],
    [
      "Categories.md",
      page(
        "# Categories",
        tags.flatMap((tag) => [`## ${tag}`, links(tagged(tag))]),
      ),
    ],
    ["SkillSets.md", page("# Sets", setSections)],
    [
      "MultiplicativePairs.md",
      page("# Skills that follow each other", table(["First", "Then", "In the set"], pairRows)),
    ],
    ["Agents.md", page("# Profiles", table(["Profile", "Purpose"], profileRows))],
    ["graph.json", `${JSON.stringify(graph, null, 2)}\n`],
    ["graph.dot", toDot(graph)],
    ["graph.mmd", toMermaid(graph)],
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
  ]);
}

function homePage({ skills, sets, profiles }: Inventory, graph: Graph): string {
  const connected = new Set(graph.edges.flatMap(({ from, to }) => [from, to]));
  const drawing = toMermaid({ ...graph, nodes: graph.nodes.filter(({ id }) => connected.has(id)) });
  return page(
    "# Skill wiki",
    bullets([
      `[${count(skills.length, "skill")}](Skills.md), also [by category](Categories.md)`,
      `[${count(sets.length, "set")}](SkillSets.md), and the [skills that follow each other](MultiplicativePairs.md) in them`,
      `[${count(profiles.length, "profile")}](Agents.md)`,
      "The graph as [Mermaid](graph.mmd), [DOT](graph.dot) and [JSON](graph.json)",
    ]),
    connected.size > 0 && graph.edges.length <= MAX_DRAWN_EDGES ? `\`\`\`mermaid\n${drawing}\`\`\`` : [],
  );
}

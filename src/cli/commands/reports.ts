import { describeTotals } from "../../core/ledger/retention";
import { toDot, toMermaid } from "../../core/reports/graph";
import type { ChangedSkill } from "../../core/reports/links";
import { count } from "../../core/system/text";
import { exportInventory } from "../../operations/reports/export";
import { buildGraph, linkSkills, writeRefs, writeWiki } from "../../operations/reports/reports";
import { defineCommand } from "../command";
import { switchFlag } from "../flags";
import type { Style } from "../style";

export const commands = [
  defineCommand({
    name: "export",
    operation: exportInventory,
    examples: ["export", "export --public --out docs"],
    async run({ project, input, flags, caller, write }) {
      const result = await exportInventory.run(project, input, caller);
      if (result.swept) write("stderr", `note: the retention policy removed ${describeTotals(result.swept)}.\n`);
      return flags.json ? result.ecosystem : result;
    },
    print(result, style) {
      const { ecosystem, saved, dry_run } = result as Extract<typeof result, { saved: unknown }>;
      const { skills, callable_tools } = ecosystem.counts;
      const files = `${style.path(saved.markdown)} and ${style.path(saved.json)}`;
      return `${wrote(dry_run)} ${count(skills, "skill")} and ${count(callable_tools, "tool")} to ${files}.`;
    },
  }),
  defineCommand({
    name: "refs",
    operation: writeRefs,
    examples: ["refs", "refs --per-skill"],
    print: ({ saved, count: pages, per_skill, dry_run }, style) => [
      `${wrote(dry_run)} the pages of ${count(pages, "skill")}: ${style.path(saved)}`,
      ...(per_skill.length > 0 ? printChanges(`${wrote(dry_run)} a copy into`, per_skill, style) : []),
    ],
    exitCode: ({ per_skill }) => exitCodeOf(per_skill),
  }),
  defineCommand({
    name: "wikis",
    operation: writeWiki,
    examples: ["wikis", "wikis --public --out docs/skills"],
    print: (result, style) =>
      `${wrote(result.dry_run)} the wiki of ${count(result.count, "skill")}: ${style.path(result.saved)}`,
  }),
  defineCommand({
    name: "graph",
    operation: buildGraph,
    flags: { dot: switchFlag("Print Graphviz DOT, which is the default."), mmd: switchFlag("Print Mermaid.") },
    examples: ["graph --top 20", "graph --ecosystem --mmd"],
    print: (graph, _style, { flags }) => (flags.mmd ? toMermaid(graph) : toDot(graph)),
  }),
  defineCommand({
    name: "link",
    operation: linkSkills,
    examples: ["link", "link --unlink"],
    print({ skills, unlink, dry_run }, style) {
      const done = unlink ? "Unlinked" : "Linked";
      return printChanges(dry_run ? `Would ${unlink ? "unlink" : "link"}` : done, skills, style);
    },
    exitCode: ({ skills }) => exitCodeOf(skills),
  }),
];

function wrote(isDryRun: boolean): string {
  return isDryRun ? "Would write" : "Wrote";
}

function printChanges(verb: string, skills: ChangedSkill[], style: Style): string[] {
  return [
    `${verb} ${count(skills.filter(({ changed }) => changed.length > 0).length, "skill")}.`,
    ...skills.flatMap(({ name, kept }) =>
      kept.length > 0 ? `${name}: left its own ${kept.join(" and ")} alone.` : [],
    ),
    ...skills.flatMap(({ name, error }) => (error ? `${name}: ${style.red(error)}` : [])),
  ];
}

function exitCodeOf(skills: ChangedSkill[]): number {
  return skills.some(({ error }) => error) ? 1 : 0;
}

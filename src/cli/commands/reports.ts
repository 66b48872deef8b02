import { toDot, toMermaid } from "../../core/reports/graph";
import { resolveTyped } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { exportInventory } from "../../operations/export";
import { describeTotals } from "../../operations/gc";
import { buildGraph, type ChangedSkill, linkSkills, writeRefs, writeWiki } from "../../operations/reports";
import { defineCommand, type Invocation } from "../command";
import { dryRun, number, text, toggle } from "../flags";
import type { Style } from "../style";

const forSharing = toggle("leave out paths and e-mail addresses, for sharing");
const out = text("dir", "write into this folder instead");

export const commands = [
  defineCommand({
    name: "export",
    summary: "Write the whole inventory as ECOSYSTEM.md and ecosystem.json",
    flags: { public: forSharing, out, dryRun },
    examples: ["export", "export --public --out docs"],
    async run(invocation) {
      const { project, flags, caller, write } = invocation;
      const input = { public: flags.public, out: outOf(invocation), dryRun: flags.dryRun };
      const result = await exportInventory(project, input, caller);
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
    summary: "Write a reference page for each skill",
    flags: { perSkill: toggle("also put each page into its skill, as refs/index.md"), out, dryRun },
    examples: ["refs", "refs --per-skill"],
    run(invocation) {
      const { project, flags, caller } = invocation;
      return writeRefs(project, { perSkill: flags.perSkill, out: outOf(invocation), dryRun: flags.dryRun }, caller);
    },
    print: ({ saved, count: pages, per_skill, dry_run }, style) => [
      `${wrote(dry_run)} the pages of ${count(pages, "skill")}: ${style.path(saved)}`,
      ...(per_skill.length > 0 ? printChanges(`${wrote(dry_run)} a copy into`, per_skill, style) : []),
    ],
    exitCode: ({ per_skill }) => exitCodeOf(per_skill),
  }),
  defineCommand({
    name: "wikis",
    summary: "Write a wiki of skills, sets, profiles and tools, with their graph",
    flags: { public: forSharing, out, dryRun },
    examples: ["wikis", "wikis --public --out docs/skills"],
    run(invocation) {
      const { project, flags, caller } = invocation;
      return writeWiki(project, { public: flags.public, out: outOf(invocation), dryRun: flags.dryRun }, caller);
    },
    print: (result, style) =>
      `${wrote(result.dry_run)} the wiki of ${count(result.count, "skill")}: ${style.path(result.saved)}`,
  }),
  defineCommand({
    name: "graph",
    summary: "Print which skills are alike, or how everything relates",
    flags: {
      ecosystem: toggle("draw skills, sets, profiles and tools instead"),
      dot: toggle("print Graphviz DOT (the default)"),
      mmd: toggle("print Mermaid"),
      public: forSharing,
      top: number("n", "draw this many pairs of alike skills (default 10)"),
      threshold: number("share", "the least share of words that a pair has in common (default 0.15)"),
    },
    examples: ["graph --top 20", "graph --ecosystem --mmd"],
    run: ({ project, flags, caller }) => buildGraph(project, flags, caller),
    print: (graph, _style, { flags }) => (flags.mmd ? toMermaid(graph) : toDot(graph)),
  }),
  defineCommand({
    name: "link",
    summary: "Link each skill's folder to its reference and wiki pages",
    flags: {
      unlink: toggle("remove what this command made, and nothing else"),
      noDefault: toggle("only the skills under --dirs"),
      dryRun,
    },
    examples: ["link", "link --unlink"],
    run: ({ project, flags, caller }) =>
      linkSkills(project, { unlink: flags.unlink, onlyAdded: flags.noDefault, dryRun: flags.dryRun }, caller),
    print({ skills, unlink, dry_run }, style) {
      const done = unlink ? "Unlinked" : "Linked";
      return printChanges(dry_run ? `Would ${unlink ? "unlink" : "link"}` : done, skills, style);
    },
    exitCode: ({ skills }) => exitCodeOf(skills),
  }),
];

function outOf({ flags, cwd, project }: Invocation<{ out: typeof out }>): string | undefined {
  return flags.out && resolveTyped(flags.out, cwd, project.host.home);
}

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

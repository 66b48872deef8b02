import { count, formatNumber } from "../../core/system/text";
import { type ListedSkill, listSkills, scanSkills, showSkill } from "../../operations/skills";
import { defineCommand, oneWord } from "../command";
import type { Style } from "../style";

export const commands = [
  defineCommand({
    name: "list",
    summary: "List every skill, global and in this project",
    examples: ["list", "list --json"],
    run: ({ project, caller }) => listSkills(project, {}, caller),
    print(skills, style) {
      if (skills.length === 0)
        return 'No skills yet. Write one with "skilldeck new", or install some with "skilldeck add".';
      const rows = skills.map((skill) => [
        style.bold(skill.name),
        skill.scope,
        stateOf(skill, style),
        skill.description,
      ]);
      return style.table(["NAME", "SCOPE", "STATE", "DESCRIPTION"], rows);
    },
  }),
  defineCommand({
    name: "show",
    arguments: "<skill>",
    summary: "Show a skill's state, files and instructions",
    examples: ["show release-notes"],
    run: ({ project, words, caller }) => showSkill(project, { name: oneWord(words, "a skill") }, caller),
    print(skill, style) {
      const facts = [
        ["Folder", style.path(skill.path)],
        ["Scope", skill.plugin ? `${skill.scope}, from the plugin ${skill.plugin}` : skill.scope],
        ["State", stateOf(skill, style) + (skill.shadowedBy ? ` by ${style.path(skill.shadowedBy.path)}` : "")],
        [
          "Tokens",
          `about ${formatNumber(skill.tokens.catalog)} in a catalog, ${formatNumber(skill.tokens.instructions)} to load`,
        ],
        ["Files", skill.files.map(({ path }) => path).join(", ") || "none"],
        ...skill.problems.map(({ line, severity, message }) => ["Problem", `${severity} at line ${line}: ${message}`]),
      ];
      const lines = facts.map(([label, value]) => `${style.dim(label!.padEnd(8))} ${value}`);
      return [style.bold(skill.name), skill.description, "", ...lines, "", skill.instructions];
    },
  }),
  defineCommand({
    name: "scan",
    summary: "Rebuild the index (no other command needs this first)",
    examples: ["scan"],
    async run({ project, caller, write }) {
      const { autoGc, describeTotals } = await import("../../operations/gc");
      const swept = await autoGc(project, {}, caller);
      if (swept) write("stderr", `note: the retention policy removed ${describeTotals(swept)}.\n`);
      return scanSkills(project, {}, caller);
    },
    print: ({ total, elapsed_ms, languages, issues }) => [
      `Indexed ${count(total, "skill")} in ${formatNumber(elapsed_ms)} ms.`,
      ...(languages.length > 0 ? [`Their scripts use ${languages.join(", ")}.`] : []),
      ...(issues.length > 0
        ? [`${count(issues.length, "skill has", "skills have")} errors: see "skilldeck validate".`]
        : []),
    ],
  }),
];

function stateOf({ enabled, shadowed, problems }: ListedSkill, style: Style): string {
  if (shadowed) return style.yellow("shadowed");
  if (!enabled) return style.dim("off");
  const errors = problems.filter(({ severity }) => severity === "error").length;
  return errors > 0 ? style.red(`on, ${count(errors, "error")}`) : style.green("on");
}

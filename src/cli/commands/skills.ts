import { describeTotals } from "../../core/ledger/retention";
import type { ListedSkill } from "../../core/skills/listed";
import { count, formatNumber } from "../../core/system/text";
import { countLoads } from "../../core/usage/activity";
import { autoGc } from "../../operations/ledger/gc";
import { listSkills, scanSkills, showSkill } from "../../operations/skills/skills";
import { defineCommand } from "../command";
import type { Style } from "../style";

export const commands = [
  defineCommand({
    name: "list",
    operation: listSkills,
    examples: ["list", "list --json"],
    async run({ project, input, caller, flags, write }) {
      const skills = await listSkills.run(project, input, caller);
      if (flags.json) return skills;
      const { movedCheck } = await import("../../operations/doctor/moved-check");
      // Damaged state is Doctor's to report, and must not hide the list.
      const moved = await movedCheck(project, caller).catch(() => undefined);
      if (moved?.warning) write("stderr", `note: ${moved.detail} "skilldeck migrate --moved" carries them over.\n`);
      return skills;
    },
    print(skills, style) {
      if (skills.length === 0)
        return 'No skills yet. Write one with "skilldeck new", or install some with "skilldeck add".';
      const rows = skills
        .filter(({ isCopy }) => !isCopy)
        .map((skill) => [
          style.bold(skill.qualifiedName ?? skill.name),
          skill.scope,
          stateOf(skill, style) + copiesOf(skill, style),
          skill.description,
        ]);
      return style.table(["NAME", "SCOPE", "STATE", "DESCRIPTION"], rows);
    },
  }),
  defineCommand({
    name: "show",
    operation: showSkill,
    examples: ["show release-notes"],
    async run({ project, input, caller }) {
      const skill = await showSkill.run(project, input, caller);
      // An agent's shell has no terminal. A person who looks at a skill has not used it.
      if (!caller.terminal) countLoads(project.host, caller.surface, [skill.name]);
      return skill;
    },
    print(skill, style) {
      const facts = [
        ["Folder", style.path(skill.path)],
        ...(skill.copies ?? []).map(({ path, files }) => [
          "Copy",
          `${style.path(path)}, which ${files.length > 0 ? style.yellow(`differs in ${files.join(", ")}`) : "is the same"}`,
        ]),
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
      return [style.bold(skill.qualifiedName ?? skill.name), skill.description, "", ...lines, "", skill.instructions];
    },
  }),
  defineCommand({
    name: "scan",
    operation: scanSkills,
    examples: ["scan"],
    async run({ project, caller, write }) {
      const swept = await autoGc.run(project, {}, caller);
      if (swept) write("stderr", `note: the retention policy removed ${describeTotals(swept)}.\n`);
      return scanSkills.run(project, {}, caller);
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

function copiesOf({ copies }: ListedSkill, style: Style): string {
  if (!copies) return "";
  const words = count(copies.length + 1, "copy", "copies");
  return `, ${copies.some(({ differs }) => differs) ? style.yellow(`${words} that differ`) : words}`;
}

function stateOf({ enabled, shadowed, pluginOff, problems }: ListedSkill, style: Style): string {
  if (shadowed) return style.yellow("shadowed");
  if (!enabled) return style.dim(pluginOff ? "off with its plugin" : "off");
  const errors = problems.filter(({ severity }) => severity === "error").length;
  return errors > 0 ? style.red(`on, ${count(errors, "error")}`) : style.green("on");
}

import type { Risk } from "../../../core/audit/risk";
import { count } from "../../../core/system/text";
import { describeTool, listTools, verifyTools } from "../../../operations/tools";
import { defineCommand, oneWord } from "../../command";
import { text, toggle } from "../../flags";

export const inspectionCommands = [
  defineCommand({
    name: "tools list",
    isDefault: true,
    summary: "List the scripts that policy allows, with risk and approval",
    flags: {
      skill: text("pattern", "only these skills' tools"),
      risk: text("level", "only low, medium or high, and above"),
      all: toggle("denied tools too"),
    },
    examples: ["tools", "tools list --skill 'csv-*' --risk medium"],
    run: ({ project, flags: { skill, risk, all }, caller }) =>
      listTools(project, { skill, risk: risk?.toLowerCase() as Risk | undefined, all }, caller),
    print(tools, style) {
      if (tools.length === 0) return "No tools. A tool is a script under a skill's scripts/, hooks/ or tools/.";
      const risks = { low: "low", medium: style.yellow("medium"), high: style.red("high") };
      const approvals = { none: "not approved", approved: style.green("approved"), changed: style.yellow("changed") };
      return style.table(
        ["Tool", "Risk", "For models", "Description"],
        tools.map((tool) => [
          tool.name,
          risks[tool.risk],
          tool.allowed ? approvals[tool.approval] : style.red("denied"),
          tool.description,
        ]),
      );
    },
  }),
  defineCommand({
    name: "tools describe",
    arguments: "<tool>",
    summary: "Show one tool, and why it may or may not run",
    flags: { name: text("tool", "the tool, in place of the argument") },
    examples: ["tools describe csv-summary__summarize"],
    run: ({ project, words, flags, caller }) =>
      describeTool(project, { name: flags.name ?? oneWord(words, "a tool") }, caller),
  }),
  defineCommand({
    name: "tools verify",
    summary: "Check that each tool could start, without running any",
    examples: ["tools verify"],
    run: ({ project, caller }) => verifyTools(project, {}, caller),
    print: ({ count: total, broken, checks }, style) => [
      ...checks.flatMap(({ name, error, blocked }) => {
        if (error) return `${style.red("broken")}  ${name}: ${error}`;
        return blocked ? `${style.dim("denied")}  ${name}` : [];
      }),
      `${count(total, "tool")}, ${broken} broken`,
    ],
    exitCode: ({ broken }) => (broken > 0 ? 1 : 0),
  }),
];

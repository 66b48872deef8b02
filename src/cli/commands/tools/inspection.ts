import { count } from "../../../core/system/text";
import { describeTool, listTools, verifyTools } from "../../../operations/scripts/tools";
import { defineCommand } from "../../command";

export const inspectionCommands = [
  defineCommand({
    name: "tools list",
    isDefault: true,
    operation: listTools,
    examples: ["tools", "tools list --skill 'csv-*' --risk medium"],
    print(tools, style) {
      if (tools.length === 0)
        return "No tools. A tool is a script under a skill's scripts/, hooks/ or tools/, or one that its instructions say to run.";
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
    operation: describeTool,
    examples: ["tools describe csv-summary__summarize"],
  }),
  defineCommand({
    name: "tools verify",
    operation: verifyTools,
    examples: ["tools verify"],
    print: ({ count: total, broken, checks }, style) => [
      ...checks.flatMap(({ name, error, blocked, programs }) => {
        if (error) return `${style.red("broken")}  ${name}: ${error}`;
        if (blocked) return `${style.dim("denied")}  ${name}`;
        return programs
          ? `${style.yellow("check")}   ${name}: It may start ${programs.join(", ")}, not found on PATH.`
          : [];
      }),
      `${count(total, "tool")}, ${broken} broken`,
    ],
    exitCode: ({ broken }) => (broken > 0 ? 1 : 0),
  }),
];

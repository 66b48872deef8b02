import { count } from "../../core/system/text";
import { writeToolsPage } from "../../operations/reports/reports";
import { defineCommand } from "../command";

export const commands = [
  defineCommand({
    name: "tools docs",
    operation: writeToolsPage,
    examples: ["tools docs", "tools docs --out docs/tools.md"],
    print: (result, style) =>
      `${result.dry_run ? "Would write" : "Wrote"} ${count(result.count, "tool")} to ${style.path(result.saved)}.`,
  }),
];

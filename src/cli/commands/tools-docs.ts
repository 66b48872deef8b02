import { resolveTyped } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { writeToolsPage } from "../../operations/reports";
import { defineCommand } from "../command";
import { dryRun, text } from "../flags";

export const commands = [
  defineCommand({
    name: "tools docs",
    summary: "Write TOOLS.md, a reference of the tools that policy allows",
    flags: { out: text("file", "write it here"), dryRun },
    examples: ["tools docs", "tools docs --out docs/tools.md"],
    run({ project, flags, cwd, caller }) {
      const out = flags.out && resolveTyped(flags.out, cwd, project.host.home);
      return writeToolsPage(project, { out, dryRun: flags.dryRun }, caller);
    },
    print: (result, style) =>
      `${result.dry_run ? "Would write" : "Wrote"} ${count(result.count, "tool")} to ${style.path(result.saved)}.`,
  }),
];

import { describeConfigProblem } from "../../core/config/config";
import { isPending } from "../../core/migrate/migrate";
import { resolveTyped } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { describeMigration, migrateData } from "../../operations/migrate";
import { defineCommand } from "../command";
import { dryRun, text } from "../flags";

export const commands = [
  defineCommand({
    name: "migrate",
    summary: "Copy parasite-skill's ledger, audit baseline and sets",
    flags: { from: text("dir", "its registry folder, if that is not in the usual place"), dryRun },
    examples: ["migrate --dry-run", "migrate"],
    run({ project, flags, cwd, caller }) {
      const from = flags.from && resolveTyped(flags.from, cwd, project.host.home);
      return migrateData(project, { from, dryRun: flags.dryRun }, caller);
    },
    print(migration, style) {
      const { sources, corrupt_lines, kept_sets, cwd_set, problems, dry_run } = migration;
      if (sources.length === 0) return "No data of parasite-skill's was found. --from names another folder.";
      const from = sources.map(style.path).join(" and ");
      const rule = `Scripts ${dry_run ? "would" : "now"} start in their skill's folder, as they did there: "tools.cwd" is "skill" in your config.`;
      return [
        isPending(migration)
          ? `${dry_run ? "Would copy" : "Copied"} ${describeMigration(migration)} from ${from}.`
          : `Nothing new to copy from ${from}.`,
        cwd_set ? rule : [],
        corrupt_lines > 0 ? `Left out ${count(corrupt_lines, "corrupt line")} of the old ledger.` : [],
        kept_sets.length > 0 ? `Kept your own sets of the same name: ${kept_sets.join(", ")}.` : [],
        problems.map((problem) => `${style.red("Not copied:")} ${describeConfigProblem(problem)}`),
      ].flat();
    },
    exitCode: ({ problems }) => (problems.length > 0 ? 1 : 0),
  }),
];

import { describeConfigProblem } from "../../core/config/config";
import { describeMigration, isPending } from "../../core/migrate/migrate";
import { count } from "../../core/system/text";
import { migrateData } from "../../operations/backup/migrate";
import { carryOverState } from "../../operations/backup/moved-project";
import { defineCommand } from "../command";
import { yes } from "../flags";

export const commands = [
  defineCommand({
    name: "migrate",
    operation: migrateData,
    examples: ["migrate --dry-run", "migrate"],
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
  defineCommand({
    name: "migrate",
    mode: "--moved",
    operation: carryOverState,
    flags: { yes },
    examples: ["migrate --moved", "migrate --moved --from ~/code/old-name"],
    print({ from, switches, trusted, approved, tested, examples, agreed, dry_run }, style) {
      const guarded = `the trust in ${count(trusted.length, "file")} and the approvals of ${count(approved.length, "skill")}`;
      const again = `To carry them over, run "skilldeck migrate --moved --from ${style.path(from)} --yes".`;
      const outcome = dry_run
        ? `Would ask about ${guarded}.`
        : agreed
          ? `Carried over ${guarded}.`
          : `Left ${guarded}. ${again}`;
      const verb = dry_run ? "Would carry" : "Carried";
      return [
        `${verb} ${count(switches.length, "switch", "switches")} over from ${style.path(from)}.`,
        ...(tested.length > 0 ? [`${verb} over the test records of ${count(tested.length, "skill")}.`] : []),
        ...(examples.length > 0 ? [`${verb} over the example requests of ${count(examples.length, "skill")}.`] : []),
        ...(trusted.length + approved.length > 0 ? [outcome] : []),
      ];
    },
  }),
];

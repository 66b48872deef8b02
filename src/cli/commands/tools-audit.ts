import type { Assessment } from "../../core/audit/audit";
import { atLeast, type Risk } from "../../core/audit/risk";
import { writeAtomically } from "../../core/system/disk";
import { UserError } from "../../core/system/errors";
import { resolveTyped } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { acceptBaseline, auditAsSarif, describeDrift, runAudit } from "../../operations/audit";
import type { ResultOf } from "../../operations/operation";
import { defineCommand } from "../command";
import { dryRun, optionalText, text, toggle } from "../flags";
import type { Style } from "../style";

type Audit = ResultOf<typeof runAudit>;

/** For a whole library, each rule shows this often for a tool. A skill that is named shows everything. */
const SHOWN_PER_RULE = 2;

export const commands = [
  defineCommand({
    name: "tools audit",
    arguments: "[skill...]",
    summary: "Read scripts and instructions for what they can do; nothing runs",
    flags: {
      threshold: text("level", "fail at or above low, medium or high (default medium)"),
      baseline: toggle("compare with the baseline, and fail only on a regression"),
      strict: toggle("with --baseline, fail on any drift"),
      writeBaseline: toggle("accept today's findings as the baseline"),
      sarif: optionalText("file", "write SARIF to a file, or print it"),
      dryRun,
    },
    examples: ["tools audit", "tools audit --write-baseline", "tools audit --baseline --sarif audit.sarif"],
    async run({ project, words: skills, flags, caller, cwd, write }) {
      if (flags.writeBaseline) return acceptBaseline(project, { skills, dryRun: flags.dryRun }, caller);
      const audit = await runAudit(project, { skills, threshold: flags.threshold as Risk | undefined }, caller);
      if (flags.baseline && (!audit.baseline || audit.baseline_problem)) {
        const fault = audit.baseline_problem ?? "There is no baseline.";
        throw new UserError("no-baseline", `${fault} Make one with "skilldeck tools audit --write-baseline".`, 2);
      }
      if (!flags.sarif) return audit;
      const sarif = await auditAsSarif(project, { skills }, caller);
      // The document takes the result's place in the output, and the audit still decides the exit code.
      if (flags.sarif === true) return { ...audit, sarif: JSON.stringify(sarif, null, 2), toJSON: () => sarif };
      const file = resolveTyped(flags.sarif, cwd, project.host.home);
      if (flags.dryRun) write("stderr", `Would write ${file}.\n`);
      else await writeAtomically(file, `${JSON.stringify(sarif, null, 2)}\n`);
      return audit;
    },
    print(result, style, { flags, words }) {
      if ("dry_run" in result)
        return `${result.dry_run ? "Would accept" : "Accepted"} ${count(result.count, "tool")} in ${style.path(result.baseline)}.`;
      if ("sarif" in result) return String(result.sarif);
      return flags.baseline ? printDrift(result, style) : printAudit(result, style, words.length > 0);
    },
    exitCode(result, { flags }) {
      if ("dry_run" in result) return 0;
      const { flagged, flagged_skills, drift, regressions } = result;
      return (flags.baseline ? (flags.strict ? drift.length : regressions) : flagged + flagged_skills) > 0 ? 1 : 0;
    },
  }),
];

function printAudit(audit: Audit, style: Style, inFull: boolean): string[] {
  const { tools, skills, threshold, counts } = audit;
  const entries = [
    ...tools,
    ...skills.map((skill) => ({ ...skill, name: `${skill.name}: instructions and other files` })),
  ];
  const shown = entries.filter(({ risk, unread }) => inFull || atLeast(risk, threshold) || unread.length > 0);
  const others =
    audit.flagged_skills > 0 ? `, and the instructions or other files of ${count(audit.flagged_skills, "skill")}` : "";
  return [
    ...shown.flatMap((entry) => [...printEntry(entry, style, inFull), ""]),
    `${count(tools.length, "tool")} in ${count(audit.audited_skills, "skill")}: ${counts.high} high, ${counts.medium} medium, ${counts.low} low.`,
    `At or above ${threshold}: ${count(audit.flagged, "tool")}${others}.`,
    style.dim("Low means that no rule matched, not that a script is harmless."),
  ];
}

function printEntry(entry: Assessment & { name: string; folder: string }, style: Style, inFull: boolean): string[] {
  const paint = { high: style.red, medium: style.yellow, low: style.dim };
  const some = (lines: string[]): string[] =>
    inFull || lines.length <= SHOWN_PER_RULE + 1
      ? lines
      : [...lines.slice(0, SHOWN_PER_RULE), style.dim(`    …and ${lines.length - SHOWN_PER_RULE} more`)];
  const place = (file: string): string => style.path(`${entry.folder}/${file}`);
  const kinds = [...new Map(entry.findings.map((finding) => [finding.rule, finding])).values()].sort(
    (left, right) => Number(right.level === "high") - Number(left.level === "high"),
  );
  return [
    `${style.bold(entry.name)}  ${paint[entry.risk](entry.risk)}`,
    ...kinds.flatMap(({ rule, level, why }) => [
      `  ${paint[level](rule)}: ${why}`,
      ...some(
        entry.findings
          .filter((finding) => finding.rule === rule)
          .map(({ file, line, evidence }) => `    ${place(file)}:${line}  ${style.dim(evidence)}`),
      ),
    ]),
    ...(entry.unread.length > 0 ? [`  ${style.cyan("not read in full")}:`] : []),
    ...some(entry.unread.map(({ file, reason }) => `    ${place(file)}  ${style.dim(reason)}`)),
  ];
}

function printDrift({ drift, regressions }: Audit, style: Style): string[] {
  if (drift.length === 0) return ["Nothing has drifted from the baseline."];
  const rows = drift.map((entry) => [(entry.regression ? style.red : style.dim)(entry.change), describeDrift(entry)]);
  return [style.table(["CHANGE", "TOOL"], rows), `${count(regressions, "regression")}.`];
}

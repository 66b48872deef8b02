import { join } from "node:path";
import type { Assessment } from "../../core/audit/audit";
import { describeDrift } from "../../core/audit/baseline";
import { atLeast, type Risk } from "../../core/audit/risk";
import type { Finding } from "../../core/audit/rules";
import { writeUserFile } from "../../core/project/user-files";
import { UserError } from "../../core/system/errors";
import { resolveTyped } from "../../core/system/paths";
import { count } from "../../core/system/text";
import type { ResultOf } from "../../operations/operation";
import { acceptBaseline, auditAsSarif, runAudit } from "../../operations/scripts/audit";
import { defineCommand } from "../command";
import { optionalTextFlag, switchFlag } from "../flags";
import type { Style } from "../style";

type Audit = ResultOf<typeof runAudit>;

/** For a whole library, each rule shows this often for a skill. A skill that is named shows everything. */
const SHOWN_PER_RULE = 2;

export const commands = [
  defineCommand({
    name: "tools audit",
    operation: runAudit,
    flags: {
      baseline: switchFlag("Compare with the baseline, and fail only on a regression."),
      strict: switchFlag("With --baseline, fail on any drift."),
      sarif: optionalTextFlag("file", "Write SARIF to a file, or print it."),
      dryRun: switchFlag("Do not write the SARIF file."),
    },
    examples: ["tools audit", "tools audit --baseline --sarif audit.sarif"],
    async run({ project, input, flags, caller, cwd, write }) {
      const audit = await runAudit.run(project, input, caller);
      if (flags.baseline && (!audit.baseline || audit.baseline_problem))
        throw new UserError("no-baseline", audit.baseline_problem ?? "There is no baseline.", 2).suggest(
          "acceptBaseline",
        );
      if (!flags.sarif) return audit;
      const sarif = await auditAsSarif.run(project, input, caller);
      // The document takes the result's place in the output, and the audit still decides the exit code.
      if (flags.sarif === true) return { ...audit, sarif: JSON.stringify(sarif, null, 2), toJSON: () => sarif };
      const file = resolveTyped(flags.sarif, cwd, project.host.home);
      if (flags.dryRun) write("stderr", `Would write ${file}.\n`);
      else await writeUserFile(project, file, `${JSON.stringify(sarif, null, 2)}\n`);
      return audit;
    },
    print(result, style, { flags, words }) {
      if ("sarif" in result) return String(result.sarif);
      return flags.baseline ? printDrift(result, style) : printAudit(result, style, words.length > 0);
    },
    exitCode(result, { flags }) {
      const { flagged, flagged_skills, drift, regressions } = result;
      return (flags.baseline ? (flags.strict ? drift.length : regressions) : flagged + flagged_skills) > 0 ? 1 : 0;
    },
  }),
  defineCommand({
    name: "tools audit",
    mode: "--write-baseline",
    operation: acceptBaseline,
    examples: ["tools audit --write-baseline"],
    print: (result, style) =>
      `${result.dry_run ? "Would accept" : "Accepted"} ${count(result.count, "tool")} in ${style.path(result.baseline)}.`,
  }),
];

function printAudit(audit: Audit, style: Style, inFull: boolean): string[] {
  const { harmful, tools, skills, threshold, counts } = audit;
  const entries = [
    ...tools,
    ...skills.map((skill) => ({ ...skill, name: `${skill.name}: instructions and other files` })),
  ];
  const shown = entries.filter(
    ({ risk, unread }) => inFull || atLeast(risk, threshold) || unread.some(({ media }) => !media),
  );
  const others =
    audit.flagged_skills > 0 ? `, and the instructions or other files of ${count(audit.flagged_skills, "skill")}` : "";
  const verdict =
    harmful.length > 0
      ? style.red(
          `Something looks like harm in ${count(harmful.length, "skill")}: ${harmful.map(({ name }) => name).join(", ")}.`,
        )
      : "No rule found anything that looks like harm.";
  return [
    verdict,
    "",
    ...harmful.flatMap(({ name, folder, harms }) => [
      style.bold(name),
      ...printFindings(harms, folder, style, inFull),
      "",
    ]),
    ...(shown.length > 0 ? ["What each can do:"] : []),
    ...shown.flatMap((entry) => printEntry(entry, style, inFull)),
    ...(shown.length > 0 && !inFull ? [style.dim("Name a skill to see each of its findings."), ""] : []),
    `${count(tools.length, "tool")} in ${count(audit.audited_skills, "skill")}: ${counts.high} high, ${counts.medium} medium, ${counts.low} low.`,
    `At or above ${threshold}: ${count(audit.flagged, "tool")}${others}.`,
    ...(audit.flagged + audit.flagged_skills > 0
      ? [
          `The exit code is 1 because of that risk, whether or not anything looks like harm. The threshold is ${threshold}.`,
        ]
      : []),
    // A long list has scrolled the first line out of sight.
    ...(harmful.length > 0 ? [verdict] : []),
    style.dim("A risk says what a script is able to do. Low means that no rule matched, not that it is harmless."),
  ];
}

function printEntry(entry: Assessment & { name: string; folder: string }, style: Style, inFull: boolean): string[] {
  const { name, folder, risk, summary, findings, unread } = entry;
  const heading = `${style.bold(name)}  ${paint(risk, style)(risk)}`;
  if (!inFull) {
    const missed = unread.filter(({ media }) => !media).length;
    return [`${heading}  ${summary}${missed > 0 ? style.dim(` ${count(missed, "file")} not read in full.`) : ""}`];
  }
  return [
    heading,
    `  ${summary}`,
    ...printFindings(findings, folder, style, true),
    ...(unread.length > 0 ? [`  ${style.cyan("not read in full")}:`] : []),
    ...unread.map(({ file, reason }) => `    ${style.path(`${folder}/${file}`)}  ${style.dim(reason)}`),
    "",
  ];
}

function printFindings(findings: Finding[], folder: string, style: Style, inFull: boolean): string[] {
  const kinds = [...new Map(findings.map((finding) => [finding.rule, finding])).values()].sort(
    (left, right) => Number(right.level === "high") - Number(left.level === "high"),
  );
  return kinds.flatMap(({ rule, level, why }) => {
    const lines = findings
      .filter((finding) => finding.rule === rule)
      .map(({ file, line, evidence }) => `    ${style.path(join(folder, file))}:${line}  ${style.dim(evidence)}`);
    const hidden = inFull || lines.length <= SHOWN_PER_RULE + 1 ? [] : lines.splice(SHOWN_PER_RULE);
    const more = hidden.length > 0 ? [style.dim(`    …and ${hidden.length} more`)] : [];
    return [`  ${paint(level, style)(rule)}: ${why}`, ...lines, ...more];
  });
}

function paint(risk: Risk, style: Style): (text: string) => string {
  return { high: style.red, medium: style.yellow, low: style.dim }[risk];
}

function printDrift({ drift, regressions }: Audit, style: Style): string[] {
  if (drift.length === 0) return ["Nothing has drifted from the baseline."];
  const rows = drift.map((entry) => [(entry.regression ? style.red : style.dim)(entry.change), describeDrift(entry)]);
  return [style.table(["CHANGE", "TOOL"], rows), `${count(regressions, "regression")}.`];
}

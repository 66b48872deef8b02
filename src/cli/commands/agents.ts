import { join } from "node:path";
import { type ProfileReport, toolLines } from "../../core/agents/report";
import { joinArguments } from "../../core/gateway/arguments";
import { UserError } from "../../core/system/errors";
import { count } from "../../core/system/text";
import { listProfiles, runProfiles, showProfile, writeAgentsFile } from "../../operations/models/agents";
import type { ResultOf } from "../../operations/operation";
import { defineCommand } from "../command";
import { isStreaming, narrate } from "../conversation";
import { listFlag, numberFlag, switchFlag, usageError } from "../flags";
import { modelFlags, modelFrom } from "../model-flags";

const runFlags = {
  ...modelFlags,
  all: switchFlag("Run every profile. A tool runs once overall."),
  profiles: listFlag("a,b", "Run these profiles."),
  minTools: numberFlag("n", "Exit with 1 if fewer tools succeed."),
};

type Outcome = ResultOf<typeof runProfiles>;

/** `--json` prints the saved report alone, while the summary and the exit code need all of the outcome. */
type Printed = Outcome & { toJSON(): Outcome["report"] };

export const commands = [
  defineCommand({
    name: "agents",
    operation: writeAgentsFile,
    examples: ["agents --dry-run"],
    run: ({ project, input, cwd, caller }) =>
      writeAgentsFile.run(project, { ...input, file: input.file ?? join(cwd, "AGENTS.md") }, caller),
    print: ({ file, changed, dry_run }, style) =>
      changed
        ? `${dry_run ? "Would write" : "Wrote"} Skilldeck's section of ${style.path(file)}.`
        : `${style.path(file)} is up to date.`,
  }),
  defineCommand({
    name: "agents list",
    operation: listProfiles,
    examples: ["agents list"],
    print: (profiles, style) =>
      style.table(
        ["Profile", "Skills", "Steps", "Purpose"],
        profiles.map(({ name, skills, steps, desc }) => [name, skills.length, steps.length, desc]),
      ),
  }),
  defineCommand({
    name: "agents show",
    operation: showProfile,
    examples: ["agents show release-engineer"],
    print: ({ name, desc, source, trusted, sets, skills, guardrails, steps }, style) => [
      `${style.bold(name)}  ${desc}`,
      `From: ${source === "built-in" ? source : style.path(source)}${trusted ? "" : ' (its steps wait for "skilldeck trust")'}`,
      `Sets: ${sets.join(", ") || "none"}`,
      `Installed skills: ${skills.join(", ") || "none"}`,
      ...guardrails.map((rule) => `Guardrail: ${rule}`),
      ...steps.map(({ tool, args = "", jsonArgs }, index) => {
        const given = jsonArgs ? JSON.stringify(jsonArgs) : typeof args === "string" ? args : joinArguments(args);
        return `Step ${index + 1}: ${tool} ${given}`.trimEnd();
      }),
    ],
  }),
  defineCommand({
    name: "agents run",
    keepsFinishedWork: true,
    operation: runProfiles,
    arguments: "<profile> <request...>",
    flags: runFlags,
    examples: ['agents run release-engineer "draft the release notes" --dry-run', 'agents run --all "check the links"'],
    async run(invocation): Promise<Printed> {
      const { project, input, words, flags, caller, write } = invocation;
      const isSeveral = flags.all || flags.profiles;
      if (!isSeveral && words.length === 0) throw usageError("Name a profile.", 1).suggest("listProfiles");
      const outcome = await runProfiles.run(
        project,
        {
          ...input,
          ...narrate(invocation),
          profiles: isSeveral ? flags.profiles : words[0],
          request: words.slice(isSeveral ? 0 : 1).join(" "),
          model: await modelFrom(invocation),
          onOutput: flags.json ? undefined : write,
        },
        caller,
      );
      const fault = shortfall(outcome.reports, { ...input, ...flags });
      if (fault) write("stderr", `${fault.message}\n`);
      return { ...outcome, toJSON: () => outcome.report };
    },
    exitCode: ({ reports }, { input, flags }) => shortfall(reports, { ...input, ...flags })?.exitCode ?? 0,
    print: ({ reports, markdownFile }, style, invocation) => [
      ...reports.flatMap((report) => [
        ...(report.response ? [isStreaming(invocation) ? "" : report.response] : []),
        ...(report.plan && reports.length === 1 ? [report.plan, ""] : []),
        `${style.bold(report.profile)}: ${report.summary}. Skills: ${report.decision.order.join(", ") || "none"}`,
        ...[...toolLines(report), ...report.notes].map((line) => `  ${line}`),
      ]),
      `Report: ${style.path(markdownFile)}`,
    ],
  }),
];

function shortfall(
  reports: ProfileReport[],
  { strict, minTools = 0, dryRun }: { strict?: boolean; minTools?: number; dryRun?: boolean },
): UserError | undefined {
  const blocked = reports.flatMap((report) => report.blocked).length;
  if (strict && blocked > 0) return new UserError("blocked", `--strict: ${count(blocked, "tool")} blocked.`, 2);
  if (reports.some(({ complete }) => complete === false))
    return new UserError("model-incomplete", "The model gave no complete answer.");
  const succeeded = reports.flatMap(({ tool_runs }) => tool_runs).filter(({ ok }) => ok).length;
  if (dryRun || succeeded >= minTools) return undefined;
  return new UserError("too-few-tools", `--min-tools ${minTools} is not met: ${count(succeeded, "tool")} succeeded.`);
}

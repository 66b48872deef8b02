import { type ProfileReport, toolLines } from "../../core/agents/report";
import { joinArguments } from "../../core/gateway/arguments";
import { UserError } from "../../core/system/errors";
import { resolveTyped } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { listProfiles, runProfiles, showProfile, writeAgentsFile } from "../../operations/agents";
import type { ResultOf } from "../../operations/operation";
import { defineCommand, type Invocation, oneWord } from "../command";
import { conversationFlags, isStreaming, narrate } from "../conversation";
import { dryRun, list, number, text, toggle } from "../flags";
import { modelFrom } from "../model-flags";

const runFlags = {
  ...conversationFlags,
  all: toggle("run every profile; a tool runs once overall"),
  profiles: list("a,b", "run these profiles"),
  maxTools: number("n", "the most tools that one profile runs (default 6, at most 20)"),
  minTools: number("n", "exit 1 if fewer tools succeed"),
  timeoutMs: number("ms", "how long one tool may run"),
  strict: toggle("exit 2 if a tool is denied or not approved"),
  dryRun: toggle("save a preview, run nothing, and ask no model"),
};

type Outcome = ResultOf<typeof runProfiles>;

/** `--json` prints the saved report alone, while the summary and the exit code need all of the outcome. */
type Printed = Outcome & { toJSON(): Outcome["report"] };

export const commands = [
  defineCommand({
    name: "agents",
    summary: "Add a section on your skills and profiles to AGENTS.md",
    flags: { out: text("file", "write this file, in place of ./AGENTS.md"), dryRun },
    examples: ["agents --dry-run"],
    run({ project, flags: { out = "AGENTS.md", dryRun }, cwd, caller }) {
      return writeAgentsFile(project, { file: resolveTyped(out, cwd, project.host.home), dryRun }, caller);
    },
    print: ({ file, changed, dry_run }, style) =>
      changed
        ? `${dry_run ? "Would write" : "Wrote"} Skilldeck's section of ${style.path(file)}.`
        : `${style.path(file)} is up to date.`,
  }),
  defineCommand({
    name: "agents list",
    summary: "List the profiles",
    examples: ["agents list"],
    run: ({ project, caller }) => listProfiles(project, {}, caller),
    print: (profiles, style) =>
      style.table(
        ["Profile", "Skills", "Steps", "Purpose"],
        profiles.map(({ name, skills, steps, desc }) => [name, skills.length, steps.length, desc]),
      ),
  }),
  defineCommand({
    name: "agents show",
    arguments: "<profile>",
    summary: "Show a profile's skills, guardrails and steps",
    examples: ["agents show release-engineer"],
    run: ({ project, words, caller }) => showProfile(project, { name: oneWord(words, "a profile") }, caller),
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
    arguments: "<profile> <request...>",
    summary: "Run a profile's steps, or let a model choose among its skills' tools",
    flags: runFlags,
    examples: ['agents run release-engineer "draft the release notes" --dry-run', 'agents run --all "check the links"'],
    async run(invocation): Promise<Printed> {
      const { project, words, flags, caller, write } = invocation;
      const isSeveral = flags.all || flags.profiles;
      if (!isSeveral && words.length === 0)
        throw new UserError("usage", 'Name a profile. "skilldeck agents list" has them.');
      const outcome = await runProfiles(
        project,
        {
          ...flags,
          ...narrate(invocation),
          profiles: isSeveral ? flags.profiles : words[0],
          request: words.slice(isSeveral ? 0 : 1).join(" "),
          model: await modelFrom(invocation),
          onOutput: flags.json ? undefined : write,
        },
        caller,
      );
      const fault = shortfall(outcome.reports, flags);
      if (fault) write("stderr", `${fault.message}\n`);
      return { ...outcome, toJSON: () => outcome.report };
    },
    print: ({ reports, markdownFile }, style, invocation) => [
      ...reports.flatMap((report) => [
        ...(report.response ? [isStreaming(invocation) ? "" : report.response] : []),
        ...(report.plan && reports.length === 1 ? [report.plan, ""] : []),
        `${style.bold(report.profile)}: ${report.summary}. Skills: ${report.decision.order.join(", ") || "none"}`,
        ...[...toolLines(report), ...report.notes].map((line) => `  ${line}`),
      ]),
      `Report: ${style.path(markdownFile)}`,
    ],
    exitCode: ({ reports }, { flags }) => shortfall(reports, flags)?.exitCode ?? 0,
  }),
];

function shortfall(
  reports: ProfileReport[],
  { strict, minTools = 0, dryRun }: Invocation<typeof runFlags>["flags"],
): UserError | undefined {
  const blocked = reports.flatMap((report) => report.blocked).length;
  if (strict && blocked > 0) return new UserError("blocked", `--strict: ${count(blocked, "tool")} blocked.`, 2);
  const succeeded = reports.flatMap(({ tool_runs }) => tool_runs).filter(({ ok }) => ok).length;
  if (dryRun || succeeded >= minTools) return undefined;
  return new UserError("too-few-tools", `--min-tools ${minTools} is not met: ${count(succeeded, "tool")} succeeded.`);
}

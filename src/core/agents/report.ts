import { joinArguments } from "../gateway/arguments";
import { bullets, escapeMarkdown, page } from "../system/markdown";
import { count, formatNumber } from "../system/text";
import type { Named, PlannedRun, ToolRun } from "./attempts";
import type { ProfileRun } from "./run-profile";

const GUARDRAIL_NOTES = {
  told: "The model was told this rule. Nothing checked that it kept to it.",
  unused: "No model was asked, and nothing checked this rule.",
};

/** What one profile did or, on a dry run, would do. The keys are parasite-skill's, and more. */
export interface ProfileReport {
  profile: string;
  profile_desc: string;
  mode: ProfileRun["mode"];
  scoped_to_profile_sets: boolean;
  decision: { selectedSet: string | null; selectedSkills: { name: string; score: number }[]; order: string[] };
  guardrails: { rule: string; status: "declared"; note: string }[];
  offered: string[];
  tool_runs: ToolRun[];
  would_run: PlannedRun[];
  blocked: Named[];
  skipped: Named[];
  response?: string;
  complete?: boolean;
  /** The composed plan, as Markdown, where no model had it. */
  plan?: string;
  notes: string[];
  summary: string;
}

export function reportOn(run: ProfileRun, dryRun: boolean): ProfileReport {
  const { profile, mode, attempts, offered, response, complete, notes } = run;
  const { decision, selectedSkills, execution } = run.composition.payload;
  const note = response === undefined ? GUARDRAIL_NOTES.unused : GUARDRAIL_NOTES.told;
  const succeeded = attempts.runs.filter(({ ok }) => ok).length;
  const outcome = dryRun
    ? `${count(attempts.planned.length, "tool")} would run`
    : attempts.started.size > 0
      ? `${succeeded}/${attempts.runs.length} tools succeeded`
      : response === undefined
        ? "Nothing ran"
        : complete
          ? "The model answered, and no tool ran"
          : "The model gave no complete answer";
  const others = (["blocked", "skipped"] as const).flatMap((kind) =>
    attempts[kind].length > 0 ? `${attempts[kind].length} ${kind}` : [],
  );
  return {
    profile: profile.name,
    profile_desc: profile.desc,
    mode,
    scoped_to_profile_sets: run.scoped,
    decision: {
      selectedSet: decision.selectedSkillSet,
      selectedSkills: selectedSkills.map(({ name, score }) => ({ name, score })),
      order: execution.order,
    },
    guardrails: profile.guardrails.map((rule) => ({ rule, status: "declared", note })),
    offered,
    tool_runs: attempts.runs,
    would_run: attempts.planned,
    blocked: attempts.blocked,
    skipped: attempts.skipped,
    response,
    complete,
    plan: mode === "plan" && selectedSkills.length > 0 ? run.composition.text : undefined,
    notes,
    summary: [outcome, ...others].join(", "),
  };
}

/** A line for each tool that ran, would run, or did not. */
export function toolLines({ tool_runs, would_run, blocked, skipped }: ProfileReport): string[] {
  const isBlocked = ({ error }: ToolRun): boolean => blocked.some(({ reason }) => reason === error);
  return [
    ...would_run.map(({ name, argv }) => `would run ${name} ${joinArguments(argv.slice(1))}`.trimEnd()),
    ...tool_runs
      .filter((run) => !isBlocked(run))
      .map(({ ok, name, status, duration_ms, risk, error }) =>
        `${ok ? "ok" : `exit ${status}`} ${name} (${formatNumber(duration_ms)} ms, ${risk ?? "unknown"} risk) ${error ?? ""}`.trimEnd(),
      ),
    ...blocked.map(({ name, reason }) => `blocked ${name}: ${reason}`),
    ...skipped.map(({ name, reason }) => `skipped ${name}: ${reason}`),
  ];
}

export function asMarkdown(request: string, reports: readonly ProfileReport[], dryRun: boolean): string {
  const list = (heading: string, lines: string[]): string =>
    lines.length > 0 ? `### ${heading}\n\n${bullets(lines.map(escapeMarkdown))}` : "";
  const sections = reports.flatMap((report) => [
    `## ${escapeMarkdown(report.profile)}`,
    escapeMarkdown(report.profile_desc),
    escapeMarkdown([`${report.summary}.`, ...report.notes].join(" ")),
    list(
      report.scoped_to_profile_sets ? "Skills, from the profile's own" : "Skills, from the whole library",
      report.decision.order,
    ),
    list("Offered to the model", report.offered),
    list("Tools", toolLines(report)),
    list(
      "Guardrails (declared, not checked)",
      report.guardrails.map(({ rule }) => rule),
    ),
    report.response ? `### The model's answer\n\n${fenced(report.response)}` : "",
    report.plan ? `### Plan\n\n${fenced(report.plan)}` : "",
  ]);
  const title = dryRun ? "# Profile preview: nothing was run" : "# Profile run";
  return page(title, `Request: ${escapeMarkdown(request)}`, sections);
}

function fenced(text: string): string {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}text\n${text}\n${fence}`;
}

import type { Project } from "../project/project";
import { redact } from "../system/redact";
import type { ProfileReport } from "./report";
import { relativeToProject } from "./script-tools";

export function recordOf(reports: ProfileReport[], isSingle: boolean): object {
  if (isSingle) return { kind: "parasite-skill-agent-run", ...reports[0]! };
  const runs = reports.flatMap(({ tool_runs }) => tool_runs);
  const totals = { total_tools: runs.length, successful_tools: runs.filter(({ ok }) => ok).length };
  return { kind: "parasite-skill-agent-run-all", profiles: reports.length, reports, ...totals };
}

export function previewOf(reports: ProfileReport[], isSingle: boolean, strict: boolean): object {
  const blocked = reports.flatMap((report) => report.blocked).length;
  const common = { nothing_executed: true, strict };
  if (isSingle) {
    const report = reports[0]!;
    const selected_skills = report.decision.selectedSkills;
    return { kind: "parasite-skill-agent-dry-run", ...common, blocked_count: blocked, selected_skills, ...report };
  }
  return {
    kind: "parasite-skill-agent-dry-run-all",
    profiles: reports.length,
    ...common,
    blocked_total: blocked,
    reports: reports.map((report) => ({
      ...report,
      selected_skills: report.decision.selectedSkills.map(({ name }) => name),
    })),
  };
}

/** A report gets passed on, so it holds no more than a payload may. */
export function redacted<T>(project: Project, value: T): T {
  const privateValues = project.privateValues();
  const clean = (text: string): string =>
    text === project.folder ? "." : redact(relativeToProject(project, text), privateValues);
  return JSON.parse(
    JSON.stringify(value, (_key, item: unknown) => (typeof item === "string" ? clean(item) : item)),
  ) as T;
}

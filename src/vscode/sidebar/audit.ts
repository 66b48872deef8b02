import { dirname, join } from "node:path";
import { baselineFile, type Drift } from "../../core/audit/baseline";
import { type Risk, RISKS } from "../../core/audit/risk";
import type { Project } from "../../core/project";
import type { Skill } from "../../core/skills/skill";
import { displayPath } from "../../core/system/paths";
import { Pace } from "../../core/system/progress";
import { approvalsFile } from "../../core/tools/approvals";
import { currentPolicy } from "../../core/tools/standing";
import { walkSkill } from "../../core/tools/walk";
import { listApprovals } from "../../operations/approvals";
import { acceptBaseline, runAudit } from "../../operations/audit";
import { describeTool } from "../../operations/tools";
import type { AuditDetails, AuditReport, AuditRow } from "../../protocol/audit";
import { idOf } from "./ids";
import type { Handlers, Sidebar } from "./sidebar";

export const auditHandlers = {
  async audit(sidebar) {
    const reports = [];
    for (const project of sidebar.session.workspace.projects) reports.push(await auditOf(sidebar, project));
    const baselines = reports.flatMap(({ baseline }) => baseline ?? []);
    const rows = [...new Map(reports.flatMap(({ rows }) => rows).map((row) => [row.id, row])).values()];
    return {
      rows,
      blocked: reports.find(({ blocked }) => blocked)?.blocked,
      baseline: baselines[0] && {
        removed: [...new Set(baselines.flatMap(({ removed }) => removed))],
        problem: baselines.find(({ problem }) => problem)?.problem,
      },
    };
  },

  async auditDetails(sidebar, { subject }) {
    const { project, skill, tool } = sidebar.subjects.require(subject);
    const audit = await runAudit(project, { skills: [skill] }, sidebar.session.caller);
    const found = tool ? audit.tools.find(({ name }) => name === tool) : audit.skills[0];
    return {
      findings: (found?.findings ?? []).toSorted(gravestFirst).map(({ file, line, ...finding }) => ({
        ...finding,
        where: `${file}:${line}`,
        place: sidebar.places.at(join(found!.folder, file), line),
      })),
      unread: (found?.unread ?? []).map(({ file, reason }) => `${file} was not read: ${reason}`),
      tool: tool === undefined ? undefined : await toolOf(sidebar, project, tool),
    };
  },

  async acceptBaseline({ session }) {
    await session.withProgress("Accepting the baseline", async (caller) => {
      for (const project of session.workspace.projects) await acceptBaseline(project, {}, caller);
    });
  },
} satisfies Partial<Handlers>;

/** The library watches only the top of a skill's folder, and an audit depends on all of it. */
export function followFiles(sidebar: Sidebar, skill: Skill): void {
  for (const { real } of walkSkill(skill, undefined, (_path, { name }) => name === "node_modules"))
    sidebar.watcher.folder(dirname(real));
}

async function auditOf(sidebar: Sidebar, project: Project): Promise<AuditReport> {
  const { caller } = sidebar.session;
  for (const { path } of [approvalsFile(project.host), baselineFile(project.registry())]) sidebar.watcher.entry(path);
  const audit = await runAudit(project, {}, caller);
  const standings = new Map((await listApprovals(project, {}, caller)).map((standing) => [standing.name, standing]));
  const drifts = new Map(audit.drift.map((drift) => [drift.name, drift]));
  const library = await project.library();
  const blocked = currentPolicy(project, library).blocked?.reason;

  const toolRows = audit.tools.map(({ name, skill, folder, path, risk, findings }): AuditRow => {
    const { allowed = true, approval = "none" } = standings.get(name) ?? {};
    return {
      id: sidebar.subjects.add({ project, skill, tool: name }, folder, name),
      name,
      source: path,
      risk,
      findings: findings.length,
      consent: allowed || blocked ? approval : "denied",
      drift: driftOf(drifts.get(name)),
    };
  });
  const restRows = audit.skills.map(({ name, folder, risk, findings }): AuditRow => ({
    id: sidebar.subjects.add({ project, skill: name }, folder),
    name,
    source: "instructions and other files",
    risk,
    findings: findings.length,
    drift: driftOf(drifts.get(`${name}/*`)),
  }));

  const pace = new Pace();
  for (const name of new Set([...audit.tools.map(({ skill }) => skill), ...audit.skills.map(({ name }) => name)])) {
    const skill = library.get(name);
    if (skill) followFiles(sidebar, skill);
    if (pace.due()) await pace.rest();
  }
  const removed = audit.drift.filter(({ change }) => change === "removed").map(({ name }) => name);
  const baseline = audit.baseline ? { removed, problem: audit.baseline_problem } : undefined;
  return { rows: [...toolRows, ...restRows], blocked, baseline };
}

async function toolOf({ session, places }: Sidebar, project: Project, name: string): Promise<AuditDetails["tool"]> {
  const tool = await describeTool(project, { name }, session.caller);
  const { network = false, read = [], write = [] } = tool.grants ?? {};
  const shown = (path: string): string => displayPath(path, project.folder, project.host.home);
  return {
    // A script that says nothing about itself is described by its file name.
    description: tool.path.endsWith(tool.description) ? "" : tool.description,
    script: { path: tool.path, place: places.at(tool.file) },
    refusal: tool.allowed ? undefined : tool.reason.replaceAll(project.host.home, "~"),
    approvedAt: tool.approvedAt,
    grants: [
      ...(network ? ["use the network"] : []),
      ...read.map((path) => `read ${shown(path)}`),
      ...write.map((path) => `write ${shown(path)}`),
    ],
    sandbox: tool.run.note,
    changes: (tool.changed ?? []).map((file) => ({ id: idOf(file.path), ...file })),
  };
}

function driftOf(drift: Drift | undefined): AuditRow["drift"] {
  if (!drift) return undefined;
  const { risk, expected, gained, regression } = drift;
  const way = !expected ? "New" : risk === expected ? "Changed" : `From ${expected} to ${risk} risk`;
  return {
    summary: `${way} since the baseline${gained.length > 0 ? `, now with ${gained.join(", ")}` : ""}.`,
    regression,
  };
}

function gravestFirst(left: { level: Risk }, right: { level: Risk }): number {
  return RISKS.indexOf(right.level) - RISKS.indexOf(left.level);
}

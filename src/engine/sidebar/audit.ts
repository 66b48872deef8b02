import { resolve } from "node:path";
import { baselineFile, type Drift } from "../../core/audit/baseline";
import { type Risk, RISKS } from "../../core/audit/risk";
import type { Finding } from "../../core/audit/rules";
import { grantsInWords } from "../../core/gateway/consent";
import { ledgerFile } from "../../core/ledger/file";
import { wantedGrants } from "../../core/ledger/wanted";
import type { Project } from "../../core/project/project";
import type { SearchPlan } from "../../core/skills/roots";
import type { Skill } from "../../core/skills/skill";
import { displayPath } from "../../core/system/paths";
import { approvalsFile, type Grants, NO_GRANTS } from "../../core/tools/approvals";
import { currentPolicy } from "../../core/tools/standing";
import { foldersOf } from "../../core/tools/walk";
import { listApprovals } from "../../operations/scripts/approvals";
import { acceptBaseline, runAudit } from "../../operations/scripts/audit";
import { describeTool, type ToolCheck, verifyTools } from "../../operations/scripts/tools";
import type { AuditDetails, AuditReport, AuditRow, FindingGroup, Needs } from "../../protocol/audit";
import { idOf, type Places } from "./ids";
import type { Handlers, Sidebar } from "./sidebar";
import { folderLabel, running, type Subject, subjects } from "./subjects";

/** A row as one project sees it. A global skill has one of these in each open folder. */
interface View {
  row: AuditRow;
  subject: Subject;
}

export const auditHandlers = {
  async audit(sidebar) {
    const reports = [];
    for (const project of sidebar.workspace.projects) reports.push(await auditOf(sidebar, project));
    const baselines = reports.flatMap(({ baseline }) => baseline ?? []);
    const views = new Map<string, View[]>();
    for (const view of reports.flatMap((report) => report.views))
      views.set(view.row.id, [...(views.get(view.row.id) ?? []), view]);
    return {
      rows: [...views.values()].map(joinViews),
      blocked: reports.find(({ blocked }) => blocked)?.blocked,
      baseline: baselines[0] && {
        removed: [...new Set(baselines.flatMap(({ removed }) => removed))],
        problem: baselines.find(({ problem }) => problem)?.problem,
      },
    };
  },

  async auditDetails(sidebar, { subject: id }) {
    const subject = subjects.require(id);
    const { project, skill, folder, tool } = subject;
    const audit = await runAudit.run(project, { skills: [skill] }, sidebar.caller);
    const found = tool ? audit.tools.find(({ name }) => name === tool) : audit.skills[0];
    const { harms = [], findings = [], unread = [] } = found ?? {};
    const abilities = findings.filter((finding) => !harms.includes(finding));
    return {
      // Among several open folders, a relative path would look the same in each.
      folder: displayPath(
        folder,
        sidebar.workspace.projects.length > 1 ? undefined : project.folder,
        project.host.home,
      ),
      harms: groupsOf(sidebar.places, folder, harms),
      findings: groupsOf(sidebar.places, folder, abilities),
      unread: unread.filter(({ media }) => !media).map(({ file, reason }) => `${file} was not read: ${reason}`),
      tool: tool === undefined ? undefined : await toolOf(sidebar, subject, tool),
    };
  },

  async toolNeeds({ caller }, { tools }) {
    const checksByFolder = new Map<string, ToolCheck[]>();
    const needs: Record<string, Needs> = {};
    for (const id of tools) {
      const { project, skill, folder, tool } = subjects.get(id) ?? {};
      if (!project || !skill || !folder || !(await project.library()).get(skill)) continue;
      if (!checksByFolder.has(folder))
        checksByFolder.set(folder, (await verifyTools.run(project, { skills: [skill] }, caller)).checks);
      const { lacks = [], programs = [], error } = checksByFolder.get(folder)!.find(({ name }) => name === tool) ?? {};
      needs[id] = { lacks, programs, problem: error };
    }
    return needs;
  },

  async acceptBaseline({ workspace, editor }) {
    await editor.withProgress("Accepting the baseline", async (caller) => {
      for (const project of workspace.projects) await acceptBaseline.run(project, {}, caller);
    });
  },
} satisfies Partial<Handlers>;

/** The library watches only the top of a skill's folder, and an audit depends on all of it. */
export function followFiles(sidebar: Sidebar, skill: Skill, plan?: SearchPlan): void {
  for (const folder of foldersOf(skill, plan)) sidebar.watcher.folder(folder);
}

async function auditOf(sidebar: Sidebar, project: Project): Promise<Omit<AuditReport, "rows"> & { views: View[] }> {
  const { caller, workspace } = sidebar;
  const registry = project.registry();
  for (const path of [approvalsFile(project.host).path, baselineFile(registry).path, ledgerFile(registry)])
    sidebar.watcher.entry(path);
  const audit = await runAudit.run(project, {}, caller);
  const library = await project.library();
  // The watches come before the approvals are checked, so that a file which is added in between is not missed.
  for (const name of new Set([...audit.tools.map(({ skill }) => skill), ...audit.skills.map(({ name }) => name)])) {
    const skill = library.get(name);
    if (skill) followFiles(sidebar, skill, library.plan);
  }
  const standings = new Map(
    (await listApprovals.run(project, {}, caller)).map((standing) => [standing.name, standing]),
  );
  const drifts = new Map(audit.drift.map((drift) => [drift.name, drift]));
  const wantedByTool = await wantedGrants(project);
  const labelOf = (skill: string): string | undefined =>
    library.get(skill)?.scope === "global" && workspace.projects.length > 1
      ? "Global"
      : folderLabel(workspace, project);

  const toolViews = audit.tools.map(({ name, skill, folder, risk, summary, harms }): View => {
    const { allowed = true, denied = false, approval = "none", grants = NO_GRANTS } = standings.get(name) ?? {};
    const id = idOf(folder, name);
    const wanted = approval === "approved" ? wantedByTool.get(name) : undefined;
    const held = inWords(project, grants);
    const row: AuditRow = {
      id,
      name,
      folder: labelOf(skill),
      summary,
      harms: kindsOf(harms),
      risk,
      consent: denied ? "denied" : approval,
      runnable: allowed,
      running: running.has(id),
      wants: wanted && inWords(project, wanted).filter((words) => !held.includes(words)),
      drift: driftOf(drifts.get(name)),
    };
    return { row, subject: { project, projects: [project], skill, folder, tool: name, wanted } };
  });
  const restViews = audit.skills.map(({ name, folder, risk, harms }): View => ({
    row: {
      id: idOf(folder),
      name,
      folder: labelOf(name),
      summary: "Its instructions and other files.",
      harms: kindsOf(harms),
      risk,
      drift: driftOf(drifts.get(`${name}/*`)),
    },
    subject: { project, projects: [project], skill: name, folder },
  }));

  const removed = audit.drift.filter(({ change }) => change === "removed").map(({ name }) => name);
  return {
    views: [...toolViews, ...restViews],
    blocked: currentPolicy(project, library).blocked?.reason,
    baseline: audit.baseline ? { removed, problem: audit.baseline_problem } : undefined,
  };
}

/** Makes one row of a tool's views. It shows the folder where the tool can do most, and so never looks safer than it is. */
function joinViews(views: View[]): AuditRow {
  const { row, subject } =
    views.find(({ row }) => row.runnable && row.wants?.length) ??
    views.find(({ row }) => row.runnable) ??
    views.find(({ row }) => row.consent !== "denied") ??
    views[0]!;
  subjects.set(row.id, { ...subject, projects: views.map((view) => view.subject.project) });
  return row;
}

async function toolOf(sidebar: Sidebar, { project, projects }: Subject, name: string): Promise<AuditDetails["tool"]> {
  const views = await Promise.all(projects.map((each) => describeTool.run(each, { name }, sidebar.caller)));
  const tool = views[projects.indexOf(project)]!;
  const isAlike = views.every(({ reason }) => reason === tool.reason);
  const refusals = views.flatMap(({ allowed, reason }, index) => {
    const where = isAlike ? "" : `In ${folderLabel(sidebar.workspace, projects[index]!)}: `;
    return allowed ? [] : where + reason.replaceAll(project.host.home, "~");
  });
  return {
    // A script that says nothing about itself is described by its file name.
    description: tool.path.endsWith(tool.description) ? "" : tool.description,
    script: { path: tool.path, place: sidebar.places.at(tool.file) },
    refusals: [...new Set(refusals)],
    approvedAt: tool.approvedAt,
    grants: tool.approval === "approved" ? inWords(project, tool.grants ?? NO_GRANTS) : [],
    sandbox: tool.run.note,
    changes: (tool.changed ?? []).map((file) => ({ id: idOf(file.path), ...file })),
  };
}

export function groupsOf(places: Places, folder: string, findings: Finding[]): FindingGroup[] {
  const groups = new Map<string, FindingGroup>();
  for (const { level, rule, why, evidence, file, line } of findings.toSorted(gravestFirst)) {
    if (!groups.has(rule)) groups.set(rule, { level, rule, why, lines: [] });
    groups.get(rule)!.lines.push({ evidence, where: `${file}:${line}`, place: places.at(resolve(folder, file), line) });
  }
  return [...groups.values()];
}

function kindsOf(harms: Finding[]): string[] {
  return [...new Set(harms.map(({ rule }) => rule.replaceAll("-", " ")))];
}

function inWords({ folder, host }: Project, grants: Grants): string[] {
  return grantsInWords(grants, (path) => displayPath(path, folder, host.home));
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

import { homedir } from "node:os";
import { sep } from "node:path";
import * as vscode from "vscode";
import { count, formatNumber, oneLine, paragraphs } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import type { Finding } from "../../operations/doctor/check";
import type { DoctorCheck } from "../../operations/doctor/doctor";
import { openFile } from "../documents";
import type { Session } from "../session";

/** A row of the Doctor view. Its label, description and tooltip are plain text, since they quote skills. */
export interface Row extends vscode.TreeItem {
  children?: Row[];
  /** What its button does. */
  fix?: Choice;
}

/** What a click on a row, or on its button, does. */
export interface Choice {
  run(): unknown;
  /** It may change what Doctor finds. */
  isStep: boolean;
}

export interface Report {
  project: ProjectRef;
  summary: string;
  checks: DoctorCheck[];
}

/** A check with more findings than this starts with the rest folded, so that the next check stays in sight. */
const MAX_UNFOLDED = 3;

/** In the order in which the view lists them. An offer is a check that passed and has something to suggest. */
const OUTCOMES = {
  failed: { icon: "error", color: "problemsErrorIcon.foreground", spoken: "Failed" },
  warning: { icon: "warning", color: "problemsWarningIcon.foreground", spoken: "Warning" },
  offer: { icon: "lightbulb", color: "problemsInfoIcon.foreground", spoken: "Suggestion" },
  passed: { icon: "pass", color: "testing.iconPassed", spoken: "Passed" },
};

type Outcome = keyof typeof OUTCOMES;

/** With several folders open, each has a row that holds its checks. */
export async function rowsOf(session: Session, reports: Report[]): Promise<Row[]> {
  const folders = await Promise.all(
    reports.map(async (report): Promise<Row> => {
      const { project, summary } = report;
      const children = await checkRows(session, report);
      const heading = { id: project.folder, label: project.name, description: summary };
      return { ...heading, iconPath: new vscode.ThemeIcon("root-folder"), ...holding(children, true) };
    }),
  );
  return folders.length === 1 ? folders[0]!.children! : folders;
}

async function checkRows(session: Session, { project, checks }: Report): Promise<Row[]> {
  const rowsWith = (outcome: Outcome): Promise<Row[]> =>
    Promise.all(checks.filter((check) => outcomeOf(check) === outcome).map((one) => checkRow(session, project, one)));
  const passed = await rowsWith("passed");
  return [
    ...(await rowsWith("failed")),
    ...(await rowsWith("warning")),
    ...(await rowsWith("offer")),
    {
      id: `${project.folder} passed`,
      label: `${count(passed.length, "other check")} passed`,
      iconPath: iconOf("passed"),
      ...holding(passed, false),
    },
  ];
}

async function checkRow(session: Session, project: ProjectRef, check: DoctorCheck): Promise<Row> {
  const { title, detail, next, next_steps = [], findings } = check;
  const outcome = outcomeOf(check);
  // The view remembers by id what is folded. A check whose outcome has changed is to open again.
  const id = `${project.folder} ${check.check} ${outcome}`;
  const steps = Object.entries(await session.buttonsFor(next_steps, project)).map(([label, run]) =>
    stepRow(label, run),
  );
  const rows = await Promise.all(findings.map((finding) => findingRow(session, project, finding)));
  const rest = rows.length > MAX_UNFOLDED + 1 ? rows.splice(MAX_UNFOLDED) : [];
  const more = {
    id: `${id} more`,
    label: `${formatNumber(rest.length)} more`,
    iconPath: new vscode.ThemeIcon("ellipsis"),
    ...holding(rest, false),
  };
  return {
    id,
    label: title,
    description: shorter(project, detail),
    tooltip: shorter(project, paragraphs([detail, next ?? ""])),
    accessibilityInformation: { label: `${OUTCOMES[outcome].spoken}: ${title}. ${detail}` },
    iconPath: iconOf(outcome),
    ...holding([...rows, ...(rest.length > 0 ? [more] : []), ...steps], outcome !== "passed"),
  };
}

async function findingRow(session: Session, project: ProjectRef, finding: Finding): Promise<Row> {
  const { subject, message, file, line, fails, next_step } = finding;
  const [run] = Object.values(await session.buttonsFor(next_step ? [next_step] : [], project));
  const place = file ? `${file}${line ? `:${line}` : ""}` : "";
  return {
    label: oneLine(subject),
    description: oneLine(shorter(project, message)),
    tooltip: shorter(project, paragraphs([subject, message, place])),
    iconPath: fails ? iconOf("failed") : new vscode.ThemeIcon(file ? "go-to-file" : "circle-small"),
    command: file ? choosing("Open", { run: () => openFile(file, line), isStep: false }) : undefined,
    ...(run && { contextValue: "fixable", fix: { run, isStep: true } }),
  };
}

function stepRow(label: string, run: Choice["run"]): Row {
  return {
    label,
    iconPath: new vscode.ThemeIcon("arrow-circle-right", new vscode.ThemeColor("textLink.foreground")),
    command: choosing(label, { run, isStep: true }),
  };
}

function outcomeOf({ ok, warning, next }: DoctorCheck): Outcome {
  if (!ok) return "failed";
  return warning ? "warning" : next ? "offer" : "passed";
}

function iconOf(outcome: Outcome): vscode.ThemeIcon {
  return new vscode.ThemeIcon(OUTCOMES[outcome].icon, new vscode.ThemeColor(OUTCOMES[outcome].color));
}

function holding(children: Row[], isOpen: boolean): Pick<Row, "children" | "collapsibleState"> {
  const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  return { children, collapsibleState: children.length === 0 ? None : isOpen ? Expanded : Collapsed };
}

function choosing(title: string, choice: Choice): vscode.Command {
  return { title, command: "skilldeck.doctor.choose", arguments: [choice] };
}

/** Paths are shown from the project's folder, or from the home folder. */
function shorter({ folder, isHome }: ProjectRef, text: string): string {
  return text.replaceAll(folder + sep, isHome ? `~${sep}` : "").replaceAll(homedir(), "~");
}

import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import type { Question } from "../../core/system/caller";
import { count } from "../../core/system/text";
import { setBaseline as makeBaseline } from "../../operations/evals-baseline";
import { applyDescription, optimizeDescription } from "../../operations/evals-optimize";
import { reportEvals } from "../../operations/evals-report";
import { initEvals } from "../../operations/evals-suites";
import { packSkill as pack } from "../../operations/pack";
import { openFile, revealPath } from "../documents";
import { confirm, notify } from "../messages";
import { chooseModel } from "../models/choose";
import { pickSkill } from "../pick-skill";
import { answered } from "../prompts";
import type { Session } from "../session";

export async function newTests(session: Session, source?: unknown): Promise<void> {
  const { project, skill } = await pickSkill(session, "New Tests", source);
  const { files } = await initEvals(project, { skill: skill.path }, session.caller);
  for (const file of files) await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
  notify("info", "Fill in the cases, then run them from the gutter or the Testing view.");
}

export async function setBaseline(session: Session, source?: unknown): Promise<void> {
  const { project, skill } = await pickSkill(session, "Make the Latest Test Run the Baseline", source);
  const { passed, total, notes } = await makeBaseline(project, { skill: skill.path }, session.caller);
  notify(
    "info",
    [`The baseline of "${skill.name}" is now ${passed} of ${count(total, "check")} passed.`, ...notes].join(" "),
  );
}

export async function showTestReport(session: Session, source?: unknown): Promise<void> {
  const { project, skill } = await pickSkill(session, "Show Test Report", source);
  const { file } = await reportEvals(project, { skill: skill.path }, session.caller);
  // The page holds a model's output, so it gets no scripts and no files.
  const panel = vscode.window.createWebviewPanel("skilldeck.report", `Tests: ${skill.name}`, vscode.ViewColumn.Active, {
    localResourceRoots: [],
  });
  panel.webview.html = await readFile(file, "utf8");
}

export async function improveDescription(session: Session, source?: unknown): Promise<void> {
  const title = "Improve a Description";
  const { project, skill } = await pickSkill(session, title, source);
  const model = await chooseModel(session, title);
  const result = await session.withProgress(title, (caller) =>
    optimizeDescription(project, { skill: skill.path, model }, caller),
  );
  if (result.dry_run || !result.improved)
    return notify("info", `No description tried did better than the one that "${skill.name}" has.`);
  const evidence = [
    `It passes ${result.best_score} of the ${result.best_test_score ? "held-out " : ""}trigger tests.`,
    ...(result.neighbours?.taken ?? []).map(({ skill, query }) => `It would take this request from ${skill}: ${query}`),
    ...result.notes,
  ];
  const confirmWithEvidence = (question: Question): Promise<boolean> =>
    confirm({ ...question, detail: [...evidence, "", question.detail].join("\n") });
  await applyDescription(
    project,
    { skill: skill.path, description: result.best_description },
    { ...session.caller, confirm: confirmWithEvidence },
  );
  await openFile(skill.file);
}

export async function packSkill(session: Session, source?: unknown): Promise<void> {
  const { project, skill } = await pickSkill(session, "Pack Skill", source);
  const defaultUri = vscode.Uri.file(join(project.folder, `${basename(skill.path)}.skill`));
  const { fsPath } = answered(
    await vscode.window.showSaveDialog({ title: "Pack Skill", defaultUri, filters: { Skill: ["skill"] } }),
  );
  // The save dialog has already asked about replacing the file.
  const { file, files } = await pack(
    project,
    { skill: skill.path, out: fsPath },
    { surface: "editor", confirm: async (question) => fsPath.endsWith(".skill") || confirm(question) },
  );
  notify("info", `Packed ${count(files.length, "file")} into ${basename(file)}.`, { Reveal: () => revealPath(file) });
}

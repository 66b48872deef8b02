import { basename, join } from "node:path";
import * as vscode from "vscode";
import { count } from "../../core/system/text";
import { setBaseline as makeBaseline } from "../../operations/evals-baseline";
import { initEvals } from "../../operations/evals-suites";
import { packSkill as pack } from "../../operations/pack";
import { revealPath } from "../documents";
import { notify } from "../messages";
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
    { surface: "editor", confirm: async (question) => fsPath.endsWith(".skill") || session.caller.confirm!(question) },
  );
  notify("info", `Packed ${count(files.length, "file")} into ${basename(file)}.`, { Reveal: () => revealPath(file) });
}

import { basename, join } from "node:path";
import * as vscode from "vscode";
import type { Question } from "../../core/system/caller";
import { count } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import { openFile, revealPath } from "../documents";
import { confirm } from "../messages";
import { chooseModelOrAgent } from "../models/choose";
import { pickSkill } from "../pickers";
import { askWhereToSave } from "../prompts";
import type { Session } from "../session";
import { renewReport, showReport } from "../testing/reports";
import { saveEdits } from "../unsaved";
import { operationCommand, type PaletteCommand } from "./command";

const ON_A_TEST = { id: "testing/item/context", when: "controllerId == skilldeck" };

export const evalCommands: PaletteCommand[] = [
  operationCommand({
    id: "newTests",
    title: "New Tests for a Skill…",
    operation: "initEvals",
    ask: askSkill,
    async show({ files }) {
      for (const file of files) await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
      return "Fill in the cases, then run them from the gutter or the Testing view.";
    },
  }),
  operationCommand({
    id: "testSkill",
    title: "Test a Skill's Triggers…",
    operation: "runEvals",
    async ask(session, title, source) {
      const { project, skill } = await pickSavedSkill(session, title, source);
      return { project, input: { skills: [skill.path] } };
    },
    async show({ runs, errors }, { session, project }) {
      for (const { path } of runs) await renewReport(session, path);
      const sentences = [
        ...runs.map(({ skill, verdict }) => `${skill}: ${verdict}.`),
        ...errors.map(({ message }) => message),
      ];
      const steps = errors.flatMap(({ next_steps }) => next_steps);
      await session.notifyWithSteps(errors.length > 0 ? "warning" : "info", sentences.join(" "), steps, project);
    },
  }),
  operationCommand({
    id: "setBaseline",
    title: "Make the Latest Test Run the Baseline",
    menu: ON_A_TEST,
    operation: "setBaseline",
    ask: askSkill,
    show: ({ skill, passed, total, notes }) =>
      [`The baseline of "${skill}" is now ${passed} of ${count(total, "check")} passed.`, ...notes].join(" "),
  }),
  { id: "showTestReport", title: "Show Test Report", menu: ON_A_TEST, run: showTestReport },
  { id: "improveDescription", title: "Improve a Description…", menu: ON_A_TEST, run: improveDescription },
  { id: "packSkill", title: "Pack Skill…", run: packSkill },
];

/** Saves the skill and its suite, since what is tested, reported on or packed is the text on disk. */
async function pickSavedSkill(...picking: Parameters<typeof pickSkill>): ReturnType<typeof pickSkill> {
  const picked = await pickSkill(...picking);
  await saveEdits([picked.skill.realPath, join(picked.project.folder, "evals", picked.skill.name)]);
  return picked;
}

async function askSkill(
  session: Session,
  title: string,
  source: unknown,
): Promise<{ project: ProjectRef; input: { skill: string } }> {
  const { project, skill } = await pickSkill(session, title, source);
  return { project, input: { skill: skill.path } };
}

async function showTestReport(session: Session, source?: unknown): Promise<void> {
  const { project, skill } = await pickSavedSkill(session, "Show Test Report", source);
  await showReport(session, project, skill);
}

async function improveDescription(session: Session, source?: unknown): Promise<void> {
  const title = "Improve a Description";
  const { project, skill } = await pickSavedSkill(session, title, source);
  const by = await chooseModelOrAgent(session, title, project);
  const result = await session.runLong(title, "optimizeDescription", project, { skill: skill.path, ...by });
  if (result.dry_run || !result.improved)
    return session.notify("info", `No description tried did better than the one that "${skill.name}" has.`);
  const evidence = [
    `It passes ${result.best_score} of the ${result.best_test_score ? "held-out " : ""}trigger tests.`,
    ...(result.neighbours?.taken ?? []).map(({ skill, query }) => `It would take this request from ${skill}: ${query}`),
    ...result.notes,
  ];
  const confirmWithEvidence = (question: Question): Promise<boolean> =>
    confirm({ ...question, detail: [...evidence, "", question.detail].join("\n") });
  await session.run(
    "applyDescription",
    project,
    { skill: skill.path, description: result.best_description },
    { ...session.caller, confirm: confirmWithEvidence },
  );
  await openFile(skill.file);
}

async function packSkill(session: Session, source?: unknown): Promise<void> {
  const { project, skill } = await pickSavedSkill(session, "Pack Skill", source);
  const out = await askWhereToSave("Pack Skill", join(project.folder, `${basename(skill.path)}.skill`), {
    Skill: ["skill"],
  });
  // The save dialog has already asked about replacing the file.
  const { file, files } = await session.run(
    "packSkill",
    project,
    { skill: skill.path, out },
    { surface: "editor", confirm: async (question) => out.endsWith(".skill") || confirm(question) },
  );
  session.notify("info", `Packed ${count(files.length, "file")} into ${basename(file)}.`, {
    Reveal: () => revealPath(file),
  });
}

import * as vscode from "vscode";
import type { Project } from "../../core/project";
import { freeFolder, writableRoot } from "../../core/skills/create";
import { MAX_DESCRIPTION_LENGTH } from "../../core/skills/spec";
import { TEMPLATE_NAMES, TEMPLATES } from "../../core/skills/templates";
import { messageOf } from "../../core/system/errors";
import { count, formatNumber } from "../../core/system/text";
import { createSkill, removeSkills, restoreSkills } from "../../operations/manage";
import { scanSkills } from "../../operations/skills";
import { openFile } from "../documents";
import { notify } from "../messages";
import { pickSkill } from "../pick-skill";
import { askText, pickDestination, pickOne, selectedText } from "../prompts";
import type { Session } from "../session";

export async function compose(): Promise<void> {
  await vscode.commands.executeCommand("skilldeck.sidebar.show", { tab: "compose", text: selectedText() || undefined });
}

export async function newSkill(session: Session): Promise<void> {
  const title = "New Skill";
  const templates = TEMPLATE_NAMES.map((name) => ({
    label: TEMPLATES[name].summary,
    description: ["SKILL.md", ...Object.keys(TEMPLATES[name].files)].join(", "),
    value: { template: name, evals: false },
  }));
  const withTests = templates.map(({ label, description, value }) => ({
    label: `${label}, with tests`,
    description: `${description}, evals/`,
    value: { ...value, evals: true },
  }));
  const { template, evals } = await pickOne(title, "Start from a template", [...templates, ...withTests]);
  const { project, scope } = await pickDestination(session, title, "Where should it go?");
  const root = writableRoot(project, scope);
  const name = await askText({
    title,
    prompt: "Name the skill.",
    placeHolder: "release-notes",
    validateInput: (typed) => faultOf(() => freeFolder(root, typed.trim())),
  });
  const description = await askText({
    title,
    prompt: "Say what it does and when to use it. Agents choose a skill by this.",
    placeHolder: "Drafts release notes from merged pull requests. Use when preparing a release.",
    validateInput: ({ length }) =>
      length > MAX_DESCRIPTION_LENGTH ? `The limit is ${formatNumber(MAX_DESCRIPTION_LENGTH)} characters.` : undefined,
  });
  await openFile((await createSkill(project, { name, description, template, scope, evals }, session.caller)).file);
}

export async function openSkill(session: Session): Promise<void> {
  await openFile((await pickSkill(session, "Open Skill")).skill.file);
}

export async function deleteSkill(session: Session, project: Project, path: string): Promise<void> {
  const { removed } = await removeSkills(project, { names: [path] }, session.caller);
  const names = removed.map(({ name }) => name);
  notify("info", `Moved "${names[0]}" to the trash.`, {
    Undo: () => session.guard(() => restoreSkills(project, { names }, session.caller)),
  });
}

export async function rescan(session: Session): Promise<void> {
  const { projects } = session.workspace;
  const summaries = await session.withProgress("Scanning skills", (caller) =>
    Promise.all(
      projects.map(async (project) => {
        const { total, issues } = await scanSkills(project, {}, caller);
        const where = projects.length > 1 ? ` for ${project.name}` : "";
        return `${count(total, "skill")}${where}${issues.length > 0 ? ` (${issues.length} with errors)` : ""}`;
      }),
    ),
  );
  notify("info", `Found ${summaries.join(", ")}.`);
}

function faultOf(check: () => unknown): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

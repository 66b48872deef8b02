import { MAX_DESCRIPTION_LENGTH } from "../../core/skills/spec";
import { TEMPLATE_NAMES, TEMPLATES } from "../../core/skills/templates";
import { messageOf } from "../../core/system/errors";
import { count, formatNumber } from "../../core/system/text";
import type { Action } from "../../protocol/messages";
import { openFile } from "../documents";
import { shownPath } from "../paths";
import { pickDestination, pickProject, pickSkill } from "../pickers";
import { askText, pickOne } from "../prompts";
import type { Session } from "../session";
import { showTab } from "../sidebar";
import { inViewTitle, type PaletteCommand } from "./command";

export const skillCommands: PaletteCommand[] = [
  {
    id: "showSkills",
    title: "Show Skills",
    operations: ["listSkills", "validateSkills", "whySkill"],
    run: () => showTab({ tab: "skills", text: "" }),
  },
  { id: "newSkill", title: "New Skill…", operations: ["createSkill"], run: newSkill },
  {
    id: "openSkill",
    title: "Open Skill…",
    run: async (session) => openFile((await pickSkill(session, "Open Skill")).skill.file),
  },
  {
    id: "restoreSkill",
    title: "Restore a Deleted Skill…",
    menu: inViewTitle("1_skills@4"),
    operations: ["restoreSkills", "listTrash"],
    run: restoreSkill,
  },
  {
    id: "rescan",
    title: "Rescan",
    icon: "$(refresh)",
    menu: inViewTitle("navigation@2"),
    operations: ["scanSkills"],
    run: rescan,
  },
  rowCommand("open", "Open SKILL.md", "1_open@1", "openSkill"),
  rowCommand("reveal", "Reveal Folder", "1_open@2", "revealSkill"),
  rowCommand("enableEverywhere", "Turn On in Every Project", "2_switch@1", "switchSkills", {
    enabled: true,
    everywhere: true,
  }),
  rowCommand("disableEverywhere", "Turn Off in Every Project", "2_switch@2", "switchSkills", {
    enabled: false,
    everywhere: true,
  }),
  rowCommand("delete", "Delete…", "3_delete", "deleteSkill"),
];

async function newSkill(session: Session): Promise<void> {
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
  await session.engine.checkNewSkill(project, scope);
  const name = await askText({
    title,
    prompt: "Name the skill.",
    placeHolder: "release-notes",
    validateInput: (typed) =>
      session.engine.checkNewSkill(project, scope, typed.trim()).then(() => undefined, messageOf),
  });
  const description = await askText({
    title,
    prompt: "Say what it does and when to use it. Agents choose a skill by this.",
    placeHolder: "Drafts release notes from merged pull requests. Use when preparing a release.",
    validateInput: ({ length }) =>
      length > MAX_DESCRIPTION_LENGTH ? `The limit is ${formatNumber(MAX_DESCRIPTION_LENGTH)} characters.` : undefined,
  });
  await openFile((await session.run("createSkill", project, { name, description, template, scope, evals })).file);
}

async function restoreSkill(session: Session): Promise<void> {
  const title = "Restore a Deleted Skill";
  const project = await pickProject(session, title);
  const { skills } = await session.run("listTrash", project, {});
  if (skills.length === 0) return session.notify("info", "The trash holds no global skill and none of this project.");
  const choices = skills.map(({ name, paths }) => ({
    label: name,
    description: shownPath(paths[0]!, project),
    value: name,
  }));
  const name = await pickOne(title, "Which skill? The one that was deleted last comes first.", choices);
  const { restored } = await session.run("restoreSkills", project, { names: [name] });
  session.notify("info", `Restored "${name}" to ${shownPath(restored[0]!.paths[0]!, project)}.`);
}

async function rescan(session: Session): Promise<void> {
  const projects = await session.engine.projects();
  const summaries = await session.withProgress("Scanning skills", (caller) =>
    Promise.all(
      projects.map(async (project) => {
        const { total, issues } = await session.run("scanSkills", project, {}, caller);
        const where = projects.length > 1 ? ` for ${project.name}` : "";
        return `${count(total, "skill")}${where}${issues.length > 0 ? ` (${issues.length} with errors)` : ""}`;
      }),
    ),
  );
  session.notify("info", `Found ${summaries.join(", ")}.`);
}

/** An item in the context menu of a row of the sidebar. The page passes the row's id as `skill`. */
function rowCommand(id: string, title: string, group: string, action: Action, input: object = {}): PaletteCommand {
  const when = `webviewId == 'skilldeck.sidebar' && webviewSection == 'skill'${action === "deleteSkill" ? " && !readOnly" : ""}`;
  return {
    id: `row.${id}`,
    title,
    hidden: true,
    menu: { id: "webview/context", when, group },
    run(session, row) {
      const { skill } = row as { skill: string };
      return session.engine.actInPage(action, { skill, skills: [skill], ...input });
    },
  };
}

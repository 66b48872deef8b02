import { join } from "node:path";
import * as vscode from "vscode";
import { DEFAULT_TOP } from "../../core/compose/compose";
import type { Excerpt } from "../../core/compose/payload";
import { composeRequest } from "../../operations/compose";
import { addTriggerCase } from "../../operations/evals-suites";
import type { Composition } from "../../protocol/compose";
import type { InputOf } from "../../protocol/messages";
import { openFile, sendToChat } from "../documents";
import { notify } from "../messages";
import { pickOne } from "../prompts";
import type { Handlers, Sidebar } from "./sidebar";
import { skillId } from "./skill-list";

const STATUS_MS = 3000;

export const composeHandlers = {
  compose,
  sendToChat: async (sidebar, input) => sendToChat((await compose(sidebar, input)).payload),

  async copyPayload(sidebar, input) {
    await vscode.env.clipboard.writeText((await compose(sidebar, input)).payload);
    vscode.window.setStatusBarMessage("$(check) Payload copied", STATUS_MS);
  },

  async saveTriggerTest({ session }, { request }) {
    const title = "Save as a Trigger Test";
    const project = await session.workspace.projectFor(request);
    const library = await project.library();
    const { matches, nearest } = await library.route(request);
    const skills = new Set([...[...matches, ...nearest].map(({ skill }) => skill), ...library.available]);
    const choices = [...skills]
      .filter(({ root }) => !root.plugin)
      .map((skill) => ({ label: skill.name, value: skill }));
    const skill = await pickOne(title, "Which skill is the test for?", choices);
    const shouldTrigger = await pickOne(title, `What should ${skill.name} do with this request?`, [
      { label: "It should trigger", value: true },
      { label: "It should not trigger", value: false },
    ]);
    const input = { skill: skill.path, query: request, shouldTrigger };
    const { file, line } = await addTriggerCase(project, input, session.caller);
    notify("info", `Saved as a trigger test of "${skill.name}".`, { Open: () => openFile(file, line) });
  },
} satisfies Partial<Handlers>;

async function compose(
  { session, places }: Sidebar,
  { request, top, budget }: InputOf<"compose">,
): Promise<Composition> {
  const project = await session.workspace.projectFor(request);
  const library = await project.library();
  const composed = await composeRequest(project, { request, top, maxChars: budget }, session.caller);
  const catalogSize = library.offered.reduce((sum, { name, description }) => sum + name.length + description.length, 0);
  return {
    folder: session.workspace.projects.length > 1 ? project.name : undefined,
    ranked: [...composed.matches, ...composed.nearest].map(({ name, score, named, words }) => ({
      id: skillId(project, library.find(name)),
      name,
      score,
      named,
      words,
    })),
    steps: composed.payload.selectedSkills.map(({ name, excerpts, complete }) => ({
      name,
      sections: excerpts.map((excerpt) => ({
        title: complete && /^skill\.md$/i.test(excerpt.path) ? "All instructions" : titleOf(excerpt),
        where: `${excerpt.path}:${excerpt.line}`,
        place: places.at(join(library.find(name).realPath, excerpt.path), excerpt.line),
      })),
    })),
    note: composed.note,
    payload: composed.text,
    top: top ?? DEFAULT_TOP,
    budget: composed.maxChars,
    everything: catalogSize + composed.wholeChars,
  };
}

function titleOf({ path, line, text }: Excerpt): string {
  return /^#+ +(.+)/.exec(text)?.[1] ?? `${path}, from line ${line}`;
}

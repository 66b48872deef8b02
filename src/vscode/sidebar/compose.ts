import { join } from "node:path";
import * as vscode from "vscode";
import { DEFAULT_TOP } from "../../core/compose/compose";
import type { Excerpt } from "../../core/compose/payload";
import { composeRequest } from "../../operations/compose";
import type { Composition } from "../../protocol/compose";
import type { InputOf } from "../../protocol/messages";
import { sendToChat } from "../documents";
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
    payload: composed.text,
    top: top ?? DEFAULT_TOP,
    budget: composed.maxChars,
    everything: catalogSize + composed.wholeChars,
  };
}

function titleOf({ path, line, text }: Excerpt): string {
  return /^#+ +(.+)/.exec(text)?.[1] ?? `${path}, from line ${line}`;
}

import { megabytes } from "../../core/semantic/model";
import { semanticStatus, turnSemanticOff, turnSemanticOn } from "../../operations/requests/semantic";
import type { Handlers } from "./sidebar";

export const meaningHandlers = {
  async meaning({ workspace, caller }) {
    const { state, summary, download_bytes } = await semanticStatus.run(workspace.first, {}, caller);
    return { state, summary, downloadMegabytes: megabytes(download_bytes) };
  },

  async switchMeaning({ workspace, editor, caller }, { enabled }) {
    const { first, projects } = workspace;
    if (!enabled) return turnSemanticOff.run(first, {}, caller);
    return editor.withProgress("Route by Meaning", async (caller) => {
      for (const project of projects) await turnSemanticOn.run(project, {}, caller);
    });
  },
} satisfies Partial<Handlers>;

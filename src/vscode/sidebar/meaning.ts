import { megabytes } from "../../core/semantic/model";
import { semanticStatus, turnSemanticOff, turnSemanticOn } from "../../operations/semantic";
import type { Handlers } from "./sidebar";

export const meaningHandlers = {
  async meaning({ session }) {
    const { state, summary, download_bytes } = await semanticStatus(session.workspace.first, {}, session.caller);
    return { state, summary, downloadMegabytes: download_bytes > 0 ? Math.max(1, megabytes(download_bytes)) : 0 };
  },

  async switchMeaning({ session }, { enabled }) {
    const { first, projects } = session.workspace;
    if (!enabled) return turnSemanticOff(first, {}, session.caller);
    return session.withProgress("Route by Meaning", async (caller) => {
      for (const project of projects) await turnSemanticOn(project, {}, caller);
    });
  },
} satisfies Partial<Handlers>;

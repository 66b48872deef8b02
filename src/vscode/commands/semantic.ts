import { megabytes } from "../../core/semantic/model";
import { type SemanticStatus, semanticStatus, turnSemanticOff, turnSemanticOn } from "../../operations/semantic";
import { notify } from "../messages";
import { askFolder, pickOne } from "../prompts";
import type { Session } from "../session";

export async function routeByMeaning(session: Session): Promise<void> {
  const title = "Route by Meaning";
  const project = session.workspace.first;
  const { state, enabled, summary, model, download_bytes } = await semanticStatus(project, {}, session.caller);
  const turnOn = (from?: string): Promise<SemanticStatus> =>
    session.withProgress(title, (caller) => turnSemanticOn(project, { from }, caller));
  const turnOff = (purge: boolean): Promise<SemanticStatus> => turnSemanticOff(project, { purge }, session.caller);
  const choices = [
    state !== "ready" && {
      label: !enabled ? "Turn on" : state === "building" ? "Finish preparing" : "Repair",
      description: download_bytes > 0 ? `downloads ${Math.max(1, megabytes(download_bytes))} MB` : undefined,
      detail: "Finds skills for paraphrases and for requests in other languages, with a model on this machine",
      value: () => turnOn(),
    },
    download_bytes > 0 && {
      label: "Use a folder that has the model…",
      description: model.name,
      value: async () => turnOn(await askFolder(title)),
    },
    enabled && { label: "Turn off", value: () => turnOff(false) },
    download_bytes < model.bytes && { label: "Turn off and delete the model", value: () => turnOff(true) },
  ].filter((choice) => choice !== false);
  const change = await pickOne(title, summary, choices);
  notify("info", (await change()).summary);
}

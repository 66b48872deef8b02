import type { SemanticStatus } from "../../core/semantic-setup/status";
import { askFolder, pickOne, selectedText } from "../prompts";
import type { Session } from "../session";
import { showTab } from "../sidebar";
import { inViewTitle, type PaletteCommand } from "./command";

export const composeCommands: PaletteCommand[] = [
  { id: "compose", title: "Compose", run: () => showTab({ tab: "compose", text: selectedText() || undefined }) },
  {
    id: "routeByMeaning",
    title: "Route by Meaning…",
    menu: inViewTitle("3_more@1"),
    operations: ["turnSemanticOn"],
    run: routeByMeaning,
  },
];

async function routeByMeaning(session: Session): Promise<void> {
  const title = "Route by Meaning";
  const project = await session.firstProject();
  const { state, enabled, summary, model, download_bytes } = await session.run("semanticStatus", project, {});
  const turnOn = (from?: string): Promise<SemanticStatus> =>
    session.runLong(title, "turnSemanticOn", project, { from });
  const turnOff = (purge: boolean): Promise<SemanticStatus> => session.run("turnSemanticOff", project, { purge });
  const choices = [
    state !== "ready" && {
      label: !enabled ? "Turn on" : state === "building" ? "Finish preparing" : "Repair",
      description: download_bytes > 0 ? `downloads ${Math.max(1, Math.round(download_bytes / 1e6))} MB` : undefined,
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
  session.notify("info", (await change()).summary);
}

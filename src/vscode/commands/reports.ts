import { exportInventory as writeInventory } from "../../operations/export";
import { writeWiki } from "../../operations/reports";
import { previewFile, revealPath } from "../documents";
import { notify } from "../messages";
import { pickOne, pickProject } from "../prompts";
import type { Session } from "../session";

export async function openWiki(session: Session): Promise<void> {
  const project = await pickProject(session, "Open the Wiki");
  await previewFile((await session.withProgress("Writing the wiki", (caller) => writeWiki(project, {}, caller))).saved);
}

export async function exportInventory(session: Session): Promise<void> {
  const title = "Export the Inventory";
  const project = await pickProject(session, title);
  const isPublic = await pickOne(title, "Who is it for?", [
    { label: "For me", detail: "Everything, with this machine's paths", value: false },
    { label: "For sharing", detail: "With no paths", value: true },
  ]);
  const { markdown, json } = (
    await session.withProgress(title, (caller) => writeInventory(project, { public: isPublic }, caller))
  ).saved;
  await previewFile(markdown);
  notify("info", `Saved as Markdown, and as ${json}.`, { Reveal: () => revealPath(json) });
}

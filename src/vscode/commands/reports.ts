import { previewFile, revealPath } from "../documents";
import { shownPath } from "../paths";
import { pickProject } from "../pickers";
import { pickOne } from "../prompts";
import { operationCommand, type PaletteCommand } from "./command";

export const reportCommands: PaletteCommand[] = [
  operationCommand({
    id: "openWiki",
    title: "Open the Wiki",
    operation: "writeWiki",
    show: ({ saved }) => previewFile(saved),
  }),
  operationCommand({
    id: "exportInventory",
    title: "Export the Inventory…",
    operation: "exportInventory",
    async ask(session, title) {
      const project = await pickProject(session, title);
      const isPublic = await pickOne(title, "Who is it for?", [
        { label: "For me", detail: "Everything, with this machine's paths", value: false },
        { label: "For sharing", detail: "With no paths", value: true },
      ]);
      return { project, input: { public: isPublic } };
    },
    async show({ saved: { markdown, json } }, { session, project }) {
      await previewFile(markdown);
      session.notify("info", `Saved as Markdown, and as ${shownPath(json, project)}.`, {
        Reveal: () => revealPath(json),
      });
    },
  }),
];

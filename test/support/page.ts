import { Workspace } from "../../src/core/project/workspace";
import { Page } from "../../src/engine/sidebar/page";

/**
 * The engine's end of the sidebar, with a stand-in for the editor that says yes to every dialog. Push what the person
 * types or picks onto `answers`. `seen` collects what they were shown.
 */
export function openPage(sandbox, folders = [sandbox.folder], options = {}) {
  const answers = [];
  const seen = { dialogs: [], boxes: [], notices: [], posted: [], outputs: {} };
  const caller = { surface: "editor", confirm: async (question) => seen.dialogs.push(question) > 0 };
  const editor = {
    postToPage: async (message) => void seen.posted.push(message),
    logWarning: async () => undefined,
    notify: async (_level, message) => seen.notices.push(message),
    withProgress: (_title, work) => work(caller),
    askText: async (box) => (seen.boxes.push(box), answers.shift()),
    askWhereToSave: async () => answers.shift(),
    async pickOne(_title, _question, choices) {
      const start = answers.shift();
      return choices.find(({ label }) => label.startsWith(start)).value;
    },
    writeOutput: async (title, text) => (seen.outputs[title] = (seen.outputs[title] ?? "") + text),
  };
  const workspace = new Workspace(sandbox.host, folders, options);
  const page = new Page({ workspace, editor, caller });
  page.setVisible(false);
  return { workspace, answers, seen, page, handle: (name, input = {}) => page.handle(name, input) };
}

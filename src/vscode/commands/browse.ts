import { homedir } from "node:os";
import type * as vscode from "vscode";
import type { Fetched } from "../../core/browse/fetching";
import { count } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import type { Asynchronous, BrowseHost } from "../../protocol/panels";
import { openFile } from "../documents";
import { openPanel } from "../panels/panel";
import { pickDestination, pickProject } from "../pickers";
import { askText } from "../prompts";
import type { Session } from "../session";
import { inViewTitle, type PaletteCommand } from "./command";
import { installSkill } from "./install";

const TITLE = "Browse Skills";

let shown: { folder: string; panel: vscode.WebviewPanel } | undefined;

export const browseCommands: PaletteCommand[] = [
  {
    id: "browse",
    title: TITLE,
    icon: "$(library)",
    menu: inViewTitle("navigation@0"),
    operations: ["searchSources", "listSources", "addSources", "removeSources", "refreshSources"],
    run: browse,
  },
];

async function browse(session: Session): Promise<void> {
  const project = await pickProject(session, TITLE);
  if (shown?.folder === project.folder) return shown.panel.reveal();
  shown?.panel.dispose();
  const { panel, markStale } = openPanel<BrowseHost>("browse", TITLE, browseHost(session, project));
  const listeners = [session.onDidChange(markStale), panel.onDidChangeViewState(() => panel.visible && markStale())];
  shown = { folder: project.folder, panel };
  panel.onDidDispose(() => {
    shown = undefined;
    for (const listener of listeners) listener.dispose();
  });
}

function browseHost(session: Session, project: ProjectRef): Asynchronous<BrowseHost> {
  // A source is not sought in the project, where a folder named like a repository would stand in for it.
  const cwd = homedir();
  const guarded = async (work: () => Promise<unknown>): Promise<void> => void (await session.guard(work));
  const preview = (source: string, id: string): ReturnType<Asynchronous<BrowseHost>["preview"]> =>
    session.run("previewSkill", project, { source, id, cwd });

  function report({ fetched }: { fetched: Fetched[] }): void {
    const failed = fetched.filter(({ problem }) => problem);
    if (failed.length === 1) session.notify("warning", `${failed[0]!.address} was not fetched. ${failed[0]!.problem}`);
    else if (failed.length > 1)
      session.notify("warning", `${count(failed.length, "source")} were not fetched. The list of sources says why.`);
  }

  return {
    load: async () => ({
      ...(await session.run("listSources", project, {})),
      project: project.isHome ? undefined : project.name,
    }),
    // With nobody to ask, a search can never start a fetch.
    search: (input) => session.run("searchSources", project, { ...input, cwd }, { surface: "editor" }),
    preview,
    install: (source, id) =>
      guarded(async () => {
        const destination = await pickDestination(session, `Install ${id}`, "Where should it go?");
        const input = { source, skills: [id], scope: destination.scope, cwd };
        await installSkill.runWith!(session, destination.project, input);
      }),
    openInstalled: (source, id) =>
      guarded(async () => {
        const { installed_file } = await preview(source, id);
        if (installed_file) await openFile(installed_file);
      }),
    fetch: (addresses) =>
      guarded(async () => report(await session.runLong(TITLE, "refreshSources", project, { addresses, cwd }))),
    remove: (address) => guarded(() => session.run("removeSources", project, { addresses: [address], cwd })),
    add: () =>
      guarded(async () => {
        const address = await askText({
          title: "Add a Source",
          prompt: "owner/repo on GitHub, a git URL, a website, or the full path of a folder. It is fetched at once.",
          placeHolder: "acme/team-skills",
          validateInput: (typed) => (typed.trim() ? undefined : "Type where the skills are."),
        });
        report(await session.runLong(TITLE, "addSources", project, { addresses: [address], cwd }));
      }),
  };
}

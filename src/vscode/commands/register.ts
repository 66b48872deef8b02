import * as vscode from "vscode";
import type { Session } from "../session";

/** `source` is the file or test item on which a menu ran the command. */
type Command = (session: Session, source?: unknown) => unknown;

/** Each name below is both a function and, after `skilldeck.`, a command id that users' key bindings rely on. */
export function registerCommands(session: Session): vscode.Disposable {
  function from<Name extends string>(
    names: Name[],
    load: () => Promise<Record<NoInfer<Name>, Command>>,
  ): vscode.Disposable[] {
    return names.map((name) =>
      vscode.commands.registerCommand(`skilldeck.${name}`, (source: unknown) =>
        session.guard(async () => (await load())[name](session, source)),
      ),
    );
  }
  return vscode.Disposable.from(
    ...from(["compose", "newSkill", "openSkill", "rescan"], () => import("./skills")),
    ...from(["doctor"], () => import("./doctor")),
    ...from(["routeByMeaning"], () => import("./semantic")),
    ...from(["fixSkills", "fixSavedFile"], () => import("./fixes")),
    ...from(["installSkill", "updateSkills"], () => import("./install")),
    ...from(["registerWithClients", "ownSkill"], () => import("./registration")),
    ...from(["showBudget", "fitBudget", "undoBudget", "countUsage"], () => import("./budget")),
    ...from(["backUp", "migrate"], () => import("./backup")),
    ...from(["ask", "runProfile"], () => import("./ask")),
    ...from(["openWiki", "exportInventory"], () => import("./reports")),
    ...from(["trust", "untrust"], () => import("./trust")),
    ...from(["newTests", "setBaseline", "showTestReport", "improveDescription", "packSkill"], () => import("./evals")),
    ...from(["setApiKey"], () => import("../models/choose")),
  );
}

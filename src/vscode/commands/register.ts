import * as vscode from "vscode";
import type { Session } from "../session";

type Command = (session: Session) => unknown;

/** Each name below is both a function and, after `skilldeck.`, a command id that users' key bindings rely on. */
export function registerCommands(session: Session): vscode.Disposable {
  function from<Name extends string>(names: Name[], load: () => Promise<Record<NoInfer<Name>, Command>>): vscode.Disposable[] {
    return names.map((name) =>
      vscode.commands.registerCommand(`skilldeck.${name}`, () => session.guard(async () => (await load())[name](session))),
    );
  }
  return vscode.Disposable.from(
    ...from(["compose", "newSkill", "openSkill", "rescan"], () => import("./skills")),
    ...from(["doctor"], () => import("./doctor")),
  );
}

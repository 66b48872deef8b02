import * as vscode from "vscode";
import type { Session } from "../session";
import { askCommands } from "./ask";
import { backupCommands } from "./backup";
import { browseCommands } from "./browse";
import { budgetCommands } from "./budget";
import type { PaletteCommand } from "./command";
import { composeCommands } from "./compose";
import { connectCommands } from "./connect";
import { doctorCommands } from "./doctor";
import { evalCommands } from "./evals";
import { exampleCommands } from "./examples";
import { fixCommands } from "./fixes";
import { installCommands } from "./install";
import { movedProjectCommands } from "./moved-project";
import { registrationCommands } from "./registration";
import { reportCommands } from "./reports";
import { scriptCommands } from "./scripts";
import { skillCommands } from "./skills";

/** The manifest's generator loads this without an editor, so a table's file must not use `vscode` as it loads. */
export const COMMANDS: PaletteCommand[] = [
  ...askCommands,
  ...backupCommands,
  ...browseCommands,
  ...budgetCommands,
  ...composeCommands,
  ...connectCommands,
  ...doctorCommands,
  ...evalCommands,
  ...exampleCommands,
  ...fixCommands,
  ...installCommands,
  ...movedProjectCommands,
  ...registrationCommands,
  ...reportCommands,
  ...scriptCommands,
  ...skillCommands,
];

export function registerCommands(session: Session): vscode.Disposable {
  return vscode.Disposable.from(
    ...COMMANDS.map(({ id, run }) =>
      vscode.commands.registerCommand(`skilldeck.${id}`, (source: unknown) =>
        session.guard(() => run(session, source)),
      ),
    ),
  );
}

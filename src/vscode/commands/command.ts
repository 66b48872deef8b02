import type { OperationName, ProjectRef } from "../../engine/api";
import { pickProject } from "../pickers";
import type { Input, Result, Session } from "../session";

/** One command. package.json's `contributes.commands` and `contributes.menus` are generated from these. */
export interface PaletteCommand {
  /** What follows `skilldeck.` in its id. Key bindings rely on it, so a released one never changes. */
  id: string;
  /** It ends in "…" if the command asks something before it acts. */
  title: string;
  icon?: string;
  /** It is disabled in Restricted Mode. */
  needsTrust?: boolean;
  /** It is not in the palette, because it needs what a menu or a quick fix passes to it. */
  hidden?: boolean;
  menu?: { id: string; when: string; group?: string };
  /** The operations whose next steps lead to this command. */
  operations?: OperationName[];
  /** `source` is the file, test item or row on which a menu ran the command. */
  run(session: Session, source?: unknown): unknown;
  /** Runs the first of `operations` without asking for its input, and shows the result. */
  runWith?(session: Session, project: ProjectRef, input: object): Promise<unknown>;
}

export interface Target<Name extends OperationName> {
  project: ProjectRef;
  input: Input<Name>;
}

interface OperationCommand<Name extends OperationName> extends Omit<PaletteCommand, "run" | "runWith"> {
  operation: Name;
  /** Asks for the project and the input. Without it, the input is empty. */
  ask?(session: Session, title: string, source: unknown): Promise<Target<Name>>;
  /** A string that it returns is shown as a notification. */
  show(result: Result<Name>, context: Target<Name> & { session: Session }): unknown;
}

/** A command that asks for one operation's input, runs it with progress, and shows the result. */
export function operationCommand<Name extends OperationName>({
  operation,
  ask,
  show,
  ...command
}: OperationCommand<Name>): PaletteCommand {
  const title = plainTitle(command);
  async function runWith(session: Session, project: ProjectRef, input: Input<Name>): Promise<void> {
    const shown = await show(await session.runLong(title, operation, project, input), { session, project, input });
    if (typeof shown === "string") session.notify("info", shown);
  }
  return {
    ...command,
    operations: [operation, ...(command.operations ?? [])],
    runWith,
    async run(session, source) {
      const target = await ask?.(session, title, source);
      await runWith(
        session,
        target?.project ?? (await pickProject(session, title)),
        target?.input ?? ({} as Input<Name>),
      );
    },
  };
}

export function plainTitle({ title }: { title: string }): string {
  return title.replace(/…$/, "");
}

/** In the sidebar's title bar: as an icon in the group "navigation", and otherwise under "…". */
export function inViewTitle(group: string): PaletteCommand["menu"] {
  return { id: "view/title", when: "view == skilldeck.sidebar", group };
}

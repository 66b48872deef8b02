import { hasCode } from "../core/system/errors";
import type { NextStep } from "../core/system/next-step";
import type { OperationName, ProjectRef } from "../engine/api";
import type { Buttons } from "../engine/editor";
import { COMMANDS } from "./commands/all";
import { type PaletteCommand, plainTitle } from "./commands/command";
import { showText } from "./documents";
import { pickProject } from "./pickers";
import type { Session } from "./session";
import { STEP_ACTIONS, type StepAction } from "./step-actions";

/** A button for each step. `project` is the one that the steps are about, where that is known. */
export async function buttonsFor(session: Session, steps: NextStep[], project?: ProjectRef): Promise<Buttons> {
  const buttons: Buttons = {};
  for (const step of steps) {
    const known = step.label ?? actionFor(step)?.label ?? commandFor(step)?.title;
    const label = known ?? (await session.engine.describeOperation(step.operation)).description;
    buttons[label] ??= () => take(session, step, project);
  }
  return buttons;
}

/** For places that cannot hold a button: a report, and what a model in chat passes on to the user. */
export async function howToTake(step: NextStep): Promise<string | undefined> {
  const command = commandFor(step);
  return command && `run "Skilldeck: ${plainTitle(command)}" from the Command Palette`;
}

/** A step that brings its input runs at once. Any other goes to its command, which asks for what is missing. */
async function take(session: Session, step: NextStep, known: ProjectRef | undefined): Promise<unknown> {
  const { operation, input } = step;
  const [action, command] = [actionFor(step), commandFor(step)];
  if (action) return action.run(session, known ?? (await pickProject(session, action.label)), input ?? {});
  if (command && !input) return command.run(session);
  const { description, changes } = await session.engine.describeOperation(operation);
  const project = known ?? (await pickProject(session, description));
  try {
    if (command?.runWith && command.operations?.[0] === operation)
      return await command.runWith(session, project, input!);
    const result = await session.withProgress(description, (caller) =>
      session.engine.run(operation, project, input ?? {}, caller),
    );
    const showResult = (): unknown => showText("Result.json", JSON.stringify(result, null, 2));
    return changes ? session.notify("info", `Finished: ${description}.`, { "Show Result": showResult }) : showResult();
  } catch (error) {
    if (command && hasCode(error, "invalid-input")) return command.run(session);
    throw error;
  }
}

function actionFor({ operation }: NextStep): StepAction<OperationName> | undefined {
  return STEP_ACTIONS[operation as OperationName];
}

function commandFor({ operation }: NextStep): PaletteCommand | undefined {
  return COMMANDS.find(({ operations }) => operations?.includes(operation as OperationName));
}

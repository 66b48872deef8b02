import { count } from "../../core/system/text";
import { chooseModelOrAgent } from "../models/choose";
import { pickProject } from "../pickers";
import { operationCommand, type PaletteCommand } from "./command";

export const exampleCommands: PaletteCommand[] = [
  operationCommand({
    id: "writeExamples",
    title: "Write Example Requests…",
    operation: "writeExamples",
    async ask(session, title) {
      const project = await pickProject(session, title);
      const { model_calls } = await session.runLong(title, "writeExamples", project, { dryRun: true });
      return { project, input: model_calls > 0 ? await chooseModelOrAgent(session, title, project) : {} };
    },
    show({ model_calls, written, failed }, { session }) {
      if (model_calls === 0) return "No skill needs new example requests.";
      const done = `Wrote example requests for ${count(written.length, "skill")}.`;
      if (failed.length === 0) return done;
      session.notify("warning", `${done} The model gave none for ${failed.join(", ")}.`);
    },
  }),
];

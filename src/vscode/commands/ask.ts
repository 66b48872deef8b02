import type { ChatModel } from "../../core/model/chat-model";
import type { LoopCall } from "../../core/model/tool-loop";
import { count } from "../../core/system/text";
import { previewFile, showText } from "../documents";
import { chooseModel, modelChoices, setApiKey } from "../models/choose";
import { pickProject } from "../pickers";
import { askText, pickOne, selectedText } from "../prompts";
import type { Session } from "../session";
import type { PaletteCommand } from "./command";

export const askCommands: PaletteCommand[] = [
  { id: "ask", title: "Ask with Skills…", run: ask },
  { id: "runProfile", title: "Run a Profile…", operations: ["listProfiles"], run: runProfile },
  { id: "setApiKey", title: "Set API Key…", run: setApiKey },
];

async function ask(session: Session): Promise<void> {
  const title = "Ask with Skills";
  const request = await askRequest(title);
  const model = await chooseModel(session, title);
  const project = await session.engine.projectForRequest(request);
  // It is not rendered, since an image in a model's Markdown could carry what it has read to any host.
  const append = await showText("Answer.md", `${request.replace(/^/gm, "> ")}\n\n`);
  const onCall = ({ name, ok }: LoopCall): void => append(`\n[${ok ? "Called" : "Could not use"} ${name}]\n`);
  const { selectedSkills, tool_calls, notes } = await session.runLong(title, "askModel", project, {
    request,
    model,
    onText: append,
    onCall,
  });
  const summary = `Skills: ${selectedSkills.join(", ") || "none matched"}. ${count(tool_calls.length, "tool call")}.`;
  append(`\n\n---\n\n${[summary, ...notes].join("\n")}\n`);
}

async function runProfile(session: Session): Promise<void> {
  const title = "Run a Profile";
  const project = await pickProject(session, title);
  const choices = (await session.run("listProfiles", project, {})).map((profile) => ({
    label: profile.name,
    description: profile.steps.length > 0 ? count(profile.steps.length, "step") : count(profile.skills.length, "skill"),
    detail: profile.desc,
    value: profile,
  }));
  const profile = await pickOne(title, "Which profile?", choices);
  const request = await askRequest(title);
  const model = profile.steps.length > 0 ? undefined : await chooseModelOrNone(session, title);
  const { reports, markdownFile, next_steps } = await session.runLong(
    `Running ${profile.name}`,
    "runProfiles",
    project,
    {
      profiles: profile.name,
      request,
      model,
    },
  );
  await previewFile(markdownFile);
  await session.notifyWithSteps("info", `${profile.name}: ${reports[0]!.summary}.`, next_steps, project);
}

async function chooseModelOrNone(session: Session, title: string): Promise<ChatModel | undefined> {
  const none = { label: "No model", description: "report the plan, and run nothing", value: async () => undefined };
  return (
    await pickOne<() => Promise<ChatModel | undefined>>(title, "Which model?", [none, ...(await modelChoices(session))])
  )();
}

async function askRequest(title: string): Promise<string> {
  const selection = selectedText();
  const typed = await askText({
    title,
    prompt: selection ? "Describe the task. The selected text goes with it." : "Describe the task.",
    validateInput: (text) => (text.trim() || selection ? undefined : "Type a task."),
  });
  return `${typed}\n\n${selection}`.trim();
}

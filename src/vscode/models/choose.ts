import * as vscode from "vscode";
import type { ChatModel } from "../../core/model/chat-model";
import { resolveEndpoint } from "../../core/model/endpoint";
import { messageOf } from "../../core/system/errors";
import type { ProjectRef } from "../../engine/api";
import { askText, type Choice, pickOne } from "../prompts";
import type { Session } from "../session";
import { editorModel } from "./editor-model";

const API_KEY = "llm.apiKey";
const LAST_CHOICE = "llm.lastChoice";

type ModelChoice = Choice<() => Promise<ChatModel>>;

/** Asks every time, with the last choice first: choosing is the person's consent to send their request there. */
export async function chooseModel(session: Session, title: string): Promise<ChatModel> {
  return (await pickOne(title, "Which model?", await modelChoices(session)))();
}

/** For work that one of the user's installed agents can do as well as a model. */
export async function chooseModelOrAgent(
  session: Session,
  title: string,
  project: ProjectRef,
): Promise<{ model?: ChatModel; agent?: string }> {
  type Chosen = () => Promise<{ model?: ChatModel; agent?: string }>;
  const models = (await modelChoices(session)).map((choice): Choice<Chosen> => ({
    ...choice,
    value: async () => ({ model: await choice.value() }),
  }));
  const agents = (await session.run("listInstalledAgents", project, {})).map(({ id, label }): Choice<Chosen> => ({
    label,
    description: "your installed agent, on your own account",
    value: async () => ({ agent: id }),
  }));
  return (await pickOne(title, "Which model?", [...models, ...agents]))();
}

export async function modelChoices(session: Session): Promise<ModelChoice[]> {
  const { globalState } = session.context;
  const models = (await vscode.lm.selectChatModels()).map((model) => ({
    label: model.name,
    description: model.vendor,
    value: async () => editorModel(model),
  }));
  const idOf = ({ label, description }: ModelChoice): string => `${label} ${description}`;
  const wasLast = (choice: ModelChoice): number => Number(idOf(choice) === globalState.get(LAST_CHOICE));
  return [...models, await endpointChoice(session)]
    .sort((left, right) => wasLast(right) - wasLast(left))
    .map((choice) => ({
      ...choice,
      async value() {
        const model = await choice.value();
        await globalState.update(LAST_CHOICE, idOf(choice));
        return model;
      },
    }));
}

export async function setApiKey({ context, notify }: Session): Promise<void> {
  const prompt = "The key of your OpenAI-compatible endpoint. Leave it empty to remove the stored one.";
  const key = await askText({ title: "Set API Key", prompt, password: true });
  await (key ? context.secrets.store(API_KEY, key) : context.secrets.delete(API_KEY));
  notify("info", key ? "The key is in the editor's secret storage." : "The stored key is removed.");
}

async function endpointChoice({ context, engine }: Session): Promise<ModelChoice> {
  const settings = vscode.workspace.getConfiguration("skilldeck.llm");
  const [url, model] = ["endpoint", "model"].map((key) => settings.get<string>(key) || undefined);
  const apiKey = await context.secrets.get(API_KEY);
  try {
    const endpoint = resolveEndpoint({ endpoint: url, model, apiKey, allowRemote: true }, process.env);
    if (!endpoint) return setUpChoice(undefined);
    const value = async (): Promise<ChatModel> => ({
      name: endpoint.model,
      reply: (request) => engine.askEndpoint(endpoint, request),
    });
    return { label: endpoint.model, description: `sends to ${new URL(endpoint.baseUrl).host}`, value };
  } catch (error) {
    return setUpChoice(messageOf(error));
  }
}

function setUpChoice(fault: string | undefined): ModelChoice {
  return {
    label: "$(gear) Set up an OpenAI-compatible endpoint",
    detail: fault,
    async value() {
      await vscode.commands.executeCommand("workbench.action.openSettings", "skilldeck.llm");
      throw new vscode.CancellationError();
    },
  };
}

import * as z from "zod";
import type { ChatModel } from "../../core/model/chat-model";
import type { Project } from "../../core/project/project";
import { field, noInput } from "../fields";
import { defineOperation } from "../operation";

/** For an operation that takes one of the user's agents in place of a model. */
export const agentInput = {
  agent: field(z.string().optional(), "Use this installed agent as the model, which needs no API key.", {
    placeholder: "id",
  }),
  agentModel: field(z.string().min(1).optional(), "The agent's model, in place of its default.", {
    placeholder: "name",
  }),
};

/** The agent if one is named, and otherwise the model. An agent that cannot be started is refused before any work. */
export async function modelOrAgent(
  project: Project,
  { model, agent, agentModel }: { model?: ChatModel; agent?: string; agentModel?: string },
): Promise<ChatModel | undefined> {
  if (agent === undefined) return model;
  const { Agent } = await import("../../core/agents/headless/agent");
  const named = new Agent(project, agent, agentModel);
  const obstacle = named.obstacle();
  if (obstacle) throw obstacle;
  return named;
}

export const listInstalledAgents = defineOperation({
  name: "listInstalledAgents",
  description: "List the installed agents that can run a skill's tests",
  input: noInput,
  changes: false,
  run: async ({ host }) => (await import("../../core/agents/headless/agent")).installedAgents(host),
});

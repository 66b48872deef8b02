import type { ChatModel } from "../core/model/chat-model";
import { resolveEndpoint } from "../core/model/endpoint";
import type { Invocation } from "./command";
import { numberFlag, switchFlag, textFlag } from "./flags";

export const modelFlags = {
  endpoint: textFlag("url", "An OpenAI-compatible server. The default is SKILLDECK_LLM_URL."),
  model: textFlag("name", "The model to ask. The default is SKILLDECK_LLM_MODEL."),
  apiKey: textFlag("key", "Other users can see this, so prefer SKILLDECK_LLM_API_KEY."),
  allowRemote: switchFlag("Allow an HTTPS endpoint on another machine."),
  timeout: numberFlag("ms", "How long one reply may take. The default is 120,000."),
};

/** The model that the flags or the environment name, or undefined if there is none. */
export async function modelFrom({
  project,
  flags,
  write,
}: Invocation<typeof modelFlags, unknown>): Promise<ChatModel | undefined> {
  if (flags.apiKey) write("stderr", "warning: other users can see --api-key. Set SKILLDECK_LLM_API_KEY instead.\n");
  const endpoint = resolveEndpoint(flags, project.host.env);
  return endpoint && (await import("../core/model/openai")).openAiModel(endpoint, flags.timeout);
}

import type { ChatModel } from "../core/model/chat-model";
import { resolveEndpoint } from "../core/model/endpoint";
import type { Invocation } from "./command";
import { number, text, toggle } from "./flags";

export const modelFlags = {
  endpoint: text("url", "an OpenAI-compatible server (default: SKILLDECK_LLM_URL)"),
  model: text("name", "the model to ask (default: SKILLDECK_LLM_MODEL)"),
  apiKey: text("key", "other users can see this; prefer SKILLDECK_LLM_API_KEY"),
  allowRemote: toggle("allow an HTTPS endpoint on another machine"),
  timeout: number("ms", "how long one reply may take (default 120000)"),
};

/** The model that the flags or the environment name, or undefined if there is none. */
export async function modelFrom({
  project,
  flags,
  write,
}: Invocation<typeof modelFlags>): Promise<ChatModel | undefined> {
  if (flags.apiKey) write("stderr", "warning: other users can see --api-key. Set SKILLDECK_LLM_API_KEY instead.\n");
  const endpoint = resolveEndpoint(flags, project.host.env);
  return endpoint && (await import("../core/model/openai")).openAiModel(endpoint, flags.timeout);
}

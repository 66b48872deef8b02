/**
 * The further fields that a server put on its own message or call, such as DeepSeek's `reasoning_content` and Gemini's
 * thought signature. It refuses the next request unless they come back unchanged.
 */
export type Extras = Record<string, unknown>;

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, which need not be valid JSON. */
  arguments: string;
  extras?: Extras;
}

export type ChatMessage =
  | { role: "system" | "user"; text: string }
  | { role: "assistant"; text: string; toolCalls: ToolCall[]; extras?: Extras }
  | { role: "tool"; callId: string; text: string };

export interface ToolOffer {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ChatRequest {
  messages: ChatMessage[];
  tools?: ToolOffer[];
  maxOutputTokens?: number;
  signal?: AbortSignal;
  /** Gets the reply's text as it arrives. */
  onText?(text: string): void;
}

export interface ChatReply {
  text: string;
  toolCalls: ToolCall[];
  extras?: Extras;
  /** Prompt and reply together, where the back end counts them. */
  totalTokens?: number;
  /** Where the back end reports it. */
  costUsd?: number;
  /** It ran into `maxOutputTokens`, or into the server's own limit. */
  cutShort?: boolean;
}

/** An OpenAI-compatible endpoint, one of the user's agents, or one of VS Code's chat models. */
export interface ChatModel {
  readonly name: string;
  /** Throws a UserError whose code starts with `model-` when the model cannot be reached, refuses or breaks off. */
  reply(request: ChatRequest): Promise<ChatReply>;
}

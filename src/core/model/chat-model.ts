export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, which need not be valid JSON. */
  arguments: string;
}

export type ChatMessage =
  | { role: "system" | "user"; text: string }
  | { role: "assistant"; text: string; toolCalls: ToolCall[] }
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
  /** Prompt and reply together, where the back end counts them. */
  totalTokens?: number;
  /** It ran into `maxOutputTokens`. */
  cutShort?: boolean;
}

/** An OpenAI-compatible endpoint, or one of VS Code's chat models. */
export interface ChatModel {
  readonly name: string;
  /** Throws a UserError whose code starts with `model-` when the model cannot be reached or stops answering. */
  reply(request: ChatRequest): Promise<ChatReply>;
}

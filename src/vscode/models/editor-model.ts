import * as vscode from "vscode";
import type { ChatMessage, ChatModel, ChatReply, ChatRequest } from "../../core/model/chat-model";
import { messageOf, UserError } from "../../core/system/errors";

/** The time runs from the last word, and must also cover VS Code asking the person for access to the model. */
const SILENCE_LIMIT_SECONDS = 180;

const JUSTIFICATION = "Skilldeck sends your request and the skills that fit it.";

/** One of VS Code's chat models, behind the interface that an OpenAI-compatible endpoint has too. */
export function editorModel(model: vscode.LanguageModelChat): ChatModel {
  return {
    name: model.id,
    async reply(request) {
      const source = new vscode.CancellationTokenSource();
      // A provider need not honour its token, so the wait ends here as well.
      const stopped = new Promise<never>((_, reject) => source.token.onCancellationRequested(reject));
      const stop = (): void => source.cancel();
      const silence = setTimeout(stop, SILENCE_LIMIT_SECONDS * 1000);
      request.signal?.addEventListener("abort", stop);
      try {
        request.signal?.throwIfAborted();
        return await Promise.race([exchange(model, request, source.token, () => silence.refresh()), stopped]);
      } catch (error) {
        request.signal?.throwIfAborted();
        if (!source.token.isCancellationRequested)
          throw new UserError("model-failed", `${model.name} gave no answer: ${messageOf(error)}`);
        throw new UserError("model-timeout", `${model.name} said nothing for ${SILENCE_LIMIT_SECONDS} seconds.`);
      } finally {
        clearTimeout(silence);
        request.signal?.removeEventListener("abort", stop);
        source.dispose();
      }
    },
  };
}

async function exchange(
  model: vscode.LanguageModelChat,
  { messages, tools = [], onText }: ChatRequest,
  token: vscode.CancellationToken,
  onPart: () => void,
): Promise<ChatReply> {
  const offered = tools.map(({ name, description, parameters }) => ({ name, description, inputSchema: parameters }));
  const response = await model.sendRequest(
    messages.map(editorMessage),
    { tools: offered, justification: JUSTIFICATION },
    token,
  );
  const reply: ChatReply = { text: "", toolCalls: [] };
  for await (const part of response.stream) {
    onPart();
    if (part instanceof vscode.LanguageModelToolCallPart) {
      reply.toolCalls.push({ id: part.callId, name: part.name, arguments: JSON.stringify(part.input) });
    } else if (part instanceof vscode.LanguageModelTextPart) {
      reply.text += part.value;
      onText?.(part.value);
    }
  }
  return reply;
}

/** The API has no system role, and takes a tool's result as a part of a user's message. */
function editorMessage(message: ChatMessage): vscode.LanguageModelChatMessage {
  const text = new vscode.LanguageModelTextPart(message.text);
  if (message.role === "tool")
    return vscode.LanguageModelChatMessage.User([new vscode.LanguageModelToolResultPart(message.callId, [text])]);
  if (message.role !== "assistant") return vscode.LanguageModelChatMessage.User([text]);
  const calls = message.toolCalls.map(
    ({ id, name, arguments: input }) => new vscode.LanguageModelToolCallPart(id, name, JSON.parse(input) as object),
  );
  return vscode.LanguageModelChatMessage.Assistant(message.text || calls.length === 0 ? [text, ...calls] : calls);
}

/**
 * A second extension, which stands where Copilot would: a chat model that follows a script, and a chat participant that
 * calls tools for it. The script is ~/script.json, a list of replies: `{text}`, `{tool, input}`, `{error}` or `{stall}`.
 */
import { appendFileSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";

const { LanguageModelChatMessage: Message, LanguageModelTextPart: Text, LanguageModelToolCallPart: Call } = vscode;

export function activate() {
  vscode.lm.registerLanguageModelChatProvider("scripted", {
    provideLanguageModelChatInformation: () => [
      {
        id: "scripted",
        name: "Scripted",
        family: "scripted",
        version: "1",
        maxInputTokens: 100_000,
        maxOutputTokens: 4000,
        capabilities: { toolCalling: true },
      },
    ],
    provideLanguageModelChatResponse: followScript,
    provideTokenCount: async () => 1,
  });
  vscode.chat.createChatParticipant("scripted.agent", answerWithTools);
  vscode.commands.registerCommand("scripted.callTool", async () => {
    const [{ tool, input }] = readScript();
    const call = vscode.lm.invokeTool(tool, { input, toolInvocationToken: undefined });
    record("results", await call.then(textOf, ({ message }) => `failed: ${message}`));
  });
}

async function followScript(_model, messages, { tools = [] }, progress, token) {
  record("requests", { messages: messages.map(textOf), tools: tools.map(({ name }) => name) });
  const turn = messages.filter(({ role }) => role === vscode.LanguageModelChatMessageRole.Assistant).length;
  const { text, tool, input, error, stall } = readScript()[turn];
  if (error) throw new Error(error);
  if (stall) await new Promise((resolve) => token.onCancellationRequested(resolve));
  else progress.report(tool ? new Call(`call-${turn}`, tool, input) : new Text(text));
}

async function answerWithTools({ prompt, model, toolInvocationToken }, _context, _stream, token) {
  const tools = vscode.lm.tools.filter(({ tags }) => tags.includes("skills"));
  for (const messages = [Message.User(prompt)]; ;) {
    let call;
    for await (const part of (await model.sendRequest(messages, { tools }, token)).stream)
      if (part instanceof Call) call = part;
    if (!call) return;
    const invoked = vscode.lm.invokeTool(call.name, { input: call.input, toolInvocationToken }, token);
    const { content } = await invoked.then(undefined, ({ message }) => ({ content: [new Text(`failed: ${message}`)] }));
    messages.push(
      Message.Assistant([call]),
      Message.User([new vscode.LanguageModelToolResultPart(call.callId, content)]),
    );
  }
}

function textOf({ content }) {
  return content.map((part) => (part.content ? textOf(part) : (part.value ?? `calls ${part.name}`))).join("");
}

function readScript() {
  return JSON.parse(readFileSync(join(homedir(), "script.json"), "utf8"));
}

function record(name, value) {
  appendFileSync(join(homedir(), `${name}.jsonl`), `${JSON.stringify(value)}\n`);
}

import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  RootsListChangedNotificationSchema,
  type ProgressToken,
  type ServerNotification,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import type { Workspace } from "../core/project/workspace";
import type { Caller, Question } from "../core/system/caller";
import { VERSION } from "../core/system/host";
import { isInside, realPath } from "../core/system/paths";
import type { Progress } from "../core/system/progress";
import { formatNumber } from "../core/system/text";
import { catalogFor, findSkillsTool, useSkillTool } from "../model-tools/skills";
import { inputSchemaOf, type ModelTool } from "../model-tools/tool";
import { limitMessages, MAX_MESSAGE_BYTES } from "./message-limit";
import { serveSkills, SKILLS_CAPABILITIES } from "./skills-extension";

/** A person reads an approval before answering it, which takes longer than the SDK's one minute. */
const ANSWER_WITHIN_MS = 10 * 60_000;
/** A client's dialog may cut a longer question, and nobody should agree to what they could not see. */
const MAX_QUESTION_LENGTH = 10_000;
/** Clients give up on a call that stays silent, so one that asked for progress hears from it this often. */
const PROGRESS_EVERY_MS = 2000;

const INSTRUCTIONS =
  "Skilldeck serves the user's Agent Skills: instructions and scripts for particular kinds of task, including skills " +
  "that your own list leaves out. Before you start a task, call find_skills with the user's request. Load each skill " +
  "that fits with use_skill, by name, and follow it. If none fits, carry on without one. Read a skill's files with " +
  "read_skill_file when its instructions call for them, and run its scripts with skill_tools_run.";

type Server = McpServer["server"];

export interface ServerOptions {
  tools: ModelTool[];
  /** Take the folders from the client, if it offers any. False when the user named the folders. */
  followRoots: boolean;
  signal: AbortSignal | undefined;
  howToTake: Caller["howToTake"];
}

/** Serves on standard input and output until the client goes away. */
export async function serve(
  workspace: Workspace,
  { tools, followRoots, signal, howToTake }: ServerOptions,
): Promise<void> {
  const capabilities = { tools: { listChanged: true }, ...SKILLS_CAPABILITIES };
  const instructions = tools.includes(findSkillsTool) && tools.includes(useSkillTool) ? INSTRUCTIONS : undefined;
  const { server } = new McpServer({ name: "skilldeck", version: VERSION }, { capabilities, instructions });
  const rootsKnown = followRoots ? followClientRoots(server, workspace) : () => Promise.resolve();
  const stopping = new AbortController();
  const running = new Set<Promise<unknown>>();

  let listedCatalog: string | undefined;
  server.setRequestHandler(ListToolsRequestSchema, async () => {
    await rootsKnown();
    if (tools.includes(useSkillTool)) listedCatalog = await catalogFor(workspace);
    return { tools: tools.map((tool) => describeTool(tool, tool === useSkillTool ? listedCatalog : undefined)) };
  });
  workspace.onChange(() => {
    if (listedCatalog === undefined) return;
    void catalogFor(workspace)
      .then((catalog) => (catalog === listedCatalog ? undefined : server.sendToolListChanged()))
      .catch(() => undefined);
  });

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    await rootsKnown();
    const tool = tools.find(({ name }) => name === params.name);
    const progress = reportProgress(params._meta?.progressToken, tool?.title, extra.sendNotification);
    const confirm = (question: Question): Promise<boolean> => {
      progress.report({ message: "Waiting for the user's answer" });
      return ask(server, question, extra.signal).finally(() => progress.report({ message: "" }));
    };
    const caller: Caller = {
      progress: progress.report,
      surface: "mcp",
      howToTake,
      // When the input ends, a question is still worth answering, but a script must not outlive its client.
      signal: tool?.readOnly ? extra.signal : AbortSignal.any([extra.signal, stopping.signal]),
      confirm: server.getClientCapabilities()?.elicitation?.form && confirm,
    };
    const unknown = {
      text: `There is no tool "${params.name}". Use: ${tools.map(({ name }) => name).join(", ")}.`,
      isError: true,
    };
    const call = tool?.call(workspace, params.arguments, caller) ?? Promise.resolve(unknown);
    running.add(call);
    const { text, isError } = await call.finally(() => {
      running.delete(call);
      progress.stop();
    });
    return { content: [{ type: "text", text }], isError };
  });

  serveSkills(server, () => rootsKnown().then(() => workspace.offered()));

  const input = limitMessages((id) => {
    const message = `The message is larger than ${formatNumber(MAX_MESSAGE_BYTES)} bytes, so it was not read.`;
    void transport.send({ jsonrpc: "2.0", id, error: { code: ErrorCode.InvalidRequest, message } });
  });
  const transport = new StdioServerTransport(input);
  await server.connect(transport);
  process.stdin.pipe(input);
  await new Promise((resolve) => {
    // The last message's handler starts a moment after the message has been read.
    input.once("end", () => setImmediate(resolve));
    process.stdin.once("error", resolve);
    signal?.addEventListener("abort", resolve);
  });
  stopping.abort();
  await Promise.all(running);
  process.stdin.destroy();
  workspace.dispose();
}

function describeTool(tool: ModelTool, catalog: string | undefined): Tool {
  return {
    name: tool.name,
    title: tool.title,
    description: catalog ? `${tool.description}\n\n${catalog}` : tool.description,
    inputSchema: inputSchemaOf(tool) as Tool["inputSchema"],
    annotations: { readOnlyHint: tool.readOnly, openWorldHint: !tool.readOnly },
  };
}

/** Sends the latest report at a steady pace. The protocol wants a number that only grows, so it counts the messages. */
function reportProgress(
  progressToken: ProgressToken | undefined,
  title: string | undefined,
  send: (notification: ServerNotification) => Promise<void>,
): { report: Progress; stop(): void } {
  if (progressToken === undefined) return { report: () => undefined, stop: () => undefined };
  let [latest, sent] = ["", 0];
  const timer = setInterval(() => {
    const params = { progressToken, progress: ++sent, message: latest || title };
    void send({ method: "notifications/progress", params }).catch(() => undefined);
  }, PROGRESS_EVERY_MS);
  return { report: ({ message }) => void (latest = message), stop: () => clearInterval(timer) };
}

async function ask(server: Server, { title, detail, action }: Question, signal: AbortSignal): Promise<boolean> {
  const message = `${title}\n\n${detail}`;
  if (message.length > MAX_QUESTION_LENGTH) return false;
  const properties = { approve: { type: "boolean" as const, title: action } };
  const answer = await server.elicitInput(
    { message, requestedSchema: { type: "object", properties, required: ["approve"] } },
    { signal, timeout: ANSWER_WITHIN_MS },
  );
  return answer.action === "accept" && answer.content?.approve === true;
}

/** Returns a function whose promise settles once the latest list of folders has been applied. */
function followClientRoots(server: Server, workspace: Workspace): () => Promise<void> {
  const started = workspace.first;
  const choose = (roots: string[]): string[] => {
    // A project inside a root, such as one package of a repository, is the more exact answer and stays the first.
    const isExact = !started.isHome && roots.some((root) => isInside(realPath(root), started.folder));
    return roots.length === 0 || isExact ? [started.folder, ...roots] : roots;
  };
  let latest = Promise.resolve();
  const refresh = (): void => {
    if (!server.getClientCapabilities()?.roots) return;
    latest = server
      .listRoots(undefined, { timeout: 5000 })
      .then(({ roots }) =>
        workspace.setFolders(choose(roots.flatMap(({ uri }) => (uri.startsWith("file:") ? fileURLToPath(uri) : [])))),
      )
      // A client that cannot say leaves the server with the folder that it started in.
      .catch(() => undefined);
  };
  server.oninitialized = refresh;
  server.setNotificationHandler(RootsListChangedNotificationSchema, refresh);
  return () => latest;
}

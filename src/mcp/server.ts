import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  RootsListChangedNotificationSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { fileURLToPath } from "node:url";
import type { Caller, Question } from "../core/system/caller";
import { VERSION } from "../core/system/host";
import type { Workspace } from "../core/workspace";
import { inputSchemaOf, type ModelTool } from "../operations/model-tool";
import { catalogFor, useSkillTool } from "../operations/skill-model-tools";
import { serveSkills, SKILLS_CAPABILITIES } from "./skills-extension";

/** A person reads an approval before answering it, which takes longer than the SDK's one minute. */
const ANSWER_WITHIN_MS = 10 * 60_000;

const INSTRUCTIONS =
  "Skilldeck serves the user's Agent Skills. Before a task that a skill may cover, call use_skill; its description " +
  "lists the skills. Read a skill's files only when its instructions call for them.";

type Server = McpServer["server"];

export interface ServerOptions {
  tools: ModelTool[];
  /** Take the folders from the client, because the server was started with no project of its own. */
  followRoots: boolean;
  signal: AbortSignal | undefined;
}

/** Serves on standard input and output until the client goes away. */
export async function serve(workspace: Workspace, { tools, followRoots, signal }: ServerOptions): Promise<void> {
  const capabilities = { tools: { listChanged: true }, ...SKILLS_CAPABILITIES };
  const instructions = tools.includes(useSkillTool) ? INSTRUCTIONS : undefined;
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
    const caller: Caller = {
      surface: "mcp",
      // When the input ends, a question is still worth answering, but a script must not outlive its client.
      signal: tool?.readOnly ? extra.signal : AbortSignal.any([extra.signal, stopping.signal]),
      confirm: server.getClientCapabilities()?.elicitation?.form && ((question) => ask(server, question, extra.signal)),
    };
    const unknown = {
      text: `There is no tool "${params.name}". Use: ${tools.map(({ name }) => name).join(", ")}.`,
      isError: true,
    };
    const call = tool?.call(workspace, params.arguments, caller) ?? Promise.resolve(unknown);
    running.add(call);
    const { text, isError } = await call.finally(() => running.delete(call));
    return { content: [{ type: "text", text }], isError };
  });

  serveSkills(server, () => rootsKnown().then(() => workspace.offered()));

  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => {
    process.stdin.once("end", resolve);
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

async function ask(server: Server, { title, detail, action }: Question, signal: AbortSignal): Promise<boolean> {
  const properties = { approve: { type: "boolean" as const, title: action } };
  const answer = await server.elicitInput(
    { message: `${title}\n\n${detail}`, requestedSchema: { type: "object", properties, required: ["approve"] } },
    { signal, timeout: ANSWER_WITHIN_MS },
  );
  return answer.action === "accept" && answer.content?.approve === true;
}

/** Returns a function whose promise settles once the latest list of folders has been applied. */
function followClientRoots(server: Server, workspace: Workspace): () => Promise<void> {
  let latest = Promise.resolve();
  const refresh = (): void => {
    if (!server.getClientCapabilities()?.roots) return;
    latest = server
      .listRoots(undefined, { timeout: 5000 })
      .then(({ roots }) =>
        workspace.setFolders(roots.flatMap(({ uri }) => (uri.startsWith("file:") ? fileURLToPath(uri) : []))),
      )
      // A client that cannot say leaves the server with the global skills.
      .catch(() => undefined);
  };
  server.oninitialized = refresh;
  server.setNotificationHandler(RootsListChangedNotificationSchema, refresh);
  return () => latest;
}

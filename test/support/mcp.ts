import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { cliPath } from "./sandbox";

/** Starts the built server in a sandbox. `prepare` may add handlers to the client before it connects. */
export async function connectMcp(
  sandbox,
  { args = [], cwd = sandbox.folder, capabilities = {}, prepare = (_client) => undefined } = {},
) {
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  prepare(client);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [cliPath, "mcp", ...args], cwd, env: sandbox.env }),
  );
  async function call(name, input = {}) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return { text: content[0].text, isError: isError ?? false };
  }
  return { client, call };
}

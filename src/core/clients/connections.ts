import { join } from "node:path";
import * as z from "zod";
import { CLIENTS } from "../known-clients/all";
import type { Client } from "../known-clients/client";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";

const connection = z.object({
  /** When the client was connected, as an ISO time. */
  since: z.string(),
  /** The program, Node or the editor, that its hooks start. */
  program: z.string().default(""),
  /** Whether connecting added the MCP server. A server that was registered before stays when the client is disconnected. */
  addedServer: z.boolean().default(false),
  /** The top-level keys that connecting had to add to its file of hooks. */
  addedKeys: z.array(z.string()).default(() => []),
  /** The folders that connecting had to make. Each is removed again if it is empty by then. */
  madeFolders: z.array(z.string()).default(() => []),
});

const schema = z.object({
  /** By client id. */
  clients: z.record(z.string(), connection).default(() => ({})),
});

export type Connection = z.output<typeof connection>;

export function connectionsFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(stateFolder(host), "connections.json"), 1, schema);
}

/** The clients in which the user has had Skilldeck register its hooks. */
export function connectedClients(host: Host): Client[] {
  const { clients } = connectionsFile(host).read();
  return CLIENTS.filter(({ id }) => Object.hasOwn(clients, id));
}

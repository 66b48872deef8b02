import { existsSync, rmdirSync } from "node:fs";
import { connectedClients, connectionsFile } from "../../clients/connections";
import { placeServer } from "../../clients/launcher";
import type { Runtime } from "../../clients/registration";
import { extensionServes } from "../../clients/registration-targets";
import type { Client } from "../../known-clients/client";
import type { Project } from "../../project/project";
import type { Caller } from "../../system/caller";
import { messageOf, quietly } from "../../system/errors";
import { type FileChange, Wiring } from "./wiring";

export interface ClientChange {
  client: string;
  label: string;
  outcome: "changed" | "unchanged" | "failed";
  changes: FileChange[];
  /** Why it failed. */
  error?: string;
}

/** Registers the hooks and the MCP server with each client. One whose files cannot be edited costs no other. */
export async function connectEach(
  project: Project,
  clients: Client[],
  runtime: Runtime,
  caller: Caller,
  dryRun: boolean,
): Promise<ClientChange[]> {
  const { host } = project;
  const store = connectionsFile(host);
  if (!dryRun) await placeServer(host);
  return changeEach(clients, async (client) => {
    const wiring = new Wiring(project, client);
    const withServer = !extensionServes(client, host, caller);
    // The preview finds a file that does not parse before any other is changed.
    const preview = await wiring.connect(runtime, withServer, true);
    if (dryRun) return preview;
    const added = wiring.additions(withServer);
    // The record comes first, so that edits that fail halfway can still be taken back.
    await store.update(({ clients: records }) => {
      const earlier = records[client.id];
      records[client.id] = {
        since: (preview.length === 0 && earlier?.since) || host.now().toISOString(),
        program: runtime.command,
        addedServer: added.addedServer || (earlier?.addedServer ?? false),
        addedKeys: [...new Set([...(earlier?.addedKeys ?? []), ...added.addedKeys])],
        madeFolders: [...new Set([...(earlier?.madeFolders ?? []), ...added.madeFolders])],
      };
    });
    return wiring.connect(runtime, withServer, false);
  });
}

/** Takes back what `connectEach` added. Hooks are removed even if the record of them has been lost. */
export async function disconnectEach(project: Project, clients: Client[], dryRun: boolean): Promise<ClientChange[]> {
  const store = connectionsFile(project.host);
  const records = store.read().clients;
  const staying = connectedClients(project.host).filter((client) => !clients.includes(client));
  const filesInUse = staying.map((client) => new Wiring(project, client).hookFile);
  const madeFolders: string[] = [];
  const outcomes = await changeEach(clients, async (client) => {
    const wiring = new Wiring(project, client);
    const changes = await wiring.disconnect(records[client.id], filesInUse.includes(wiring.hookFile), dryRun);
    if (dryRun || !records[client.id]) return changes;
    madeFolders.push(...records[client.id]!.madeFolders);
    await store.update((value) => Reflect.deleteProperty(value.clients, client.id));
    return changes;
  });
  // Removing a folder fails unless it is empty, which is the test that is wanted. Inner folders go first.
  for (const folder of madeFolders.sort((left, right) => right.length - left.length)) quietly(() => rmdirSync(folder));
  return outcomes;
}

/** The connected clients whose hooks name a program that is gone, as after an update of Node or of the editor. */
export function clientsWithLostProgram({ host }: Project): Client[] {
  const records = connectionsFile(host).read().clients;
  return connectedClients(host).filter(({ id }) => !existsSync(records[id]!.program));
}

async function changeEach(
  clients: Client[],
  change: (client: Client) => Promise<FileChange[]>,
): Promise<ClientChange[]> {
  const outcomes: ClientChange[] = [];
  for (const client of clients) {
    const named = { client: client.id, label: client.label };
    try {
      const changes = await change(client);
      outcomes.push({ ...named, outcome: changes.length > 0 ? "changed" : "unchanged", changes });
    } catch (error) {
      outcomes.push({ ...named, outcome: "failed", changes: [], error: messageOf(error) });
    }
  }
  return outcomes;
}

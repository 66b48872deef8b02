import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { closest } from "fastest-levenshtein";
import type { Caller } from "../system/caller";
import { entriesOf } from "../system/disk";
import { UserError } from "../system/errors";
import type { Host } from "../system/host";
import { CLIENTS, MAIN_CLIENTS } from "./all";
import type { Client } from "./client";
import { extensionFolders } from "./places";

export function findClient(id: string): Client {
  const client = CLIENTS.find((known) => known.id === id || known.aliases?.includes(id));
  if (client) return client;
  const ids = CLIENTS.map((known) => known.id);
  const spellings = CLIENTS.flatMap((known) => [known.id, ...(known.aliases ?? [])]);
  const meant = findClient(spellings.find((known) => known.startsWith(id)) ?? closest(id.slice(0, 100), spellings));
  const hint = `Did you mean "${meant.id}"? The clients: ${ids.join(", ")}.`;
  throw new UserError("unknown-client", `There is no client "${id}". ${hint}`, 2);
}

export function installedClients(host: Host, { surface }: Caller): Client[] {
  const inEditor = surface === "editor" || surface === "chat";
  const extensions = installedExtensions(host);
  return CLIENTS.filter(
    ({ id, home, signs: { program, extension } = {} }) =>
      (id === "vscode" && inEditor) ||
      isInUse(home(host)) ||
      (extension !== undefined && extensions.some((name) => name.startsWith(extension))) ||
      (program !== undefined && isOnPath(host, program)),
  );
}

/** The clients with these ids, where "all" stands for the installed ones. */
export function clientsNamed(ids: string[], host: Host, caller: Caller): Client[] {
  return [...new Set(ids.flatMap((id) => (id === "all" ? installedClients(host, caller) : [findClient(id)])))];
}

/** The clients that a report on skills covers: those named, else those installed, else the main ones. */
export function clientsToReport(ids: string[], host: Host, caller: Caller): Client[] {
  const isAll = ids.every((id) => id === "all");
  const clients = clientsNamed(isAll ? ["all"] : ids, host, caller).filter(({ folders }) => folders || !isAll);
  return clients.length > 0 ? clients : MAIN_CLIENTS;
}

export function installedExtensions(host: Host): string[] {
  return extensionFolders(host).flatMap((folder) => entriesOf(folder).map(({ name }) => name));
}

/** Connecting VS Code puts a file of hooks into Copilot CLI's folder. That file alone is no sign of the client. */
function isInUse(home: string): boolean {
  const holdsOnly = (folder: string, name: string): boolean =>
    entriesOf(folder)
      .map((entry) => entry.name)
      .join("/") === name;
  return existsSync(home) && !(holdsOnly(home, "hooks") && holdsOnly(join(home, "hooks"), "skilldeck.json"));
}

function isOnPath({ env, platform }: Host, program: string): boolean {
  const names = platform === "win32" ? [`${program}.exe`, `${program}.cmd`] : [program];
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter(Boolean);
  return folders.some((folder) => names.some((name) => existsSync(join(folder, name))));
}

import { existsSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import type { Project } from "../project";
import type { Scope } from "../skills/skill";
import { messageOf } from "../system/errors";
import { type Host, stateFolder } from "../system/host";
import type { Client } from "./client";
import { launcherFile } from "./launcher";
import { fileToWrite, readSettings } from "./settings/file";
import { isTable, type Table, tableAt, valueAt } from "./settings/values";

const SERVER_NAME = "skilldeck";

/** The program that runs the server. */
export interface Runtime {
  command: string;
  env?: Record<string, string> | undefined;
}

/** One file in which a client lists its MCP servers. */
export interface Target {
  /** The client's id, with "-project" for a project's file. */
  id: string;
  client: Client;
  scope: Scope;
  file: string;
}

/** "broken": its program or script is gone. "by-hand": an entry of Skilldeck's name that Skilldeck did not write. */
export type Registration =
  { state: "registered" | "broken" | "by-hand" | "absent"; error?: undefined } | { state: "unreadable"; error: string };

/** The one that is running. In the editor that is Electron, which acts as Node when told to. */
export function currentRuntime(): Runtime {
  return { command: process.execPath, env: process.versions.electron ? { ELECTRON_RUN_AS_NODE: "1" } : undefined };
}

export function targetOf(client: Client, { host, folder, isHome }: Project, scope: Scope): Target | undefined {
  const inProject = scope === "workspace";
  if (!client.mcp || (inProject && isHome)) return undefined;
  const file = fileToWrite(
    inProject ? (client.mcp.project ?? []).map((name) => join(folder, name)) : client.mcp.user(host),
  );
  return file === undefined ? undefined : { id: `${client.id}${inProject ? "-project" : ""}`, client, scope, file };
}

export function targetsOf(client: Client, project: Project): Target[] {
  return (["global", "workspace"] as const).flatMap((scope) => targetOf(client, project, scope) ?? []);
}

export function registrationIn({ client, file }: Target, host: Host): Registration {
  try {
    const entry = valueAt(readSettings(file), [client.mcp!.key, SERVER_NAME]);
    if (entry === undefined) return { state: "absent" };
    if (!isOurs(entry, host)) return { state: "by-hand" };
    return {
      state: commandLine(entry).every((word) => !isAbsolute(word) || existsSync(word)) ? "registered" : "broken",
    };
  } catch (error) {
    return { state: "unreadable", error: messageOf(error) };
  }
}

/** Adds the entry or renews its command. What the person has added to it stays. */
export function register(settings: Table, { client }: Target, host: Host, runtime: Runtime): void {
  const { key, shape, extra } = client.mcp!;
  const existing = valueAt(settings, [key, SERVER_NAME]);
  if (existing !== undefined && !isOurs(existing, host)) return;
  const args = [launcherFile(host), "mcp", ...commandLine(existing).slice(3)];
  const env = { ...runtime.env, ...(host.env.SKILLDECK_HOME && { SKILLDECK_HOME: stateFolder(host) }) };
  const entry = tableAt(settings, [key, SERVER_NAME]);
  Object.assign(entry, existing ? {} : extra);
  Object.assign(
    entry,
    shape === "joined" ? { command: [runtime.command, ...args] } : { command: runtime.command, args },
  );
  if (Object.keys(env).length > 0) Object.assign(tableAt(entry, [shape === "joined" ? "environment" : "env"]), env);
}

export function unregister(settings: Table, { client }: Target, host: Host): void {
  const servers = valueAt(settings, [client.mcp!.key]);
  if (isTable(servers) && isOurs(servers[SERVER_NAME], host)) Reflect.deleteProperty(servers, SERVER_NAME);
}

function isOurs(entry: unknown, host: Host): boolean {
  return basename(commandLine(entry)[1] ?? "") === basename(launcherFile(host));
}

function commandLine(entry: unknown): string[] {
  return [valueAt(entry, ["command"]), valueAt(entry, ["args"])].flat().filter((word) => typeof word === "string");
}

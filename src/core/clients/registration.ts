import { existsSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import type { Client } from "../known-clients/client";
import type { Project } from "../project/project";
import { fileToWrite, readSettings } from "../settings/file";
import { isTable, listAt, type Table, tableAt, valueAt } from "../settings/values";
import { messageOf } from "../system/errors";
import { type Host, type Scope, stateFolder } from "../system/host";
import { launcherFile } from "./launcher";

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
  /** The variables that scripts are to receive, if the client passes on only those that its entry lists. */
  variables: string[];
}

/** "broken": its program or script is gone. "by-hand": an entry of Skilldeck's name that Skilldeck did not write. */
export type Registration =
  { state: "registered" | "broken" | "by-hand" | "absent"; error?: undefined } | { state: "unreadable"; error: string };

/** The one that is running. In the editor that is Electron, which acts as Node when told to. */
export function currentRuntime(): Runtime {
  return {
    command: lastingPath(process.execPath),
    env: process.versions.electron ? { ELECTRON_RUN_AS_NODE: "1" } : undefined,
  };
}

/** Homebrew keeps each version in a folder that an upgrade removes, and keeps a link in `opt` to the current one. */
export function lastingPath(program: string): string {
  const linked = program.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");
  return existsSync(linked) ? linked : program;
}

/** The variables that a client must set when it starts Skilldeck. */
export function runtimeVariables(runtime: Runtime, host: Host): Record<string, string> {
  return { ...runtime.env, ...(host.env.SKILLDECK_HOME && { SKILLDECK_HOME: stateFolder(host) }) };
}

export function targetOf(client: Client, project: Project, scope: Scope): Target | undefined {
  const { host, folder, isHome } = project;
  const inProject = scope === "workspace";
  if (!client.mcp || (inProject && isHome)) return undefined;
  const file = fileToWrite(
    inProject ? (client.mcp.project ?? []).map((name) => join(folder, name)) : client.mcp.user(host),
  );
  if (file === undefined) return undefined;
  const variables = client.mcp.passedVariables ? scriptVariables(project) : [];
  return { id: `${client.id}${inProject ? "-project" : ""}`, client, scope, file, variables };
}

/** Every variable that a trusted config gives to any script. */
function scriptVariables(project: Project): string[] {
  const trusted = project.config().layers.flatMap(({ trusted, settings }) => (trusted && settings.tools) || []);
  const blocks = trusted.flatMap((tools) => [tools, ...Object.values(tools.scoped ?? {})]);
  return [...new Set(blocks.flatMap(({ env = [] }) => env))];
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
export function register(settings: Table, { client, variables }: Target, host: Host, runtime: Runtime): void {
  const { key, shape, extra, passedVariables } = client.mcp!;
  const existing = valueAt(settings, [key, SERVER_NAME]);
  if (existing !== undefined && !isOurs(existing, host)) return;
  const args = [launcherFile(host), "mcp", ...commandLine(existing).slice(3)];
  const env = runtimeVariables(runtime, host);
  const entry = tableAt(settings, [key, SERVER_NAME]);
  Object.assign(entry, existing ? {} : extra);
  Object.assign(
    entry,
    shape === "joined" ? { command: [runtime.command, ...args] } : { command: runtime.command, args },
  );
  if (Object.keys(env).length > 0) Object.assign(tableAt(entry, [shape === "joined" ? "environment" : "env"]), env);
  if (!passedVariables || variables.length === 0) return;
  const passed = listAt(entry, [passedVariables]);
  passed.push(...variables.filter((name) => !passed.includes(name)));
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

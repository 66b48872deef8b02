import { existsSync } from "node:fs";
import * as z from "zod";
import { findClient, installedClients, installedExtensions } from "../core/clients/choose";
import type { Client } from "../core/clients/client";
import { CLIENTS } from "../core/clients/clients";
import { launcherFile, placeServer } from "../core/clients/launcher";
import {
  currentRuntime,
  register,
  type Registration,
  registrationIn,
  type Runtime,
  type Target,
  targetOf,
  targetsOf,
  unregister,
} from "../core/clients/registration";
import { editSettings } from "../core/clients/settings/file";
import type { Table } from "../core/clients/settings/values";
import { nearest } from "../core/config/config";
import type { Project } from "../core/project";
import type { Scope } from "../core/skills/skill";
import type { Caller } from "../core/system/caller";
import { messageOf, UserError } from "../core/system/errors";
import { defineOperation } from "./operation";

const selection = z.object({
  /** A client's id, with "-project" for its file in the project. */
  clients: z.array(z.string()).default([]),
  scope: z.enum(["global", "workspace"]).optional(),
});
const dryRun = z.boolean().default(false);

export interface ListedTarget {
  id: string;
  client: string;
  label: string;
  scope: Scope;
  file: string;
  installed: boolean;
  /** False where the file's name or shape is second-hand. */
  confirmed: boolean;
  registered: boolean;
  state: Registration["state"];
  error?: string;
}

export interface TargetOutcome extends Pick<ListedTarget, "id" | "label" | "file"> {
  outcome: "added" | "removed" | "unchanged" | "failed";
  note?: string;
}

/** Every file in which a client could list Skilldeck's server. It never throws for one that is malformed. */
export const listRegistrations = defineOperation(selection, (project, { clients, scope }, caller) => {
  const installed = installedClients(project.host, caller);
  const targets = everyTarget(project, clients, scope, caller).map((target): ListedTarget => {
    const { id, client, scope, file } = target;
    const { state, error } = registrationIn(target, project.host);
    return {
      id,
      client: client.id,
      label: client.label,
      scope,
      file,
      installed: installed.includes(client),
      confirmed: !client.mcp!.unconfirmed,
      registered: state === "registered" || state === "by-hand",
      state,
      error,
    };
  });
  return { targets };
});

/** With no clients: those in the config, or else those installed. The runtime is the running one unless given. */
export const addRegistrations = defineOperation(
  selection.extend({ every: z.boolean().default(false), program: z.string().optional(), dryRun }),
  async (project, { clients, scope, every, program, dryRun }, caller) => {
    const { host } = project;
    const configured = nearest(project.config().layers, (settings) => settings.clients);
    const targets = every
      ? CLIENTS.flatMap((client) => usualTarget(client, project, scope) ?? [])
      : namedTargets(project, clients.length > 0 ? clients : (configured ?? ["all"]), scope, caller);
    if (targets.length === 0) {
      throw new UserError("no-client", 'No client is installed here. Name one with --clients; "mcp list" shows them.');
    }
    const runtime: Runtime = program ? { command: program } : currentRuntime();
    if (!dryRun) await placeServer(host);
    const change = (settings: Table, target: Target): void => register(settings, target, host, runtime);
    const outcomes = await editEach(project, targets, change, "added", dryRun);
    return { dry_run: dryRun, command: [runtime.command, launcherFile(host), "mcp"], targets: outcomes };
  },
);

/** With no clients: wherever Skilldeck has registered. */
export const removeRegistrations = defineOperation(
  selection.extend({ dryRun }),
  async (project, { clients, scope, dryRun }, caller) => {
    const targets = everyTarget(project, clients, scope, caller).filter(
      (target) => registrationIn(target, project.host).state !== "absent",
    );
    const change = (settings: Table, target: Target): void => unregister(settings, target, project.host);
    return { dry_run: dryRun, targets: await editEach(project, targets, change, "removed", dryRun) };
  },
);

/** For the editor's start: renews the copy of the server, and each entry whose runtime an update has moved. */
export const renewRegistrations = defineOperation(z.object({}), async (project, _input, caller) => {
  const { host } = project;
  if (!existsSync(launcherFile(host))) return { targets: [] };
  await placeServer(host);
  const broken = everyTarget(project, [], undefined, caller).filter(
    (target) => target.scope === "global" && registrationIn(target, host).state === "broken",
  );
  const change = (settings: Table, target: Target): void => register(settings, target, host, currentRuntime());
  return { targets: await editEach(project, broken, change, "added", false) };
});

/** Both files of each client named, or of every client. */
function everyTarget(project: Project, ids: string[], scope: Scope | undefined, caller: Caller): Target[] {
  const targets = (ids.length === 0 || ids.includes("all") ? CLIENTS.map(({ id }) => id) : ids).flatMap((id) =>
    id.endsWith("-project") ? namedTargets(project, [id], undefined, caller) : targetsOf(findClient(id), project),
  );
  return targets.filter((target) => target.scope === (scope ?? target.scope));
}

function namedTargets(project: Project, ids: string[], scope: Scope | undefined, caller: Caller): Target[] {
  return ids.flatMap((id) => {
    if (id === "all") {
      // The extension gives VS Code the server by itself, and a second would offer each tool twice.
      const hasExtension =
        caller.surface === "editor" || installedExtensions(project.host).some((name) => name.startsWith("skilldeck."));
      return installedClients(project.host, caller)
        .filter((client) => client.id !== "vscode" || !hasExtension)
        .flatMap((client) => usualTarget(client, project, scope) ?? []);
    }
    const client = findClient(id.replace(/-project$/, ""));
    const target = usualTarget(client, project, id.endsWith("-project") ? "workspace" : scope);
    if (target) return [target];
    const where = client.mcp ? " in a project. Leave out --project" : "";
    throw new UserError("no-target", `${client.label} has no known file for MCP servers${where}.`);
  });
}

function usualTarget(client: Client, project: Project, scope: Scope | undefined): Target | undefined {
  return targetOf(client, project, scope ?? (project.isHome ? undefined : client.mcp?.usual) ?? "global");
}

async function editEach(
  project: Project,
  targets: Target[],
  change: (settings: Table, target: Target) => void,
  done: "added" | "removed",
  dryRun: boolean,
): Promise<TargetOutcome[]> {
  const outcomes: TargetOutcome[] = [];
  for (const target of targets) {
    const { id, file, client } = target;
    const place = { id, label: client.label, file };
    try {
      const changed = await editSettings(project, file, (settings) => change(settings, target), dryRun);
      outcomes.push({
        ...place,
        outcome: changed ? done : "unchanged",
        note: noteOn(target, project, changed && done === "added"),
      });
    } catch (error) {
      outcomes.push({ ...place, outcome: "failed", note: messageOf(error) });
    }
  }
  return outcomes;
}

function noteOn(target: Target, { host }: Project, wasAdded: boolean): string | undefined {
  if (registrationIn(target, host).state === "by-hand")
    return "Skilldeck did not write this entry, so it was left alone.";
  if (!wasAdded) return undefined;
  if (target.client.mcp!.unconfirmed) return `That ${target.client.label} reads this file is unconfirmed.`;
  return target.scope === "workspace"
    ? "The entry holds this machine's paths, so keep it out of version control."
    : undefined;
}

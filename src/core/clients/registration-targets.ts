import { CLIENTS } from "../known-clients/all";
import { findClient, installedClients, installedExtensions } from "../known-clients/choose";
import type { Client } from "../known-clients/client";
import type { Project } from "../project/project";
import { editSettings } from "../settings/file";
import type { Table } from "../settings/values";
import type { Caller } from "../system/caller";
import { messageOf, UserError } from "../system/errors";
import type { Host, Scope } from "../system/host";
import { type Registration, registrationIn, type Target, targetOf, targetsOf } from "./registration";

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

/** Both files of each client named, or of every client. */
export function everyTarget(project: Project, ids: string[], scope: Scope | undefined, caller: Caller): Target[] {
  const targets = (ids.length === 0 || ids.includes("all") ? CLIENTS.map(({ id }) => id) : ids).flatMap((id) =>
    id.endsWith("-project") ? namedTargets(project, [id], undefined, caller) : targetsOf(findClient(id), project),
  );
  return targets.filter((target) => target.scope === (scope ?? target.scope));
}

export function namedTargets(project: Project, ids: string[], scope: Scope | undefined, caller: Caller): Target[] {
  return ids.flatMap((id) => {
    if (id === "all") {
      return installedClients(project.host, caller)
        .filter((client) => !extensionServes(client, project.host, caller))
        .flatMap((client) => usualTarget(client, project, scope) ?? []);
    }
    const client = findClient(id.replace(/-project$/, ""));
    const target = usualTarget(client, project, id.endsWith("-project") ? "workspace" : scope);
    if (target) return [target];
    const where = client.mcp ? " in a project" : "";
    throw new UserError("no-target", `${client.label} has no known file for MCP servers${where}.`);
  });
}

/** The extension gives VS Code the server by itself, and a second one would offer each tool twice. */
export function extensionServes({ id }: Client, host: Host, { surface }: Caller): boolean {
  return (
    id === "vscode" && (surface === "editor" || installedExtensions(host).some((name) => name.startsWith("skilldeck.")))
  );
}

export function usualTarget(client: Client, project: Project, scope: Scope | undefined): Target | undefined {
  return targetOf(client, project, scope ?? (project.isHome ? undefined : client.mcp?.usual) ?? "global");
}

export async function editEach(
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

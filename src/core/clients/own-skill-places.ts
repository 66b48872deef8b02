import { dirname, join } from "node:path";
import { CLIENTS } from "../known-clients/all";
import { findClient } from "../known-clients/choose";
import type { Client } from "../known-clients/client";
import type { Project } from "../project/project";
import { refuseOutsideLink } from "../project/user-files";
import { DEFAULT_SKILL_FOLDER } from "../skills/roots";
import { OWN_SKILL_NAME } from "../skills/skill";
import { messageOf, UserError } from "../system/errors";
import type { Scope } from "../system/host";
import type { NextStep } from "../system/next-step";
import { isInside } from "../system/paths";
import { type Copy, copyAt, type Mode, placeCopy, removeCopy } from "./own-skill";
import { ClientSetup } from "./setup";

const UNIVERSAL = "universal";

interface Selection {
  clients: string[];
  scope?: Scope;
  folder?: string;
}

interface Place {
  path: string;
  scope: Scope;
  /** The ids of the clients that read the folder. */
  clients: string[];
}

export interface CopyOutcome extends Place {
  mode: Mode;
  outcome: "installed" | "renewed" | "removed" | "unchanged" | "failed";
  note?: string;
}

export async function changeEach(
  project: Project,
  places: Place[],
  { overwrite, dryRun }: { overwrite: boolean; dryRun: boolean },
  decide: (copy: Copy | undefined) => Mode | "remove" | undefined,
): Promise<{ dry_run: boolean; copies: CopyOutcome[]; next_steps: NextStep[] }> {
  const next_steps: NextStep[] = [];
  const copies: CopyOutcome[] = [];
  for (const { path, scope, clients } of places) {
    const result: CopyOutcome = { path, scope, clients, mode: "copy", outcome: "unchanged" };
    copies.push(result);
    try {
      if (scope === "workspace") refuseOutsideLink(project, dirname(path));
      const copy = copyAt(project, path);
      const action = decide(copy);
      result.mode = action && action !== "remove" ? action : copy!.mode;
      if (!action) continue;
      if (copy?.state === "edited" && !overwrite)
        throw new UserError("edited", "It is not as Skilldeck wrote it, so it was left alone.").suggest(
          action === "remove" ? "uninstallOwnSkill" : "refreshOwnSkill",
          { folder: dirname(path), overwrite: true },
          action === "remove" ? "Delete It Anyway" : "Replace It",
        );
      if (!dryRun) await (action === "remove" ? removeCopy(project, path) : placeCopy(project, path, action));
      result.outcome = action === "remove" ? "removed" : copy ? "renewed" : "installed";
    } catch (error) {
      Object.assign(result, { outcome: "failed", note: messageOf(error) });
      if (error instanceof UserError) next_steps.push(...error.nextSteps);
    }
  }
  return { dry_run: dryRun, copies, next_steps };
}

export function copiesIn(project: Project, { clients, scope, folder }: Selection): (Place & Copy)[] {
  const readers = readersByRoot(project);
  const scopeOf = (root: string): Scope => (!project.isHome && isInside(project.folder, root) ? "workspace" : "global");
  const isNamed = clients.length > 0 && !clients.includes("all");
  const scopes: Scope[] = scope ? [scope] : ["global", "workspace"];
  const named = isNamed ? scopes.flatMap((one) => clients.map((id) => rootFor(project, id, one, true))) : undefined;
  const roots = folder ? [folder] : (named ?? [...readers.keys()].filter((root) => scopes.includes(scopeOf(root))));
  return [...new Set(roots)].flatMap((root) => {
    const place = placeIn(root, scopeOf(root), readers);
    const copy = copyAt(project, place.path);
    return copy ? [{ ...place, ...copy }] : [];
  });
}

/** `.agents/skills` serves most clients with one copy. One that the person named gets a user folder of its own. */
export function rootFor(project: Project, id: string, scope: Scope, isNamed: boolean): string {
  const shared = join(scope === "global" ? project.host.home : project.folder, DEFAULT_SKILL_FOLDER);
  if (id === UNIVERSAL) return shared;
  const client = findClient(id);
  if (!client.folders) throw new UserError("no-target", `${client.label} has no known folder for skills.`);
  const isShared = rootsOf(client, project).includes(shared) && !(isNamed && scope === "global");
  return isShared ? shared : new ClientSetup(client, project).ownRoot(scope);
}

export function placeIn(root: string, scope: Scope, readers: Map<string, string[]>): Place {
  return { path: join(root, OWN_SKILL_NAME), scope, clients: readers.get(root) ?? [] };
}

export function readersByRoot(project: Project): Map<string, string[]> {
  const readers = new Map<string, string[]>();
  for (const client of CLIENTS) {
    for (const root of rootsOf(client, project)) readers.set(root, [...(readers.get(root) ?? []), client.id]);
  }
  return readers;
}

function rootsOf({ folders }: Client, { host, folder, isHome }: Project): string[] {
  return folders ? [...folders.user(host), ...(isHome ? [] : folders.project.map((name) => join(folder, name)))] : [];
}

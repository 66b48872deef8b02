import { dirname, join } from "node:path";
import * as z from "zod";
import { findClient, installedClients } from "../core/clients/choose";
import type { Client } from "../core/clients/client";
import { CLIENTS, MAIN_CLIENTS } from "../core/clients/clients";
import { type Copy, copyAt, type Mode, OWN_SKILL_NAME, placeCopy, removeCopy } from "../core/clients/own-skill";
import { refuseOutsideLink } from "../core/clients/settings/file";
import { ClientSetup } from "../core/clients/setup";
import type { Project } from "../core/project";
import { DEFAULT_SKILL_FOLDER } from "../core/skills/roots";
import type { Scope } from "../core/skills/skill";
import { requireConsent } from "../core/system/caller";
import { messageOf, UserError } from "../core/system/errors";
import { isInside } from "../core/system/paths";
import { defineOperation } from "./operation";

const UNIVERSAL = "universal";

const selection = z.object({
  clients: z.array(z.string()).default([]),
  scope: z.enum(["global", "workspace"]).optional(),
  /** A skills folder of the person's own choice, as an absolute path. */
  folder: z.string().optional(),
});
const changing = selection.extend({
  /** Also replace or remove a copy that somebody has edited. */
  overwrite: z.boolean().default(false),
  dryRun: z.boolean().default(false),
});
const placing = changing.extend({ mode: z.enum(["copy", "link"]).optional() });

type Selection = z.output<typeof selection>;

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

/** Each copy of Skilldeck's own skill, for the user and in this project. */
export const listOwnSkill = defineOperation(selection, (project, input) => ({ copies: copiesIn(project, input) }));

/** With no clients: for those installed, in as few folders as they allow. It asks first if that is more than one. */
export const installOwnSkill = defineOperation(
  placing.extend({ every: z.boolean().default(false) }),
  async (project, { clients, scope = "global", folder, every, mode = "copy", ...options }, caller) => {
    const isNamed = clients.length > 0 && !clients.includes("all");
    const chosen = every ? MAIN_CLIENTS : installedClients(project.host, caller);
    const ids = isNamed ? clients : chosen.filter(({ folders }) => folders).map(({ id }) => id);
    const roots = folder ? [folder] : ids.map((id) => rootFor(project, id, scope, isNamed));
    if (roots.length === 0)
      throw new UserError("no-client", "No client is installed here. Name one with --agent, or use --all.");
    const readers = readersByRoot(project);
    const places = [...new Set(roots)].map((root) => placeIn(root, scope, readers));
    if (places.length > 1 && !isNamed && !every && !options.dryRun) {
      const detail = places.map(({ path }) => path).join("\n");
      await requireConsent(caller, { title: "Put Skilldeck's skill into these folders?", detail, action: "Install" });
    }
    return changeEach(project, places, options, (copy) =>
      copy?.state === "current" && copy.mode === mode ? undefined : mode,
    );
  },
);

/** Each copy stays a copy, and each link a link, unless `mode` says otherwise. */
export const refreshOwnSkill = defineOperation(placing, (project, { mode, ...input }) =>
  changeEach(project, copiesIn(project, { ...input, scope: input.scope ?? "global" }), input, (copy) =>
    copy!.state === "current" && copy!.mode === (mode ?? copy!.mode) ? undefined : (mode ?? copy!.mode),
  ),
);

export const uninstallOwnSkill = defineOperation(changing, (project, input) =>
  changeEach(project, copiesIn(project, { ...input, scope: input.scope ?? "global" }), input, () => "remove"),
);

async function changeEach(
  project: Project,
  places: Place[],
  { overwrite, dryRun }: { overwrite: boolean; dryRun: boolean },
  decide: (copy: Copy | undefined) => Mode | "remove" | undefined,
): Promise<{ dry_run: boolean; copies: CopyOutcome[] }> {
  const copies: CopyOutcome[] = [];
  for (const { path, scope, clients } of places) {
    const result: CopyOutcome = { path, scope, clients, mode: "copy", outcome: "unchanged" };
    copies.push(result);
    try {
      if (scope === "workspace") refuseOutsideLink(project, dirname(path));
      const copy = copyAt(project.host, path);
      const action = decide(copy);
      result.mode = action && action !== "remove" ? action : copy!.mode;
      if (!action) continue;
      if (copy?.state === "edited" && !overwrite)
        throw new UserError("edited", "It is not as Skilldeck wrote it, so it was left alone. --force overrides that.");
      if (!dryRun) await (action === "remove" ? removeCopy(project, path) : placeCopy(project, path, action));
      result.outcome = action === "remove" ? "removed" : copy ? "renewed" : "installed";
    } catch (error) {
      Object.assign(result, { outcome: "failed", note: messageOf(error) });
    }
  }
  return { dry_run: dryRun, copies };
}

function copiesIn(project: Project, { clients, scope, folder }: Selection): (Place & Copy)[] {
  const readers = readersByRoot(project);
  const scopeOf = (root: string): Scope => (!project.isHome && isInside(project.folder, root) ? "workspace" : "global");
  const isNamed = clients.length > 0 && !clients.includes("all");
  const scopes: Scope[] = scope ? [scope] : ["global", "workspace"];
  const named = isNamed ? scopes.flatMap((one) => clients.map((id) => rootFor(project, id, one, true))) : undefined;
  const roots = folder ? [folder] : (named ?? [...readers.keys()].filter((root) => scopes.includes(scopeOf(root))));
  return [...new Set(roots)].flatMap((root) => {
    const place = placeIn(root, scopeOf(root), readers);
    const copy = copyAt(project.host, place.path);
    return copy ? [{ ...place, ...copy }] : [];
  });
}

/** `.agents/skills` serves most clients with one copy. One that the person named gets a user folder of its own. */
function rootFor(project: Project, id: string, scope: Scope, isNamed: boolean): string {
  const shared = join(scope === "global" ? project.host.home : project.folder, DEFAULT_SKILL_FOLDER);
  if (id === UNIVERSAL) return shared;
  const client = findClient(id);
  if (!client.folders) throw new UserError("no-target", `${client.label} has no known folder for skills.`);
  const isShared = rootsOf(client, project).includes(shared) && !(isNamed && scope === "global");
  return isShared ? shared : new ClientSetup(client, project).ownRoot(scope);
}

function placeIn(root: string, scope: Scope, readers: Map<string, string[]>): Place {
  return { path: join(root, OWN_SKILL_NAME), scope, clients: readers.get(root) ?? [] };
}

function readersByRoot(project: Project): Map<string, string[]> {
  const readers = new Map<string, string[]>();
  for (const client of CLIENTS) {
    for (const root of rootsOf(client, project)) readers.set(root, [...(readers.get(root) ?? []), client.id]);
  }
  return readers;
}

function rootsOf({ folders }: Client, { host, folder, isHome }: Project): string[] {
  return folders ? [...folders.user(host), ...(isHome ? [] : folders.project.map((name) => join(folder, name)))] : [];
}

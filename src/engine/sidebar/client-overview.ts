import { forecast } from "../../core/clients/catalog";
import { connectionsFile } from "../../core/clients/connections";
import { explain, type Explanation } from "../../core/clients/explain";
import { fitsFile } from "../../core/clients/fit";
import { ClientSetup } from "../../core/clients/setup";
import { Survey } from "../../core/clients/survey";
import { clientsToReport, findClient } from "../../core/known-clients/choose";
import type { Client } from "../../core/known-clients/client";
import type { Project } from "../../core/project/project";
import { connectionStatus } from "../../operations/clients/connect";
import type { Catalog, ClientOverview, Shortfall } from "../../protocol/clients";
import { idOf, Ids } from "./ids";
import type { Sidebar } from "./sidebar";
import { skillId } from "./skill-list";

export const listedCatalogs = new Ids<{ project: Project; client: string }>();

/** For each installed or connected client: its connection, the skills that it lacks and why, and its catalog. */
export async function clientOverviews(sidebar: Sidebar): Promise<ClientOverview[]> {
  const { workspace, caller, watcher } = sidebar;
  const { host, projects } = workspace;
  for (const { path } of [connectionsFile(host), fitsFile(host)]) watcher.entry(path);
  const statuses = (await connectionStatus.run(workspace.first, {}, caller)).clients;
  const clients = new Set([...clientsToReport([], host, caller), ...statuses.map(({ client }) => findClient(client))]);
  const surveys = await Promise.all(projects.map(async (project) => new Survey(project, await project.library())));
  const overviews: ClientOverview[] = [];
  for (const client of clients) {
    for (const project of projects) for (const { file } of new ClientSetup(client, project).layers) watcher.entry(file);
    const status = statuses.find((one) => one.client === client.id);
    const connection = status && {
      state: status.state,
      hooks: status.hooks.map(({ moment, last_fired }) => ({ moment, lastFired: last_fired })),
      todo: status.todo,
      limits: status.limits,
    };
    overviews.push({ id: client.id, label: client.label, connection, ...libraryIn(client, surveys) });
  }
  return overviews;
}

/** A global skill is one row, so it is counted once, as the first of the window's folders has it. */
function libraryIn(
  client: Client,
  surveys: Survey[],
): Pick<ClientOverview, "skills" | "loaded" | "shortfalls" | "catalogs"> {
  const counted = new Set<string>();
  const shortfalls = new Map<string, Shortfall>();
  const catalogs: Catalog[] = [];
  let [skills, loaded] = [0, 0];
  for (const survey of client.folders ? surveys : []) {
    const { project, library } = survey;
    const view = survey.view(client);
    const catalog = client.catalog && forecast(view, client.catalog);
    let [cut, moved] = [0, 0];
    for (const skill of library.skills.filter(({ shadowedBy }) => !shadowedBy)) {
      const explanation = explain(view, catalog, skill);
      const { status, reason, remedy } = explanation;
      const kind = shortfallOf(explanation, skill.enabled);
      if (kind === "cut") cut++;
      if (kind === "moved") moved++;
      const row = skillId(project, skill);
      if (counted.has(row)) continue;
      counted.add(row);
      if (skill.enabled) skills++;
      if (skill.enabled && ["loads", "cut", "hidden"].includes(status)) loaded++;
      if (!kind) continue;
      const id = idOf(client.id, reason);
      if (!shortfalls.has(id))
        shortfalls.set(id, {
          id,
          kind,
          reason,
          skills: [],
          linkable: status === "not-found" && remedy?.action === "enable",
        });
      shortfalls.get(id)!.skills.push(row);
    }
    if (!client.catalog || catalog?.limit === undefined) continue;
    catalogs.push({
      id: listedCatalogs.add({ project, client: client.id }, project.folder, client.id),
      folder: surveys.length > 1 ? project.name : undefined,
      needed: catalog.needed,
      limit: catalog.limit,
      unit: client.catalog.unit,
      cut,
      canFit: catalog.needed > catalog.limit && client.offSwitch !== undefined,
      moved,
      notes: [client.catalog.note?.(view.setup.setting) ?? [], ...view.setup.problems].flat(),
    });
  }
  const largestFirst = [...shortfalls.values()].sort((left, right) => right.skills.length - left.skills.length);
  return { skills, loaded, shortfalls: largestFirst, catalogs };
}

/** What the user has switched off, in Skilldeck or in the client, is no shortfall. */
function shortfallOf({ status, setBy }: Explanation, enabled: boolean): Shortfall["kind"] | undefined {
  if (setBy === "fit") return "moved";
  if (status === "cut") return "cut";
  if (!enabled) return undefined;
  if (status === "unknown") return "uncertain";
  return ["not-found", "skipped", "shadowed"].includes(status) ? "not-loaded" : undefined;
}

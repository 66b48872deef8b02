import { installedClients } from "../../core/clients/choose";
import { fitsFile } from "../../core/clients/fit";
import { ClientSetup } from "../../core/clients/setup";
import type { Project } from "../../core/project";
import { fitBudget, forecastBudget, undoBudget } from "../../operations/budget";
import { switchInClients } from "../../operations/client-switches";
import { fixForClient, whySkill } from "../../operations/why";
import type { Catalog } from "../../protocol/clients";
import { countUsage } from "../commands/budget";
import { notify } from "../messages";
import type { Handlers, Sidebar } from "./sidebar";

const MAX_NAMED_CUTS = 50;

export const clientHandlers = {
  async skillClients({ session, list }, { skill: id }) {
    const { project, skill } = list.skills.require(id);
    const { clients } = await whySkill(project, { name: skill.path }, session.caller);
    return clients.map(({ client, label, status, reason, fix, action }) => ({
      id: client,
      label,
      status,
      reason,
      fixable: action !== null,
      advice: action ? undefined : fix?.replace(skill.file, "SKILL.md"),
    }));
  },

  async switchInClient({ session, list }, { skill: id, client, enabled }) {
    const { project, skill } = list.skills.require(id);
    const { clients } = await switchInClients(
      project,
      { names: [skill.path], clients: [client], enabled },
      session.caller,
    );
    tell(clients.flatMap(({ notes }) => notes));
  },

  fixForClient({ session, list }, { skill: id, client }) {
    const { project, skill } = list.skills.require(id);
    return fixForClient(project, { name: skill.path, client }, session.caller);
  },

  /** The fullest first. */
  async catalogs(sidebar) {
    const catalogs: Catalog[] = [];
    for (const project of sidebar.session.workspace.projects) catalogs.push(...(await catalogsOf(sidebar, project)));
    return catalogs.sort((left, right) => right.needed / right.limit - left.needed / left.limit);
  },

  async fitCatalog({ session, catalogs }, { catalog }) {
    const { project, client } = catalogs.require(catalog);
    const { clients, notes } = await fitBudget(project, { clients: [client] }, session.caller);
    if (clients.length === 0) tell(notes);
  },

  undoFit({ session, catalogs }, { catalog }) {
    const { project, client } = catalogs.require(catalog);
    return undoBudget(project, { clients: [client] }, session.caller);
  },

  countUses: ({ session }) => countUsage(session),
} satisfies Partial<Handlers>;

async function catalogsOf(sidebar: Sidebar, project: Project): Promise<Catalog[]> {
  const { caller, workspace } = sidebar.session;
  followSettings(sidebar, project);
  const { clients } = await forecastBudget(project, {}, caller);
  const fits = (await undoBudget(project, { dryRun: true }, caller)).clients;
  return clients.flatMap(({ client, label, needed, limit, unit, cut, can_fit, notes }) => {
    if (needed === null || limit === null) return [];
    return {
      id: sidebar.catalogs.add({ project, client }, project.folder, client),
      label: workspace.projects.length > 1 ? `${label} in ${project.name}` : label,
      needed,
      limit,
      unit,
      cut: cut.length,
      firstCut: cut.slice(0, MAX_NAMED_CUTS).map(({ name, loses }) => ({ name, loses })),
      canFit: can_fit,
      fitted: fits.flatMap((fit) => (fit.client === client ? fit.switched_on : [])).length,
      notes,
    };
  });
}

function followSettings({ session, watcher }: Sidebar, project: Project): void {
  watcher.entry(fitsFile(project.host).path);
  for (const client of installedClients(project.host, session.caller)) {
    for (const { file } of new ClientSetup(client, project).layers) watcher.entry(file);
  }
}

function tell(notes: string[]): void {
  if (notes.length > 0) notify("info", notes.join(" "));
}

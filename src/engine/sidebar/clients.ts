import type { Switching } from "../../core/clients/switching";
import { findClient } from "../../core/known-clients/choose";
import type { Project } from "../../core/project/project";
import { requireConsent } from "../../core/system/caller";
import { count } from "../../core/system/text";
import { undoBudget } from "../../operations/clients/budget";
import { switchInClients } from "../../operations/clients/switches";
import { type ClientVerdict, fixForClient, whySkill } from "../../operations/clients/why";
import type { Editor } from "../editor";
import { refOf } from "../project-ref";
import { clientOverviews, listedCatalogs } from "./client-overview";
import type { Handlers, Sidebar } from "./sidebar";

export const clientHandlers = {
  clients: clientOverviews,

  async skillClients({ caller, list }, { skill: id }) {
    const { project, skill } = list.skills.require(id);
    const { clients } = await whySkill.run(project, { name: skill.path }, caller);
    return clients.map((verdict) => ({
      id: verdict.client,
      label: verdict.label,
      status: verdict.status,
      reason: verdict.reason,
      remedy: remedyFor(verdict),
      advice: verdict.fix?.replace(skill.file, "SKILL.md"),
      observed: verdict.observed,
    }));
  },

  async switchInClient(sidebar, { skill: id, client, enabled }) {
    const { editor, caller, list } = sidebar;
    const { project, skill } = list.skills.require(id);
    const input = { names: [skill.path], clients: [client], enabled };
    // A switch that was refused has changed nothing on disk, and must still spring back.
    const { clients } = await switchInClients
      .run(project, input, caller)
      .finally(() => editor.postToPage({ kind: "stale" }));
    reportSwitching(sidebar, project, { clients, next_steps: [] });
  },

  async fixForClient({ editor, caller, list }, { skill: id, client }) {
    const { project, skill } = list.skills.require(id);
    const [verdict] = (await whySkill.run(project, { name: skill.path, clients: [client] }, caller)).clients;
    if (verdict?.action === "fit") return startFit(editor, project, client, [skill.path]);
    return fixForClient.run(project, { name: skill.path, client }, caller);
  },

  /** A global skill gets its link in the client's global folder, and a project's skill gets it in that project. */
  async linkSkills(sidebar, { client, skills: ids }) {
    const { workspace, caller, list } = sidebar;
    const listed = ids.map((id) => list.skills.require(id));
    const { label, catalog } = findClient(client);
    const limit = catalog ? ` ${label} cuts its list of skills if that gets too long, and Fit can then make room.` : "";
    await requireConsent(caller, {
      title: `Make ${label} load ${count(ids.length, "more skill")}?`,
      detail: `Each skill stays where it is, and gets a link in the folder that ${label} reads.${limit}`,
      action: "Link",
    });
    for (const project of workspace.projects) {
      for (const scope of ["global", "workspace"]) {
        const names = listed.flatMap((one) =>
          one.project === project && one.skill.scope === scope ? one.skill.path : [],
        );
        const input = { names, clients: [client], enabled: true, everywhere: scope === "global" };
        if (names.length > 0) reportSwitching(sidebar, project, await switchInClients.run(project, input, caller));
      }
    }
  },

  connect: ({ editor }, { client }) => editor.runCommand("skilldeck.connect", { clients: client && [client] }),
  disconnect: ({ editor }, { client }) => editor.runCommand("skilldeck.disconnect", { clients: [client] }),

  fitCatalog({ editor }, { catalog }) {
    const { project, client } = listedCatalogs.require(catalog);
    return startFit(editor, project, client, []);
  },

  undoFit({ caller }, { catalog }) {
    const { project, client } = listedCatalogs.require(catalog);
    return undoBudget.run(project, { clients: [client] }, caller);
  },

  countUses: ({ editor }) => editor.runCommand("skilldeck.countUsage"),
} satisfies Partial<Handlers>;

/** Says what a client could not do, or what came of it, and offers the next steps. */
export function reportSwitching(
  { editor }: Sidebar,
  project: Project,
  { clients, next_steps, notes = [] }: Switching & { notes?: string[] },
): void {
  const sentences = [...notes, ...clients.flatMap((client) => client.notes)];
  if (sentences.length === 0) return;
  const level = clients.some(({ outcome }) => outcome === "failed") ? "warning" : "info";
  void editor.notifyWithSteps(level, sentences.join(" "), next_steps, refOf(project));
}

/** A switch that the user set is not a fault, so it gets no "Fix". Where it is off, the checkbox is the way back. */
function remedyFor({ action, set_by, status }: ClientVerdict): string | undefined {
  if (!action || (set_by === "user" && status === "off")) return undefined;
  if (set_by) return set_by === "fit" ? "Put it back" : "Show it to the model";
  return action === "fit" ? "Make room…" : "Fix";
}

function startFit(editor: Editor, project: Project, client: string, keep: string[]): Promise<void> {
  const target = { project: refOf(project), input: { clients: [client], keep } };
  return editor.runCommand("skilldeck.fitBudget", target);
}

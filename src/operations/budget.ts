import * as z from "zod";
import { forecast, type Loss } from "../core/clients/catalog";
import { clientsNamed, clientsToReport, findClient, installedClients } from "../core/clients/choose";
import type { CatalogRules } from "../core/clients/client";
import { applyFit, type FitPlan, planFit, undoFits } from "../core/clients/fit";
import { Survey } from "../core/clients/survey";
import { type Question, requireConsent } from "../core/system/caller";
import { count, formatNumber } from "../core/system/text";
import { recordedUsage } from "../core/usage/store";
import { defineOperation } from "./operation";

const SKILLS_SHOWN = 40;
const clientIds = z.array(z.string()).default([]);

export interface ClientBudget {
  client: string;
  label: string;
  installed: boolean;
  unit: CatalogRules["unit"];
  /** Null where there is none, or none is known. */
  limit: number | null;
  /** What the catalog would take with nothing cut, and what the client sends. Null where its form is unknown. */
  needed: number | null;
  size: number | null;
  over: boolean;
  /** How many of the user's skills it lists. */
  skills: number | null;
  cut: { name: string; path: string; loses: Loss }[];
  /** Whether `fitBudget` can help, which takes a switch in the client's settings. */
  can_fit: boolean;
  notes: string[];
  observed_on: string | null;
}

export const forecastBudget = defineOperation(z.object({ clients: clientIds }), async (project, input, caller) => {
  const chosen = clientsToReport(input.clients, project.host, caller);
  const installed = installedClients(project.host, caller);
  const survey = new Survey(project, await project.library({ progress: caller.progress }));
  const clients: ClientBudget[] = [];
  for (const client of chosen) {
    const { id, label, catalog: rules, offSwitch, observedOn } = client;
    const view = rules && (await survey.view(client));
    const catalog = view && forecast(view, rules);
    const losses = [...(catalog?.losses ?? [])];
    const over = catalog?.limit !== undefined && catalog.needed > catalog.limit;
    clients.push({
      client: id,
      label,
      installed: installed.includes(client),
      unit: rules?.unit ?? "characters",
      limit: catalog?.limit ?? null,
      needed: catalog?.needed ?? null,
      size: catalog?.size ?? null,
      over,
      skills: catalog?.costs.size ?? null,
      cut: losses.map(([{ name, found }, loses]) => ({ name, path: found.path, loses })),
      can_fit: over && offSwitch !== undefined,
      notes: view ? [rules.note?.(view.setup.setting) ?? [], ...view.setup.problems].flat() : [],
      observed_on: observedOn ?? null,
    });
  }
  return { clients };
});

/** Shows what would go and asks, then switches the least used skills off in each client that is over its limit. */
export const fitBudget = defineOperation(
  z.object({
    clients: clientIds,
    /** Skills that stay on, whatever their use. */
    keep: z.array(z.string()).default([]),
    everywhere: z.boolean().default(false),
    dryRun: z.boolean().default(false),
  }),
  async (project, { clients: ids, keep, everywhere, dryRun }, caller) => {
    const clients = clientsNamed(ids.length > 0 ? ids : ["all"], project.host, caller);
    const library = await project.library({ progress: caller.progress });
    const kept = new Set(keep.map((name) => library.find(name)));
    const reachable = library.offered.filter((skill) => !kept.has(skill));
    const survey = new Survey(project, library);
    const usage = recordedUsage(project.host);
    const plans: FitPlan[] = [];
    const notes = clients.length === 0 ? ["No client is installed here. Name one with --client."] : [];
    for (const client of clients) {
      const { catalog: rules, offSwitch, label } = client;
      if (!rules) continue;
      const view = await survey.view(client);
      const catalog = forecast(view, rules);
      if (catalog.limit === undefined || catalog.needed <= catalog.limit) continue;
      if (!offSwitch || offSwitch.shape === "header") {
        notes.push(`${label} is over its limit, but has no switch that Skilldeck can write.`);
        continue;
      }
      const plan = planFit({ view, offSwitch, catalog, reachable, usage, everywhere });
      if (plan.needed > catalog.limit) notes.push(`${label} stays over its limit: Skilldeck may not switch the rest.`);
      if (plan.skills.length > 0) plans.push(plan);
    }
    if (plans.length > 0 && usage.size === 0)
      notes.push(
        'No use is on record, so the longest go first. "skilldeck trace" counts the uses in your transcripts.',
      );

    for (const plan of plans) await applyFit(project, plan, true);
    if (!dryRun && plans.length > 0) {
      await requireConsent(caller, fitQuestion(plans, notes));
      for (const plan of plans) await applyFit(project, plan, false);
    }
    return {
      dry_run: dryRun,
      clients: plans.map(({ client, scope, skills, needed, registers, changes }) => ({
        client,
        label: findClient(client).label,
        everywhere: scope === "global",
        switched_off: skills,
        needed,
        registers_mcp: registers,
        files: [...changes.keys()],
      })),
      notes,
    };
  },
);

/** Takes back every fit that holds in this project. */
export const undoBudget = defineOperation(
  z.object({ clients: clientIds, dryRun: z.boolean().default(false) }),
  async (project, { clients, dryRun }) => {
    const ids = clients.includes("all") ? [] : clients.map((id) => findClient(id).id);
    const undone = await undoFits(
      project,
      (fit) => (ids.length === 0 || ids.includes(fit.client)) && (fit.project ?? project.folder) === project.folder,
      dryRun,
    );
    return {
      dry_run: dryRun,
      clients: undone.map(({ client, skills, files }) => ({
        client,
        label: findClient(client).label,
        switched_on: skills,
        files: Object.keys(files),
      })),
    };
  },
);

function fitQuestion(plans: FitPlan[], notes: string[]): Question {
  const lines = plans.flatMap(({ client, scope, skills, registers, changes }) => [
    `${findClient(client).label}, ${scope === "global" ? "in every project" : "in this project"}:`,
    ...skills.slice(0, SKILLS_SHOWN).map(({ name, uses }) => `  ${name} (${count(uses, "use")})`),
    ...(skills.length > SKILLS_SHOWN ? [`  and ${formatNumber(skills.length - SKILLS_SHOWN)} more`] : []),
    `They stay in reach through Skilldeck's MCP server${registers ? ", which this registers" : ""}.`,
    `Writes ${[...changes.keys()].join(" and ")}.`,
    "",
  ]);
  const total = new Set(plans.flatMap(({ skills }) => skills.map(({ path }) => path))).size;
  const detail = [...lines, ...notes, '"skilldeck budget --undo" takes it all back.'].join("\n");
  return { title: `Switch ${count(total, "skill")} off?`, detail, action: "Switch off" };
}

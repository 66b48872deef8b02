import * as z from "zod";
import { forecast, type Loss } from "../../core/clients/catalog";
import { undoFits } from "../../core/clients/fit";
import { applyFit, type FitPlan, planFit } from "../../core/clients/fit-plan";
import { fitQuestion } from "../../core/clients/fit-question";
import { Survey } from "../../core/clients/survey";
import { clientsNamed, clientsToReport, findClient, installedClients } from "../../core/known-clients/choose";
import type { CatalogRules } from "../../core/known-clients/client";
import { isCopy } from "../../core/skills/namesakes";
import { requireConsent } from "../../core/system/caller";
import { nextStep } from "../../core/system/next-step";
import { usageCounts } from "../../core/usage/store";
import { clientIds, dryRun, everywhere, nameList, toggle } from "../fields";
import { defineOperation } from "../operation";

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
  /** The skills that a fit has moved out of this catalog, under the client's names for them. */
  moved: { name: string; path: string; state: "name-only" | "off" }[];
  /** Whether `fitBudget` can help, which takes a switch in the client's settings. */
  can_fit: boolean;
  notes: string[];
  observed_on: string | null;
}

export const forecastBudget = defineOperation({
  name: "forecastBudget",
  description: "Forecast whether each client's catalog of skills fits its limit",
  input: z.object({ clients: clientIds }),
  changes: false,
  async run(project, input, caller) {
    const chosen = clientsToReport(input.clients, project.host, caller);
    const installed = installedClients(project.host, caller);
    const survey = new Survey(project, await project.library({ progress: caller.progress }));
    const clients: ClientBudget[] = [];
    for (const client of chosen) {
      const { id, label, catalog: rules, offSwitch, observedOn } = client;
      const view = rules && survey.view(client);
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
        moved: [...(view?.skills.values() ?? [])].flatMap(({ name, found, position }) =>
          position?.byFit ? [{ name, path: found.path, state: position.state === "off" ? "off" : "name-only" }] : [],
        ),
        can_fit: over && offSwitch !== undefined,
        notes: view ? [rules.note?.(view.setup.setting) ?? [], ...view.setup.problems].flat() : [],
        observed_on: observedOn ?? null,
      });
    }
    const next_steps = clients.some(({ can_fit }) => can_fit)
      ? [nextStep("fitBudget", { clients: input.clients })]
      : [];
    return { clients, next_steps };
  },
});

export const fitBudget = defineOperation({
  name: "fitBudget",
  description: "Move the least used skills out of each client's catalog that is over its limit",
  input: z.object({
    clients: clientIds,
    keep: nameList("Skills that stay in the catalog, whatever their use."),
    everywhere,
    dryRun,
  }),
  changes: true,
  async run(project, { clients: ids, keep, everywhere, dryRun }, caller) {
    const clients = clientsNamed(ids.length > 0 ? ids : ["all"], project.host, caller);
    const library = await project.library({ progress: caller.progress });
    const kept = new Set(
      keep.map((name) => library.find(name)).map((skill) => (isCopy(skill) ? skill.shadowedBy : skill)),
    );
    const unticked = library.skills.filter(({ enabled, shadowedBy }) => !enabled && !shadowedBy);
    const movable = new Set([...unticked, ...library.offered].filter((skill) => !kept.has(skill)));
    const survey = new Survey(project, library);
    const usage = usageCounts(project.host);
    const plans: FitPlan[] = [];
    const notes = clients.length === 0 ? ["No client is installed here, so name one."] : [];
    for (const client of clients) {
      const { catalog: rules, offSwitch, label } = client;
      if (!rules) continue;
      const view = survey.view(client);
      const catalog = forecast(view, rules);
      if (catalog.limit === undefined || catalog.needed <= catalog.limit) continue;
      if (!offSwitch || offSwitch.shape === "header") {
        notes.push(`${label} is over its limit, but has no switch that Skilldeck can write.`);
        continue;
      }
      const plan = planFit({ view, offSwitch, catalog, movable, usage, everywhere });
      if (plan.needed > catalog.limit)
        notes.push(`${label} stays over its limit: the other skills are kept, or are ones that Skilldeck cannot move.`);
      if (plan.skills.length > 0) plans.push(plan);
    }
    const isUncounted = plans.some(({ skills }) => skills.some(({ enabled, counted }) => enabled && !counted));
    if (isUncounted) notes.push("No uses have been counted yet, so the skills with the longest descriptions go first.");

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
      counted_since: usage.countedSince ?? null,
      notes,
      next_steps: isUncounted ? [nextStep("traceUsage")] : [],
    };
  },
});

export const undoBudget = defineOperation({
  name: "undoBudget",
  description: "Put back the skills that were moved out of a catalog to make it fit",
  input: z.object({
    clients: clientIds,
    everywhere: toggle("Undo only what was done for every project.", "--global", "-g"),
    dryRun,
  }),
  changes: true,
  async run(project, { clients, everywhere, dryRun }) {
    const ids = clients.includes("all") ? [] : clients.map((id) => findClient(id).id);
    const undone = await undoFits(
      project,
      (fit) =>
        (ids.length === 0 || ids.includes(fit.client)) &&
        (!fit.project || (!everywhere && fit.project === project.folder)),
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
});

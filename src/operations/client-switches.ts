import * as z from "zod";
import { clientsNamed } from "../core/clients/choose";
import type { Client } from "../core/clients/client";
import { explain } from "../core/clients/explain";
import { type ClientView, Survey } from "../core/clients/survey";
import { planSwitch, type Step, type SwitchPlan } from "../core/clients/switch-plan";
import { takeStep } from "../core/clients/switch-steps";
import type { Skill } from "../core/skills/skill";
import type { Caller } from "../core/system/caller";
import { messageOf, UserError } from "../core/system/errors";
import { defineOperation } from "./operation";

export interface SwitchOutcome {
  client: string;
  label: string;
  /** "unsupported": the client has no switch that does what was asked. */
  outcome: "changed" | "unchanged" | "unsupported" | "failed";
  changes: { kind: Step["kind"]; path: string }[];
  notes: string[];
}

/** Writes each client's own switch, or links the skill's folder where the client looks. "all" is each installed one. */
export const switchInClients = defineOperation(
  z.object({
    names: z.array(z.string()).min(1, "name at least one skill"),
    clients: z.array(z.string()).min(1, "name at least one client"),
    enabled: z.boolean(),
    /** In every project, instead of this one. */
    everywhere: z.boolean().default(false),
    dryRun: z.boolean().default(false),
  }),
  async (project, { names, clients: ids, enabled, everywhere, dryRun }, caller) => {
    const isAll = ids.includes("all");
    const clients = clientsNamed(ids, project.host, caller).filter(({ folders }) => folders || !isAll);
    if (clients.length === 0) throw new UserError("no-client", "No client is installed here. Name one with --client.");
    const library = await project.library({ progress: caller.progress });
    const skills = [...new Set(names.map((name) => library.find(name)))];
    const scope = everywhere || project.isHome ? "global" : "workspace";
    const outcomes: SwitchOutcome[] = [];

    for (const client of clients) {
      const result: SwitchOutcome = {
        client: client.id,
        label: client.label,
        outcome: "unchanged",
        changes: [],
        notes: [],
      };
      outcomes.push(result);
      try {
        // A link that was made for one client may be in a folder that the next one reads.
        const view = await new Survey(project, library).view(client);
        const found = skills.filter(({ realPath }) => enabled || !isAll || view.skills.has(realPath));
        const plan = planSwitch(view, found, enabled, scope);
        result.notes.push(...plan.refusals);
        if (plan.widened.length > 0 && !(await mayWiden(client, plan, enabled, dryRun, caller))) {
          result.notes.push(`${noProjectSwitch(client, plan)} Add --global to switch it in every project.`);
          result.outcome = "unsupported";
          continue;
        }
        for (const step of plan.steps) {
          if (await takeStep(project, step, dryRun)) result.changes.push({ kind: step.kind, path: step.path });
        }
        result.outcome = plan.refusals.length > 0 ? "unsupported" : result.changes.length > 0 ? "changed" : "unchanged";
        result.notes.push(...notesOn(view, plan, enabled));
        if (enabled && !dryRun)
          result.notes.push(...obstacles(await new Survey(project, await project.library()).view(client), skills));
      } catch (error) {
        if (clients.length === 1) throw error;
        result.outcome = "failed";
        result.notes.push(messageOf(error));
      }
    }
    return { skills: skills.map(({ name }) => name), enabled, everywhere, dry_run: dryRun, clients: outcomes };
  },
);

async function mayWiden(
  client: Client,
  plan: SwitchPlan,
  enabled: boolean,
  dryRun: boolean,
  caller: Caller,
): Promise<boolean> {
  if (dryRun || !caller.confirm) return false;
  const action = `Turn ${enabled ? "on" : "off"} everywhere`;
  return caller.confirm({ title: `${action} in ${client.label}?`, detail: noProjectSwitch(client, plan), action });
}

function noProjectSwitch({ label }: Client, { widened }: SwitchPlan): string {
  return `${label} cannot switch ${widened.join(", ")} for one project alone.`;
}

function notesOn({ setup }: ClientView, { steps, widened }: SwitchPlan, enabled: boolean): string[] {
  const { label, settings } = setup.client;
  const notes: string[] = [];
  if (widened.length > 0) notes.push(`${label} has no such switch for one project, so this holds in every project.`);
  if (steps.some(({ kind }) => kind === "header"))
    notes.push(`${label}'s switch is a line in the skill's own SKILL.md, which other clients ignore.`);
  if (!enabled && steps.some(({ path }) => setup.settingsFiles("workspace").includes(path))) {
    if (!setup.trusted) notes.push(`${label} heeds a project's settings only once it trusts the folder.`);
    if (settings?.projectCaveat) notes.push(settings.projectCaveat);
  }
  return notes;
}

/** What still keeps skills from loading after they were turned on. */
function obstacles(view: ClientView, skills: Skill[]): string[] {
  return skills.flatMap((skill) => {
    const { status, reason } = explain(view, undefined, skill);
    return status === "loads" ? [] : [`${skill.name}: ${reason}`];
  });
}

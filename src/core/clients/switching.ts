/** Turns skills on or off in clients, and reports on each client. */
import type { Client } from "../known-clients/client";
import type { Project } from "../project/project";
import type { Skill } from "../skills/skill";
import type { Caller } from "../system/caller";
import { messageOf } from "../system/errors";
import { nextStep, type NextStep } from "../system/next-step";
import { count } from "../system/text";
import { forecast } from "./catalog";
import { connectedClients } from "./connections";
import { explain } from "./explain";
import { Survey } from "./survey";
import { planSwitch, type Step, type SwitchPlan, type SwitchRequest, writtenPositions } from "./switch-plan";
import { obstructionOf, takeSteps } from "./switch-steps";
import { type ClientView, type Seen, seenCopies } from "./view";

export interface SwitchOutcome {
  client: string;
  label: string;
  /** "unsupported": the client has no switch that does what was asked, for some or all of the skills. */
  outcome: "changed" | "unchanged" | "unsupported" | "failed";
  changes: { kind: Step["kind"]; path: string }[];
  notes: string[];
}

export interface Switching {
  clients: SwitchOutcome[];
  next_steps: NextStep[];
}

export interface ClientsRequest extends SwitchRequest {
  /** Says whether a skill concerns a client, given the copies of it that the client finds. */
  concerns(copies: Seen[]): boolean;
  dryRun: boolean;
}

/** A client that fails does not stop the others. Its error is thrown only if the user named that one client. */
export async function switchIn(
  project: Project,
  clients: Client[],
  request: ClientsRequest,
  caller: Caller,
): Promise<Switching> {
  const switching: Switching = { clients: [], next_steps: [] };
  const library = await project.library();
  for (const client of clients) {
    const result = unchangedIn(client);
    switching.clients.push(result);
    try {
      // Each client gets a new survey, because a link that was made for one may be in a folder that the next one reads.
      const view = new Survey(project, library, request.skills).view(client);
      const positionOf = writtenPositions(view);
      const skills = request.skills.filter((skill) =>
        request.concerns(seenCopies(view, skill).map((seen) => ({ ...seen, position: positionOf(seen) }))),
      );
      const plan = planSwitch(view, { ...request, skills });
      const isRefused = plan.widened.length > 0 && !(await mayWiden(client, plan, request, caller));
      if (isRefused) {
        plan.refusals.push(noProjectSwitch(client, plan));
        const input = {
          names: plan.widened.map(nameOrFolder),
          clients: [client.id],
          enabled: request.enabled,
          everywhere: true,
        };
        switching.next_steps.push(
          nextStep(
            "switchInClients",
            input,
            `Turn ${request.enabled ? "On" : "Off"} in ${client.label} for Every Project`,
          ),
        );
      } else if (plan.widened.length > 0)
        result.notes.push(`${client.label} has no such switch for one project, so this holds in every project.`);
      if (isRefused && !request.follows) plan.steps = [];
      await carryOut(project, plan, result, { dryRun: request.dryRun, isBatch: skills.length > 1 });
      result.notes.push(...notesOn(view, plan, request.enabled));
      if (request.enabled && !request.dryRun && !isRefused && skills.length > 0)
        result.notes.push(...obstacles(new Survey(project, await project.library(), skills).view(client), skills));
      if (request.enabled && result.changes.length > 0 && !request.dryRun && !request.follows) {
        const cut = await cutFromCatalog(project, client);
        if (cut > 0) {
          result.notes.unshift(
            `${client.label}'s list of skills is now over its limit, so it cuts ${count(cut, "skill")}.`,
          );
          switching.next_steps.push(nextStep("fitBudget", { clients: [client.id] }));
        }
      }
    } catch (error) {
      if (clients.length === 1 && !request.follows) throw error;
      result.outcome = "failed";
      result.notes.push(messageOf(error));
    }
  }
  return switching;
}

/**
 * Has every connected client follow Skilldeck's own switch. Switching on takes back only a plain "off", so a skill that
 * a fit moved, or that the user limited to its name, stays as it is.
 */
export function switchInConnected(
  project: Project,
  request: SwitchRequest & { dryRun: boolean },
  caller: Caller,
): Promise<Switching> {
  const concerns = (copies: Seen[]): boolean =>
    copies.some(({ position, offWith }) => (request.enabled ? position?.state === "off" && !position.byFit : !offWith));
  const clients = connectedClients(project.host).filter(({ folders }) => folders);
  return switchIn(project, clients, { ...request, follows: true, concerns }, caller);
}

export function unchangedIn({ id, label }: Client): SwitchOutcome {
  return { client: id, label, outcome: "unchanged", changes: [], notes: [] };
}

/** Takes a plan's steps and fills in `result`. In a batch, a link that cannot be made costs only its own skill. */
export async function carryOut(
  project: Project,
  { steps, refusals }: Pick<SwitchPlan, "steps" | "refusals">,
  result: SwitchOutcome,
  { dryRun, isBatch }: { dryRun: boolean; isBatch: boolean },
): Promise<void> {
  const obstructions = steps.map((step) => (isBatch ? obstructionOf(step) : undefined));
  const taken = await takeSteps(
    project,
    steps.filter((_step, index) => !obstructions[index]),
    dryRun,
  );
  const failures = obstructions.filter((obstruction) => obstruction !== undefined);
  result.changes.push(...taken.map(({ kind, path }) => ({ kind, path })));
  result.notes.unshift(...refusals, ...failures);
  result.outcome =
    failures.length > 0 ? "failed" : refusals.length > 0 ? "unsupported" : taken.length > 0 ? "changed" : "unchanged";
}

/** What to give an operation so that it finds this very skill. */
export function nameOrFolder({ name, path, shadowedBy }: Skill): string {
  return shadowedBy || name.startsWith("-") ? path : name;
}

async function mayWiden(
  client: Client,
  plan: SwitchPlan,
  { enabled, dryRun, follows }: ClientsRequest,
  caller: Caller,
): Promise<boolean> {
  if (dryRun || follows || !caller.confirm) return false;
  const action = `Turn ${enabled ? "on" : "off"} everywhere`;
  return caller.confirm({ title: `${action} in ${client.label}?`, detail: noProjectSwitch(client, plan), action });
}

function noProjectSwitch({ label }: Client, { widened }: SwitchPlan): string {
  return `${label} cannot switch ${widened.map(({ name }) => name).join(", ")} for one project alone.`;
}

function notesOn({ setup }: ClientView, { steps }: SwitchPlan, enabled: boolean): string[] {
  const { label, settings } = setup.client;
  const notes: string[] = [];
  if (steps.some(({ kind }) => kind === "header"))
    notes.push(`${label}'s switch is a line in the skill's own SKILL.md, which other clients ignore.`);
  const projectFiles = setup.settingsFiles("workspace");
  if (!enabled && steps.some(({ path }) => projectFiles.includes(path))) {
    if (!setup.trusted) notes.push(`${label} heeds a project's settings only once it trusts the folder.`);
    if (settings?.projectCaveat) notes.push(settings.projectCaveat);
  }
  return notes;
}

/** What still keeps skills from loading after they were turned on. Skills with the same reason share a line. */
function obstacles(view: ClientView, skills: Skill[]): string[] {
  const namesByReason = new Map<string, string[]>();
  for (const skill of skills) {
    const { status, reason } = explain(view, undefined, skill);
    if (status === "loads") continue;
    if (!namesByReason.has(reason)) namesByReason.set(reason, []);
    namesByReason.get(reason)!.push(skill.name);
  }
  return [...namesByReason].map(([reason, names]) => `${names.join(", ")}: ${reason}`);
}

async function cutFromCatalog(project: Project, client: Client): Promise<number> {
  if (!client.catalog) return 0;
  const view = new Survey(project, await project.library()).view(client);
  const { limit, needed, losses } = forecast(view, client.catalog);
  return limit !== undefined && needed > limit ? losses.size : 0;
}

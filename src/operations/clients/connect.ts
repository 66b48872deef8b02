import * as z from "zod";
import { connectedClients } from "../../core/clients/connections";
import { fitsFile } from "../../core/clients/fit";
import { currentRuntime } from "../../core/clients/registration";
import { userConfigFile } from "../../core/config/config";
import { type ClientChange, connectEach, disconnectEach } from "../../core/hooks/connect/connecting";
import { APPROVAL_EFFECT, assess, reviewQuestion, unapprovedScripts } from "../../core/hooks/connect/review";
import { statusOf } from "../../core/hooks/connect/status";
import { Wiring } from "../../core/hooks/connect/wiring";
import { DIALECTS, dialectOf } from "../../core/hooks/dialects/all";
import { hookSettings } from "../../core/hooks/settings";
import { clientsNamed, findClient, installedClients } from "../../core/known-clients/choose";
import type { Client } from "../../core/known-clients/client";
import type { Project } from "../../core/project/project";
import { editSettings } from "../../core/settings/file";
import { tableAt } from "../../core/settings/values";
import { type Caller, requireConsent } from "../../core/system/caller";
import { quietly, UserError } from "../../core/system/errors";
import { nextStep } from "../../core/system/next-step";
import { displayPath } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { approvalsFile, NO_GRANTS, saveApproval } from "../../core/tools/approvals";
import { clientIds, dryRun, toggle } from "../fields";
import { defineOperation } from "../operation";

const EFFECTS = {
  offers: "Each prompt will carry a short offer of the skills that may fit it.",
  ask: "When an agent starts a skill's script that you have not approved, the client will ask you, or refuse it if it cannot ask.",
  record: "Skills' scripts that an agent starts will be recorded without a question. Denied ones stay denied.",
};

export const connectClients = defineOperation({
  name: "connectClients",
  description: "Register Skilldeck's hooks and MCP server with the installed clients",
  input: z.object({
    clients: clientIds,
    recordOnly: toggle("Record unapproved scripts without asking about them. Denied ones stay denied."),
    dryRun,
  }),
  changes: true,
  async run(project, { clients: ids, recordOnly, dryRun }, caller) {
    const clients = clientsToConnect(project, ids, caller);
    const settings = hookSettings(project.config());
    const scripts = recordOnly ? "record" : settings.scripts;
    const effects = [...(settings.offers ? [EFFECTS.offers] : []), EFFECTS[scripts]];
    const preview = await connectEach(project, clients, currentRuntime(), caller, true);
    if (!dryRun && (preview.some(({ outcome }) => outcome === "changed") || scripts !== settings.scripts)) {
      await requireConsent(caller, {
        title: `Connect ${labelsOf(preview)}?`,
        detail: `${describeChanges(project, preview, "add")}\n\n${effects.join(" ")}`,
        action: "Connect",
      });
    }
    const outcomes = dryRun ? preview : await connectEach(project, clients, currentRuntime(), caller, false);
    if (!dryRun && scripts !== settings.scripts) await saveScriptMode(project, scripts);
    const unapproved =
      scripts === "ask" ? (await unapprovedScripts(project, caller)).flatMap(({ tools }) => tools) : [];
    return {
      dry_run: dryRun,
      clients: outcomes.map((outcome) => {
        const { state, todo, limits } = statusOf(project, findClient(outcome.client));
        return { ...outcome, state, todo, limits };
      }),
      effects,
      scripts,
      /** How many installed scripts an agent will now be stopped at. */
      unapproved: unapproved.length,
      next_steps:
        unapproved.length > 0 && !dryRun
          ? [nextStep("reviewScripts"), nextStep("connectClients", { clients: ids, recordOnly: true }, "Record Only")]
          : [],
    };
  },
});

export const disconnectClients = defineOperation({
  name: "disconnectClients",
  description: "Remove from the clients exactly what connecting added",
  input: z.object({ clients: clientIds, dryRun }),
  changes: true,
  async run(project, { clients: ids, dryRun }, caller) {
    const clients = ids.every((id) => id === "all") ? wiredClients(project) : clientsNamed(ids, project.host, caller);
    const preview = await disconnectEach(project, clients, true);
    if (!dryRun && preview.some(({ outcome }) => outcome === "changed")) {
      const detail = describeChanges(project, preview, "remove");
      await requireConsent(caller, { title: `Disconnect ${labelsOf(preview)}?`, detail, action: "Disconnect" });
    }
    // A skill that a fit moved out of a client's catalog was within its model's reach only through Skilldeck.
    const fits = quietly(() => fitsFile(project.host).read().fits) ?? [];
    const fitted = clients.map(({ id }) => id).filter((id) => fits.some(({ client }) => client === id));
    return {
      dry_run: dryRun,
      clients: dryRun ? preview : await disconnectEach(project, clients, false),
      next_steps: fitted.length > 0 ? [nextStep("undoBudget", { clients: fitted })] : [],
    };
  },
});

export const connectionStatus = defineOperation({
  name: "connectionStatus",
  description: "Show whether each client really calls Skilldeck's hooks, and what is left to do",
  input: z.object({ clients: clientIds }),
  changes: false,
  run(project, { clients: ids }, caller) {
    const { host } = project;
    const chosen = ids.every((id) => id === "all")
      ? new Set([...connectedClients(host), ...installedClients(host, caller).filter(({ id }) => dialectOf(id))])
      : clientsNamed(ids, host, caller);
    const clients = [...chosen].map((client) => statusOf(project, client));
    const lacking = clients.filter(({ state }) => state === "broken" || state === "not-connected");
    return {
      clients,
      ...hookSettings(project.config()),
      next_steps:
        lacking.length > 0 ? [nextStep("connectClients", { clients: lacking.map(({ client }) => client) })] : [],
    };
  },
});

/** Only the user's own answer approves anything here, so an agreement that was given in advance does not. */
export const reviewScripts = defineOperation({
  name: "reviewScripts",
  description: "Review the installed scripts that were never approved, and approve them all at once",
  input: z.object({
    /** The skills that the user chose from a dry run. One whose files have changed since then is left out. */
    only: z.array(z.object({ name: z.string(), digest: z.string() })).optional(),
    dryRun,
  }),
  changes: true,
  async run(project, { only, dryRun }, caller) {
    const reviewed = (await assess(project, await unapprovedScripts(project, caller), caller)).filter(
      ({ skill, content }) =>
        only?.some(({ name, digest }) => name === skill.name && digest === content.digest) ?? true,
    );
    if (reviewed.length > 0 && !dryRun) {
      if (!caller.confirm) throw new UserError("needs-consent", "Only you can approve them all, at a terminal.", 2);
      await requireConsent(caller, reviewQuestion(reviewed));
      for (const { skill, tools, content } of reviewed)
        await saveApproval(project.host, skill, tools, content, NO_GRANTS);
      project.changed(approvalsFile(project.host).path);
    }
    const skills = reviewed.map(({ skill, tools, content, risk, looksHarmful, reasons }) => ({
      name: skill.name,
      digest: content.digest,
      tools: tools.map(({ name }) => name),
      risk,
      looks_harmful: looksHarmful,
      reasons,
    }));
    return { dry_run: dryRun, skills, effect: APPROVAL_EFFECT };
  },
});

function clientsToConnect({ host }: Project, ids: string[], caller: Caller): Client[] {
  const clients = ids.every((id) => id === "all")
    ? installedClients(host, caller).filter(({ id }) => dialectOf(id))
    : clientsNamed(ids, host, caller);
  const known = `The clients with hooks: ${DIALECTS.map(({ id }) => id).join(", ")}.`;
  if (clients.length === 0)
    throw new UserError("no-client", `No client with hooks is installed, so name one. ${known}`);
  const unfit = clients.find(({ id, mcp }) => !mcp && !dialectOf(id));
  if (unfit) throw new UserError("no-target", `${unfit.label} has no known hooks and no known MCP file. ${known}`, 2);
  return clients;
}

/** Those on record, and those whose files have hooks of Skilldeck's that no record accounts for. */
function wiredClients(project: Project): Client[] {
  const connected = connectedClients(project.host);
  const known = connected.map((client) => new Wiring(project, client).hookFile);
  const unrecorded = DIALECTS.filter(({ registration }) => !registration.homeOf)
    .map(({ id }) => new Wiring(project, findClient(id)))
    .filter((wiring) => !known.includes(wiring.hookFile) && quietly(() => wiring.registeredEvents().length > 0));
  return [...connected, ...unrecorded.map(({ client }) => client)];
}

async function saveScriptMode(project: Project, scripts: "ask" | "record"): Promise<void> {
  const file = userConfigFile(project.host);
  await editSettings(project, file, (settings) => void (tableAt(settings, ["hooks"]).scripts = scripts), false);
  project.changed(file);
}

function labelsOf(outcomes: ClientChange[]): string {
  const usable = outcomes.filter(({ outcome }) => outcome !== "failed");
  return usable.length === 1 ? usable[0]!.label : count(usable.length, "client");
}

function describeChanges({ host }: Project, outcomes: ClientChange[], verb: "add" | "remove"): string {
  const shown = (file: string): string => displayPath(file, undefined, host.home);
  const lines = outcomes.flatMap(({ label, changes, error }) => [
    ...changes.map(({ file, parts }) => `${label}: ${verb} the ${parts.join(" and the ")} (${shown(file)})`),
    ...(error ? [`${label} is skipped. ${error}`] : []),
  ]);
  return lines.join("\n");
}

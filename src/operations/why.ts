import { quote } from "shlex";
import * as z from "zod";
import { forecast } from "../core/clients/catalog";
import { clientsToReport, findClient, installedClients } from "../core/clients/choose";
import type { Client } from "../core/clients/client";
import { explain, type Remedy, type Status } from "../core/clients/explain";
import { Survey } from "../core/clients/survey";
import type { Skill } from "../core/skills/skill";
import { UserError } from "../core/system/errors";
import { fitBudget } from "./budget";
import { switchInClients } from "./client-switches";
import { defineOperation } from "./operation";

export interface ClientVerdict {
  client: string;
  label: string;
  installed: boolean;
  /** Null where nobody knows. A skill that is hidden from the model or cut from the catalog still loads. */
  loads: boolean | null;
  status: Status;
  reason: string;
  /** A command where there is an `action`, and otherwise advice. */
  fix: string | null;
  /** What `fixForClient` would do. */
  action: "enable" | "fit" | "repair" | null;
  /** The release on which the client's rules were observed. Null if they only come from its documentation or source. */
  observed_on: string | null;
}

export const whySkill = defineOperation(
  z.object({ name: z.string(), clients: z.array(z.string()).default([]) }),
  async (project, { name, clients }, caller) => {
    const chosen = clientsToReport(clients, project.host, caller);
    const installed = installedClients(project.host, caller);
    const library = await project.library({ progress: caller.progress });
    const skill = library.find(name);
    const survey = new Survey(project, library);
    const verdicts: ClientVerdict[] = [];
    for (const client of chosen) {
      const view = await survey.view(client);
      const { status, reason, remedy } = explain(view, client.catalog && forecast(view, client.catalog), skill);
      const isInDoubt = status === "unknown" || (view.setup.problems.size > 0 && status === "loads");
      verdicts.push({
        client: client.id,
        label: client.label,
        installed: installed.includes(client),
        loads: isInDoubt ? null : ["loads", "cut", "hidden"].includes(status),
        status: isInDoubt ? "unknown" : status,
        reason: [reason, ...caveats(client, status, [...view.setup.problems])].join(" "),
        ...fixOf(remedy, client, skill),
        observed_on: client.observedOn ?? null,
      });
    }
    return { skill: skill.name, path: skill.path, file: skill.file, enabled: skill.enabled, clients: verdicts };
  },
);

/** Applies the fix that `whySkill` names for one client, and returns that client's verdict afterwards. */
export const fixForClient = defineOperation(
  z.object({ name: z.string(), client: z.string() }),
  async (project, { name, client: id }, caller): Promise<ClientVerdict> => {
    const client = findClient(id);
    const library = await project.library({ progress: caller.progress });
    const skill = library.find(name);
    const view = await new Survey(project, library).view(client);
    const { remedy, reason } = explain(view, client.catalog && forecast(view, client.catalog), skill);
    const clients = [client.id];
    if (remedy?.action === "enable") {
      await switchInClients(project, { names: [name], clients, enabled: true, everywhere: remedy.everywhere }, caller);
    } else if (remedy?.action === "fit") {
      await fitBudget(project, { clients, keep: [name] }, caller);
    } else {
      throw new UserError("no-fix", `Skilldeck cannot fix this by itself. ${reason}`);
    }
    return (await whySkill(project, { name, clients }, caller)).clients[0]!;
  },
);

function caveats({ observedOn, folders }: Client, status: Status, problems: string[]): string[] {
  return [
    ...(observedOn || !folders || status === "unknown" ? [] : ["(From its documentation or source; not observed.)"]),
    ...problems.map((problem) => `Its settings could not be read, and may say otherwise: ${problem}`),
  ];
}

function fixOf(remedy: Remedy | undefined, client: Client, skill: Skill): Pick<ClientVerdict, "fix" | "action"> {
  if (!remedy?.action) return { fix: remedy?.advice ?? null, action: null };
  const name = quote(skill.shadowedBy || skill.name.startsWith("-") ? skill.path : skill.name);
  if (remedy.action === "repair") return { fix: `Edit ${skill.file}.`, action: null };
  const command =
    remedy.action === "fit"
      ? `budget --fit --client ${client.id} --keep ${name}`
      : `enable ${name} --client ${client.id}${remedy.everywhere ? " --global" : ""}`;
  return { fix: `skilldeck ${command}`, action: remedy.action };
}

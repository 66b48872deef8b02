import { quote } from "shlex";
import * as z from "zod";
import { forecast } from "../core/clients/catalog";
import { clientsToReport, findClient, installedClients } from "../core/clients/choose";
import type { Client } from "../core/clients/client";
import { explain, type Explanation, type Remedy, type Status } from "../core/clients/explain";
import { Survey } from "../core/clients/survey";
import { lintFile } from "../core/lint/lint";
import { repairSkill } from "../core/lint/repair";
import { MAX_SKILL_BYTES } from "../core/skills/read";
import type { Skill } from "../core/skills/skill";
import { readBytes } from "../core/system/disk";
import { UserError } from "../core/system/errors";
import { fitBudget } from "./budget";
import { switchInClients } from "./client-switches";
import { defineOperation } from "./operation";
import { fixSkills } from "./validate";

type Fix = Exclude<Remedy, { action: "edit" }> | { action: "repair"; code: string };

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
    const survey = new Survey(project, await project.library({ progress: caller.progress }));
    const skill = survey.library.find(name);
    const verdicts: ClientVerdict[] = [];
    for (const client of chosen) {
      const { status, reason, remedy } = await ask(survey, client, skill);
      verdicts.push({
        client: client.id,
        label: client.label,
        installed: installed.includes(client),
        loads: status === "unknown" ? null : ["loads", "cut", "hidden"].includes(status),
        status,
        reason,
        fix: remedy ? describeRemedy(remedy, client, skill) : null,
        action: remedy?.action ?? null,
        observed_on: client.observedOn ?? null,
      });
    }
    return { skill: skill.name, path: skill.path, file: skill.file, enabled: skill.enabled, clients: verdicts };
  },
);

/** Applies the fix that `whySkill` names for one client. */
export const fixForClient = defineOperation(
  z.object({ name: z.string(), client: z.string() }),
  async (project, { name, client }, caller) => {
    const survey = new Survey(project, await project.library({ progress: caller.progress }));
    const { remedy, reason } = await ask(survey, findClient(client), survey.library.find(name));
    const [names, clients] = [[name], [client]];
    if (remedy?.action === "enable") {
      await switchInClients(project, { names, clients, enabled: true, everywhere: remedy.everywhere }, caller);
    } else if (remedy?.action === "fit") await fitBudget(project, { clients, keep: names }, caller);
    else if (remedy?.action === "repair") await fixSkills(project, { names, codes: [remedy.code] }, caller);
    else throw new UserError("no-fix", `Skilldeck cannot fix this by itself. ${reason}`);
    return { action: remedy.action };
  },
);

/** The explanation with its caveats, and with a repair only where one exists. */
async function ask(survey: Survey, client: Client, skill: Skill): Promise<Explanation<Fix>> {
  const view = await survey.view(client);
  const { status, reason, remedy } = explain(view, client.catalog && forecast(view, client.catalog), skill);
  const problems = [...view.setup.problems];
  const caveats = [
    ...(client.observedOn || status === "unknown" ? [] : ["(From its documentation or source; not observed.)"]),
    ...problems.map((problem) => `Its settings could not be read, and may say otherwise: ${problem}`),
  ];
  return {
    status: problems.length > 0 && status === "loads" ? "unknown" : status,
    reason: [reason, ...caveats].join(" "),
    remedy: remedy?.action === "edit" ? await repairFor(survey, skill, remedy) : remedy,
  };
}

async function repairFor(
  { project, library }: Survey,
  skill: Skill,
  { code, key }: Extract<Remedy, { action: "edit" }>,
): Promise<Fix> {
  if (skill.root.plugin) return { advice: `Ask the author of the plugin ${skill.root.plugin} to correct it.` };
  if (skill.refused) return { advice: `Correct ${skill.file}.` };
  const { document, findings } = lintFile(skill, readBytes(skill.file, MAX_SKILL_BYTES), library);
  const line = key === undefined ? undefined : document.keyLines.get(key);
  const causes = findings.filter((finding) => finding.code === code || finding.line === line);
  for (const cause of causes) {
    const repairs = await repairSkill(project, library, skill, { codes: [cause.code], dryRun: true });
    if (repairs.length > 0) return { action: "repair", code: cause.code };
  }
  return { advice: `Correct line ${causes[0]?.line ?? line ?? 1} of ${skill.file}.` };
}

function describeRemedy(remedy: Fix, client: Client, skill: Skill): string {
  if (!remedy.action) return remedy.advice;
  const name = quote(skill.shadowedBy || skill.name.startsWith("-") ? skill.path : skill.name);
  if (remedy.action === "repair") return `skilldeck validate --fix ${name}`;
  if (remedy.action === "fit") return `skilldeck budget --fit --client ${client.id} --keep ${name}`;
  return `skilldeck enable ${name} --client ${client.id}${remedy.everywhere ? " --global" : ""}`;
}

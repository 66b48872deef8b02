import * as z from "zod";
import { connectedClients } from "../../core/clients/connections";
import type { Explanation, Status } from "../../core/clients/explain";
import { findSubject } from "../../core/clients/subject";
import { Survey } from "../../core/clients/survey";
import { nameOrFolder } from "../../core/clients/switching";
import { clientsToReport, findClient, installedClients } from "../../core/known-clients/choose";
import type { Client } from "../../core/known-clients/client";
import { ask, type Fix } from "../../core/lint/client-repair";
import type { Project } from "../../core/project/project";
import { differingFiles } from "../../core/skills/copies";
import type { Skill } from "../../core/skills/skill";
import { requireConsent } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { nextStep, type NextStep } from "../../core/system/next-step";
import { clientIds, skillName } from "../fields";
import { defineOperation } from "../operation";
import { switchSkills } from "../skills/skills";
import { fixSkills } from "../skills/validate";
import { fitBudget } from "./budget";
import { switchInClients } from "./switches";

export interface ClientVerdict {
  client: string;
  label: string;
  installed: boolean;
  /** Null where nobody knows. A skill that is hidden from the model or cut from the catalog still loads. */
  loads: boolean | null;
  status: Status;
  reason: string;
  /** Advice, where Skilldeck cannot fix it by itself. */
  fix: string | null;
  next_steps: NextStep[];
  /** What `fixForClient` would do. */
  action: "enable" | "fit" | "repair" | null;
  /** "user" if the user set a switch on purpose, so that `action` is a way back and nothing is broken. */
  set_by: "user" | "fit" | null;
  /** The folder of the copy that the client finds, and the files in which it differs from the one that Skilldeck serves. */
  copy: { path: string; differs_in: string[] } | null;
  /** False if the answer comes only from the client's documentation or source code. */
  observed: boolean;
  /** The release on which the client's rules were observed. */
  observed_on: string | null;
}

export const whySkill = defineOperation({
  name: "whySkill",
  description: "Say whether each client loads a skill, why not, and what fixes it",
  input: z.object({ name: skillName, clients: clientIds }),
  changes: false,
  async run(project, { name, clients }, caller) {
    const chosen = clientsToReport(clients, project.host, caller);
    const installed = installedClients(project.host, caller);
    const survey = new Survey(project, await project.library({ progress: caller.progress }));
    const { skill, kind } = findSubject(survey, chosen, name);
    const verdicts: ClientVerdict[] = [];
    for (const client of chosen) {
      const answer = await ask(survey, client, skill);
      const { status, reason, setBy, seen } = answer;
      const isOwnSwitch = followsOwnSwitch(project, client, skill, answer);
      const remedy = kind === "skill" || !answer.remedy?.action ? answer.remedy : undefined;
      const other = seen?.skill === skill ? undefined : seen?.skill;
      verdicts.push({
        client: client.id,
        label: client.label,
        installed: installed.includes(client),
        loads: status === "unknown" ? null : ["loads", "cut", "hidden"].includes(status),
        status,
        reason,
        fix: remedy && !remedy.action ? remedy.advice : null,
        next_steps: remedy?.action ? [stepFor(remedy, client, skill, other, isOwnSwitch)] : [],
        action: remedy?.action ?? null,
        set_by: setBy ?? null,
        copy: seen ? { path: seen.found.path, differs_in: other ? differingFiles(skill, other) : [] } : null,
        observed: client.observedOn !== undefined,
        observed_on: client.observedOn ?? null,
      });
    }
    return { skill: skill.name, kind, path: skill.path, file: skill.file, enabled: skill.enabled, clients: verdicts };
  },
});

export const fixForClient = defineOperation({
  name: "fixForClient",
  description: "Apply the fix that makes one client load a skill",
  input: z.object({ name: z.string(), client: z.string() }),
  changes: true,
  async run(project, { name, client: id }, caller) {
    const survey = new Survey(project, await project.library({ progress: caller.progress }));
    const [client, skill] = [findClient(id), survey.library.find(name)];
    const answer = await ask(survey, client, skill);
    const { remedy, reason, seen } = answer;
    const [names, clients] = [[name], [id]];
    if (remedy?.action === "enable") {
      const input = { names, enabled: true, everywhere: remedy.everywhere };
      if (followsOwnSwitch(project, client, skill, answer)) await switchSkills.run(project, input, caller);
      else await switchInClients.run(project, { ...input, clients }, caller);
    } else if (remedy?.action === "fit") await fitBudget.run(project, { clients, keep: names }, caller);
    else if (remedy?.action === "repair") {
      const input = { names: [seen?.skill?.path ?? name], codes: [remedy.code] };
      const { fixed } = await fixSkills.run(project, { ...input, dryRun: true }, caller);
      const detail = fixed.map(({ title }) => title).join("\n");
      await requireConsent(caller, { title: `Change "${skill.name}"?`, detail, action: "Fix" });
      await fixSkills.run(project, input, caller);
    } else throw new UserError("no-fix", `Skilldeck cannot fix this by itself. ${reason}`);
    return { action: remedy.action };
  },
});

/** `copy` is the copy that the client reads, if that is not the one that Skilldeck serves. */
function stepFor(
  remedy: Extract<Fix, { action: string }>,
  { id }: Client,
  skill: Skill,
  copy: Skill | undefined,
  isOwnSwitch: boolean,
): NextStep {
  const names = [nameOrFolder(skill)];
  if (remedy.action === "repair") return nextStep("fixSkills", { names: [nameOrFolder(copy ?? skill)] });
  if (remedy.action === "fit") return nextStep("fitBudget", { clients: [id], keep: names });
  const input = { names, enabled: true, everywhere: remedy.everywhere };
  return isOwnSwitch ? nextStep("switchSkills", input) : nextStep("switchInClients", { ...input, clients: [id] });
}

/** Whether the client has the skill off because it follows Skilldeck's own switch, which is then the one to turn on. */
function followsOwnSwitch(
  { host }: Project,
  client: Client,
  skill: Skill,
  { status, setBy }: Explanation<Fix>,
): boolean {
  return !skill.enabled && status === "off" && setBy === "user" && connectedClients(host).includes(client);
}

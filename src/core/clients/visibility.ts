/** Which clients find a skill, and how to make the others find it. */
import { join } from "node:path";
import { installedClients } from "../known-clients/choose";
import type { Client } from "../known-clients/client";
import type { Project } from "../project/project";
import type { Caller } from "../system/caller";
import { messageOf } from "../system/errors";
import { nextStep, type NextStep } from "../system/next-step";
import { realPath } from "../system/paths";
import { explain } from "./explain";
import { ClientSetup } from "./setup";
import { Survey } from "./survey";
import { lacksLink, linkName, type Step } from "./switch-plan";
import { carryOut, nameOrFolder, type SwitchOutcome, unchangedIn } from "./switching";

export interface UnseenBy {
  client: string;
  label: string;
  /** `linkable` says that `makeVisible` would help. Otherwise `advice` says what would, as in an untrusted project. */
  skills: { name: string; reason: string; linkable: boolean; advice?: string }[];
  /** The links, as the user can ask for them later. */
  next_steps: NextStep[];
}

/** Whether a client looks for skills in `folder`, or will once it trusts the project. */
export function readsFolder(project: Project, client: Client, folder: string): boolean {
  const setup = new ClientSetup(client, project);
  const searched = [...setup.roots().map(({ path }) => path), ...setup.projectRoots()];
  return searched.map(realPath).includes(realPath(folder));
}

/** The installed clients that do not find some of these skills, given by name or folder. One that is off is not missed. */
export async function clientsThatCannotSee(project: Project, names: string[], caller: Caller): Promise<UnseenBy[]> {
  const clients = installedClients(project.host, caller).filter(({ folders }) => folders);
  if (clients.length === 0 || names.length === 0) return [];
  const library = await project.library();
  const skills = names.map((name) => library.find(name)).filter(({ enabled }) => enabled);
  const survey = new Survey(project, library, skills);
  const results: UnseenBy[] = [];
  for (const client of clients) {
    const view = survey.view(client);
    const unseen = skills
      .map((skill) => ({ skill, ...explain(view, undefined, skill) }))
      .filter(({ status }) => status === "not-found");
    const next_steps = (["workspace", "global"] as const).flatMap((scope) => {
      const linkable = unseen.filter(({ skill, remedy }) => remedy?.action && skill.scope === scope);
      const input = { names: linkable.map(({ skill }) => nameOrFolder(skill)), clients: [client.id], enabled: true };
      return linkable.length > 0 ? [nextStep("switchInClients", { ...input, everywhere: scope === "global" })] : [];
    });
    const described = unseen.map(({ skill, reason, remedy }) => ({
      name: skill.name,
      reason,
      linkable: remedy?.action !== undefined,
      advice: remedy && !remedy.action ? remedy.advice : undefined,
    }));
    if (unseen.length > 0) results.push({ client: client.id, label: client.label, skills: described, next_steps });
  }
  return results;
}

/**
 * Links each skill into the folder of each client that does not find it: a project's skill in the project, and a global
 * one in the user's folder. It changes no switch, and a client that fails does not stop the others.
 */
export async function makeVisible(
  project: Project,
  names: string[],
  clients: Client[],
  dryRun = false,
): Promise<SwitchOutcome[]> {
  if (clients.length === 0 || names.length === 0) return [];
  const library = await project.library();
  const skills = [...new Set(names.map((name) => library.find(name)))];
  const outcomes: SwitchOutcome[] = [];
  for (const client of clients) {
    const result = unchangedIn(client);
    outcomes.push(result);
    try {
      // Each client gets a new survey, because a link that was made for one may be in a folder that the next one reads.
      const view = new Survey(project, library, skills).view(client);
      const steps = skills
        .filter((skill) => lacksLink(view, skill))
        .map((skill): Step => ({ kind: "link", path: join(view.setup.ownRoot(skill.scope), linkName(skill)), skill }));
      const refusals = client.folders ? [] : [`${client.label} has no known folder for skills.`];
      await carryOut(project, { steps, refusals }, result, { dryRun, isBatch: true });
    } catch (error) {
      Object.assign(result, { outcome: "failed", notes: [messageOf(error)] });
    }
  }
  return outcomes;
}

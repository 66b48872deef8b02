import * as z from "zod";
import { clientsThatCannotSee, makeVisible, readsFolder } from "../../core/clients/visibility";
import { planInstall, planRestore, stepsForNeeds } from "../../core/install/adding";
import { type Choice, type Choose, pick } from "../../core/install/choosing";
import { Installer } from "../../core/install/installer";
import { askAbout, type Plan, type Proposal, writtenOf } from "../../core/install/outcome";
import type { Review, ReviewContext } from "../../core/install/review";
import { parseSource } from "../../core/install/source";
import { checkStandings, planGoingBack, planUpdate } from "../../core/install/updating";
import { clientsNamed, installedClients } from "../../core/known-clients/choose";
import type { Client } from "../../core/known-clients/client";
import { UserError } from "../../core/system/errors";
import type { NextStep } from "../../core/system/next-step";
import {
  callback,
  clientIds,
  dryRun,
  field,
  nameList,
  skillNames,
  skillScope,
  someSkills,
  spellings,
  toggle,
} from "../fields";
import { defineOperation } from "../operation";

/** Shows the skills to the person, and returns those to write. Without it, the caller is asked a yes-or-no question. */
const review = callback<Review>();

export const addSkills = defineOperation({
  name: "addSkills",
  description: "Install skills from owner/repo, a URL, a folder, a .skill file or the lock file",
  input: z.object({
    source: field(z.string().trim().min(1).optional(), "Without one, the locked versions are installed.", {
      argument: "[source]",
    }),
    /** Where a relative source starts. The project's folder by default. */
    cwd: z.string().optional(),
    skills: nameList("Only these skills or plugins of the source.", { flags: ["--skill", "-s"] }),
    clients: nameList('Link the skills for these clients. "all" is every installed one.', spellings.get(clientIds)),
    withNeeded: toggle("Also install the sibling skills and shared files that they point to."),
    frozen: toggle("Leave the lock file as it is, and fail unless every skill is exactly as locked."),
    /** Lets the person pick, when the source has several skills and none was named. */
    choose: callback<Choose>(),
    review,
    scope: skillScope,
    dryRun,
  }),
  changes: true,
  run: (project, { source, cwd = project.folder, skills, frozen, choose, review, scope, dryRun, ...input }, caller) =>
    Installer.use(project, scope, caller, async (installer) => {
      if (frozen && source !== undefined)
        throw new UserError("usage", "A frozen install takes no source, because it changes no lock file.", 2);
      if (frozen && !installer.lock.exists)
        throw new UserError("not-locked", `There is no lock file at ${installer.lock.path}.`);
      const named = clientsNamed(input.clients, project.host, caller).filter(
        ({ folders }) => folders || !input.clients.includes("all"),
      );
      const { downloads } = installer;
      const picked =
        source === undefined
          ? undefined
          : await pick(downloads, await downloads.open(parseSource(source, cwd, project.host.home)), skills, choose);
      installer.notes.push(...(picked?.notes ?? []));
      const proposed = picked
        ? await planInstall(installer, picked.choices, input.withNeeded)
        : await planRestore(installer, skills, frozen);
      const { plan, clients } = dryRun
        ? { plan: proposed, clients: named }
        : await reviewInstall(installer, proposed, picked?.choices, named, review);

      const written = dryRun ? [] : plan.proposals;
      if (!dryRun) await installer.write(written.map(({ candidate }) => candidate));
      const present = [
        ...written.map(({ item }) => item),
        ...plan.skipped.filter(({ status }) => status === "current"),
      ];
      const folders = present.map(({ name }) => installer.folderOf(name));
      const linked = await makeVisible(project, folders, clients, dryRun);
      const unseen = clients.length === 0 ? await clientsThatCannotSee(project, folders, caller) : [];
      const steps = [
        ...stepsForNeeds(installer, picked ? written : []),
        ...unseen.flatMap(({ next_steps }) => next_steps),
      ];
      return {
        added: plan.proposals.map(writtenOf),
        clients: linked,
        unseen,
        ...reportOf(installer, [...(picked?.skipped ?? []), ...plan.skipped], steps, dryRun),
      };
    }),
});

export const updateSkills = defineOperation({
  name: "updateSkills",
  description: "Show what has changed at installed skills' sources, and take it, keeping your edits",
  input: z.object({
    names: someSkills,
    ref: field(z.string().optional(), "Follow this branch, tag or commit from now on. HEAD is the default branch.", {
      placeholder: "ref",
    }),
    withNeeded: toggle("Also copy in the shared files that they point to."),
    discardEdits: toggle("Take the source's version as it is. Your copy goes to the trash."),
    review,
    scope: skillScope,
    dryRun,
  }),
  changes: true,
  run: (project, { names, review, scope, dryRun, ...options }, caller) =>
    Installer.use(project, scope, caller, async (installer) => {
      if (
        options.ref &&
        new Set(installer.lockedNames(names).map((name) => installer.entries.get(name)!.source)).size > 1
      )
        throw new UserError("usage", "A ref belongs to one source. Name the skills that should follow it.", 2);
      const plan = await planUpdate(installer, names, options);
      const written = await reviewAndWrite(installer, plan, "Update", review, dryRun);
      return { updated: written.map(writtenOf), ...reportOf(installer, plan.skipped, [], dryRun) };
    }),
});

export const checkUpdates = defineOperation({
  name: "checkUpdates",
  description: "List the locked skills that are outdated, edited or missing",
  input: z.object({ names: someSkills, scope: skillScope }),
  changes: false,
  run: (project, { names, scope }, caller) =>
    Installer.use(project, scope, caller, async (installer) => {
      const { standings: skills, nextSteps } = await checkStandings(installer, names);
      const ok = skills.every(({ states }) => states.length === 0);
      return { ok, skills, notes: installer.notes, next_steps: nextSteps, lock: installer.lock.path };
    }),
});

export const undoUpdate = defineOperation({
  name: "undoUpdate",
  description: "Go back to the version that a skill's last update replaced",
  input: z.object({ names: skillNames, review, scope: skillScope, dryRun }),
  changes: true,
  run: (project, { names, review, scope, dryRun }, caller) =>
    Installer.use(project, scope, caller, async (installer) => {
      const plan = await planGoingBack(installer, names);
      const written = await reviewAndWrite(installer, plan, "Go Back", review, dryRun);
      return { restored: written.map(writtenOf), ...reportOf(installer, plan.skipped, [], dryRun) };
    }),
});

/** Narrows a plan to what the person chooses. If they ask for what the skills need, it plans anew and asks again. */
async function reviewInstall(
  installer: Installer,
  plan: Plan,
  choices: Choice[] | undefined,
  named: Client[],
  review: Review | undefined,
): Promise<{ plan: Plan; clients: Client[] }> {
  if (plan.proposals.length === 0) return { plan, clients: named };
  const context = { action: "Install" as const, root: installer.root, ...clientsToOffer(installer, named) };
  const answer = await askAbout(installer, plan.proposals, context, review);
  const clients = answer.clients ? clientsNamed(answer.clients, installer.project.host, installer.caller) : named;
  const isChosen = ({ name }: { name: string }): boolean => answer.names.includes(name);
  if (!answer.withNeeded || !choices)
    return { plan: { ...plan, proposals: plan.proposals.filter(({ item }) => isChosen(item)) }, clients };
  const { proposals, skipped } = await planInstall(installer, choices.filter(isChosen), true);
  return reviewInstall(installer, { proposals, skipped: [...plan.skipped, ...skipped] }, choices, clients, review);
}

/** A skill with conflicts is shown in a review, and is never written. */
async function reviewAndWrite(
  installer: Installer,
  { proposals }: Plan,
  action: ReviewContext["action"],
  review: Review | undefined,
  dryRun: boolean,
): Promise<Proposal[]> {
  const writable = proposals.filter(({ item }) => item.conflicts.length === 0);
  if (dryRun) return writable;
  const context = { action, root: installer.root, clients: [], readers: [] };
  const { names } =
    writable.length > 0 ? await askAbout(installer, proposals, context, review) : { names: [] as string[] };
  const chosen = writable.filter(({ item }) => names.includes(item.name));
  await installer.write(chosen.map(({ candidate }) => candidate));
  return chosen;
}

/** Without a choice by the user, every installed client starts selected. */
function clientsToOffer(
  { project, caller, root }: Installer,
  chosen: Client[],
): Pick<ReviewContext, "clients" | "readers"> {
  const clients = [...new Set([...installedClients(project.host, caller), ...chosen])].filter(({ folders }) => folders);
  const readers = clients.filter((client) => readsFolder(project, client, root));
  return {
    clients: clients
      .filter((client) => !readers.includes(client))
      .map((client) => ({
        id: client.id,
        label: client.label,
        selected: chosen.length === 0 || chosen.includes(client),
      })),
    readers: readers.map(({ label }) => label),
  };
}

function reportOf({ notes, lock }: Installer, skipped: Plan["skipped"], steps: NextStep[], dryRun: boolean): Report {
  return {
    skipped,
    notes,
    next_steps: [...skipped.flatMap(({ next_steps = [] }) => next_steps), ...steps],
    lock: lock.path,
    dry_run: dryRun,
  };
}

export interface Report {
  skipped: Plan["skipped"];
  notes: string[];
  next_steps: NextStep[];
  lock: string;
  dry_run: boolean;
}

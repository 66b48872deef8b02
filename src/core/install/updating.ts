/** Works out what `update` would write, what is out of date, and what going back would write. */
import { replacedCopies } from "../skills/trash";
import { messageOf, UserError } from "../system/errors";
import { nextStep, type NextStep } from "../system/next-step";
import { realPath } from "../system/paths";
import { checkpoint } from "../system/progress";
import { shorten } from "../system/text";
import { describeEdits, editsOf, hasExactBytes, readInstalled } from "./installed";
import { type Installer, refuseLink } from "./installer";
import { type LockEntry, lockEntrySchema } from "./lock-file";
import { mergeEdits } from "./merge";
import { inConflict, type Plan, planLocked, type Proposal, type Skip } from "./outcome";
import type { Commit } from "./repository";
import { reviewOf } from "./review";
import { checked, isGit, publicLocation } from "./source";
import {
  isLockedVersion,
  type Locked,
  lockedFolder,
  newestVersion,
  openFor,
  pathspecsOf,
  type Version,
} from "./version";

const MAX_LOGGED_COMMITS = 100;

export interface UpdateOptions {
  /** The branch, tag or commit to follow from now on. "HEAD" is the source's default branch. */
  ref?: string;
  withNeeded: boolean;
  discardEdits: boolean;
}

export interface Standing {
  name: string;
  /** Empty for a skill that is installed as locked and up to date. */
  states: ("outdated" | "edited" | "missing" | "failed")[];
  reason: string;
}

export async function planUpdate(installer: Installer, names: string[], options: UpdateOptions): Promise<Plan> {
  const { scope, downloads, relocked } = installer;
  const discardSteps = (name: string): NextStep[] => [
    nextStep("updateSkills", { names: [name], ...options, discardEdits: true, scope }, "Discard My Edits"),
  ];

  async function decide(name: string): Promise<Proposal | Skip> {
    refuseLink(installer.folderOf(name));
    const installed = installer.installed(name);
    if (!installed)
      return { status: "missing", reason: "It is not installed.", next_steps: [nextStep("addSkills", { scope })] };
    const locked = installer.locked(name);
    const version = await newestVersion(downloads, retargeted(locked, options));
    const candidate = installer.candidate(name, version, installed);
    const base = options.discardEdits
      ? { content: installed.content, isLocked: false }
      : await installer.baseOf(name, installed);
    const edits = base && editsOf(installed, base.content);
    const isUnchanged =
      isLockedVersion(locked.entry, version) &&
      (!options.withNeeded || version.withNeeded === (locked.entry.withNeeded === true));
    const differences = editsOf(installed, version.content);
    const isInstalled =
      differences.length === 0 && (!options.discardEdits || hasExactBytes(installed, version.content));
    if (isInstalled || (isUnchanged && base?.isLocked)) {
      const { entry } = candidate;
      const isNews =
        !isUnchanged ||
        (["ref", "skillPath"] as const).some((key) => entry[key] !== locked.entry[key]) ||
        (entry.commit && !locked.entry.commit);
      if (isNews) relocked.set(name, entry);
      if (isInstalled) return { status: "current", reason: "It is up to date." };
      const reason = `The source has not changed, and the installed copy differs from it: ${describeEdits(differences)}.`;
      return { status: "current", reason, next_steps: discardSteps(name) };
    }
    if (!base) {
      const reason = "It may have local edits, which cannot be merged because the locked version cannot be found.";
      return { status: "edited", reason, next_steps: discardSteps(name) };
    }
    const { content, conflicts } = await mergeEdits(downloads.git, base.content, installed, version.content);
    if (conflicts.length === 0) candidate.content = content;
    const log = await logOf(installer, locked.entry, version);
    return { candidate, item: await reviewOf(installer, candidate, { log, edits, conflicts }) };
  }

  const plan = await planLocked(installer, names, decide);
  for (const { item } of plan.proposals)
    if (item.conflicts.length > 0)
      plan.skipped.push({ name: item.name, ...inConflict(item.conflicts, discardSteps(item.name)) });
  installer.notes.push(...(await newSkillNotes(installer, names)));
  return plan;
}

/**
 * Compares each installed copy with the lock file, and the lock file with the source. A skill that lacks its locked
 * version is to get that first, because an update would take it past the version that the team agreed on.
 */
export async function checkStandings(
  installer: Installer,
  names: string[],
): Promise<{ standings: Standing[]; nextSteps: NextStep[] }> {
  const { scope } = installer;
  const standings: Standing[] = [];
  const toRestore: string[] = [];
  const toUpdate: string[] = [];
  for (const name of installer.lockedNames(names)) {
    await checkpoint(installer.caller, { message: `Checking ${name}` });
    const found: [Standing["states"][number], string][] = [];
    try {
      const installed = installer.installed(name);
      const base = installed && (await installer.baseOf(name, installed));
      const edits = base && editsOf(installed, base.content);
      if (!installed) found.push(["missing", "It is not installed."]);
      else if (!edits) found.push(["edited", "The installed copy differs from the locked version."]);
      else if (edits.length > 0) found.push(["edited", `Here, ${describeEdits(edits)}.`]);
      if (base?.isLocked === false)
        found.push(["outdated", "The installed copy is another version than the locked one."]);
      if (!installed || base?.isLocked === false) toRestore.push(name);
      const locked = installer.locked(name);
      if (!isLockedVersion(locked.entry, await newestVersion(installer.downloads, locked))) {
        found.push(["outdated", "The source has changed."]);
        if (!toRestore.includes(name)) toUpdate.push(name);
      }
    } catch (error) {
      installer.caller.signal?.throwIfAborted();
      found.push(["failed", messageOf(error)]);
    }
    const reason = found.map(([, sentence]) => sentence).join(" ") || "It is up to date.";
    standings.push({ name, states: [...new Set(found.map(([state]) => state))], reason });
  }
  installer.notes.push(...(await newSkillNotes(installer, names)));
  const isOnlySome = names.length > 0 || toRestore.length > 0;
  const nextSteps = [
    ...(toRestore.length > 0 ? [nextStep("addSkills", { scope })] : []),
    ...(toUpdate.length > 0 ? [nextStep("updateSkills", { ...(isOnlySome && { names: toUpdate }), scope })] : []),
  ];
  return { standings, nextSteps };
}

/** Puts back the copy that each skill's last update replaced, with the edits and the lock entry that it had. */
export function planGoingBack(installer: Installer, names: string[]): Promise<Plan> {
  const copies = replacedCopies(installer.project.host);
  return planLocked(installer, names, async (name) => {
    const folder = installer.folderOf(name);
    refuseLink(folder);
    const copy = copies.find((replaced) => replaced.folder === realPath(folder) && replaced.lock);
    if (!copy) return { status: "failed", reason: "The trash holds no previous version of it." };
    const { content } = readInstalled(copy.kept, installer.project.registry());
    const candidate = {
      name,
      folder,
      content,
      entry: lockEntrySchema.parse(copy.lock!.entry),
      installed: installer.installed(name),
    };
    return { candidate, item: await reviewOf(installer, candidate) };
  });
}

function retargeted({ name, entry, source }: Locked, { ref, withNeeded }: UpdateOptions): Locked {
  if (ref && !isGit(source))
    throw new UserError(
      "unknown-source",
      `${publicLocation(source)} was not added as a git repository, so it has no ref.`,
    );
  return {
    name,
    entry: withNeeded ? { ...entry, withNeeded } : entry,
    source: ref ? checked({ ...source, ref: ref === "HEAD" ? undefined : ref }) : source,
  };
}

async function logOf(
  { downloads }: Installer,
  entry: LockEntry,
  { commit, collection, offer }: Version,
): Promise<Commit[]> {
  const repository = entry.commit && commit ? await downloads.repositoryOf(collection.source) : undefined;
  const pathspecs = pathspecsOf([offer.folder, ...lockedFolder(entry)]);
  return (await repository?.log({ from: entry.commit, to: commit! }, pathspecs, MAX_LOGGED_COMMITS)) ?? [];
}

/** Names the skills that a source has gained since every commit that the lock file has of it. */
async function newSkillNotes(installer: Installer, names: string[]): Promise<string[]> {
  const gained = new Map<string, string[]>();
  for (const name of installer.lockedNames(names)) {
    const { commit } = installer.entries.get(name)!;
    try {
      const locked = installer.locked(name);
      if (!commit) continue;
      const now = await openFor(installer.downloads, locked);
      const before = now.commit === commit ? now : await openFor(installer.downloads, locked, commit);
      const place = publicLocation(locked.source);
      const remaining = gained.get(place) ?? now.offers.filter(({ listed }) => listed).map((offer) => offer.name);
      gained.set(
        place,
        remaining.filter(
          (other) => !installer.entries.has(other) && !before.offers.some((offer) => offer.name === other),
        ),
      );
    } catch {
      // A source that cannot be read has been reported with its skills.
    }
  }
  return [...gained]
    .filter(([, skills]) => skills.length > 0)
    .map(([place, skills]) => `New at ${place}: ${shorten(skills.join(", "), 300)}`);
}

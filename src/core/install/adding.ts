/** Works out what `add` would write: from a source, or from the lock file. */
import { UserError } from "../system/errors";
import { nextStep, type NextStep } from "../system/next-step";
import type { Choice } from "./choosing";
import type { Content } from "./content";
import { describeEdits, editsOf, type Installed } from "./installed";
import { type Installer, refuseLink } from "./installer";
import { folderNameOf, lockedHash } from "./lock-file";
import { mergeEdits } from "./merge";
import { inConflict, type Plan, planEach, planLocked, type Proposal, type Skip } from "./outcome";
import { reviewOf } from "./review";
import { addressOf, isGit } from "./source";
import { lockedVersion, readVersion, withCommit } from "./version";

const ALREADY_INSTALLED: Skip = { status: "current", reason: "It is already installed." };

export async function planInstall(installer: Installer, chosen: Choice[], withNeeded: boolean): Promise<Plan> {
  const choices = withNeeded ? await withSiblings(installer, chosen) : chosen;
  const isComing = (name: string): boolean => choices.some((choice) => choice.name === name);
  return planEach(installer, choices, async ({ name, collection, offer }) => {
    const folder = installer.folderOf(name);
    refuseLink(folder);
    const version = await withCommit(installer.downloads, await readVersion(collection, offer, withNeeded));
    const installed = installer.installed(name);
    const candidate = installer.candidate(name, version);
    if (!installed) return { candidate, item: await reviewOf(installer, candidate, { isComing }) };
    const { scope } = installer;
    const [entry, wanted] = [installer.entries.get(name), candidate.entry];
    if (editsOf(installed, version.content).length === 0) {
      if (entry) return ALREADY_INSTALLED;
      installer.relocked.set(name, wanted);
      return {
        status: "current",
        reason: "Its files are there already, so only its entry in the lock file is new.",
      };
    }
    const ref = entry?.ref === wanted.ref ? undefined : (wanted.ref ?? "HEAD");
    const isSameSkill = entry?.source === wanted.source && (entry.skillPath === wanted.skillPath || offer.id === name);
    const step =
      isSameSkill && (!ref || isGit(collection.source))
        ? nextStep("updateSkills", { names: [name], ref, withNeeded: version.withNeeded, scope })
        : nextStep("removeSkills", { names: [folder] });
    const reason =
      entry && !isSameSkill
        ? `${folder} holds another skill of this name, from ${entry.source}. Only one of a name can be installed there.`
        : `${folder} exists, and is never overwritten.`;
    return { status: "exists", reason, next_steps: [step] };
  });
}

/**
 * Gives each locked skill exactly its locked version. A copy of some other version is brought to it with its edits,
 * unless `frozen`.
 */
export function planRestore(installer: Installer, names: string[], frozen: boolean): Promise<Plan> {
  const { scope } = installer;
  const isComing = (name: string): boolean => installer.entries.has(name);

  async function restore(name: string, installed?: Installed, base?: Content): Promise<Proposal | Skip> {
    refuseLink(installer.folderOf(name));
    const locked = installer.locked(name);
    if (frozen && !lockedHash(locked.entry)) throw new UserError("not-locked", "The lock file has no hash for it.");
    const version = await lockedVersion(installer.downloads, locked).catch((error: unknown) => {
      if (!(error instanceof UserError) || error.code !== "not-locked") throw error;
      throw error.suggest(
        "addSkills",
        { source: addressOf(locked.source), skills: [name], scope },
        "Install the Newest",
      );
    });
    const candidate = {
      ...installer.candidate(name, version, installed),
      entry: { ...locked.entry, commit: version.commit },
    };
    if (installed && base) {
      const { content, conflicts } = await mergeEdits(installer.downloads.git, base, installed, version.content);
      const discard = nextStep("updateSkills", { names: [name], discardEdits: true, scope }, "Discard My Edits");
      if (conflicts.length > 0) return inConflict(conflicts, [discard]);
      candidate.content = content;
    }
    const edits = installed && base && editsOf(installed, base);
    const item = await reviewOf(installer, candidate, { isComing, edits });
    return { candidate: frozen ? { ...candidate, entry: locked.entry } : candidate, item };
  }

  async function decide(name: string): Promise<Proposal | Skip> {
    const installed = installer.installed(name);
    if (!installed) return restore(name);
    const base = await installer.baseOf(name, installed).catch((error: unknown) => {
      if (frozen) throw error;
    });
    if (base && !base.isLocked) {
      if (!frozen) return restore(name, installed, base.content);
      const reason = "The installed copy is another version than the locked one.";
      return { status: "edited", reason, next_steps: [nextStep("addSkills", { scope })] };
    }
    const edits = base ? editsOf(installed, base.content) : undefined;
    if (edits?.length === 0) return ALREADY_INSTALLED;
    const reason = `The installed copy differs from the locked version${edits ? `: ${describeEdits(edits)}` : ""}.`;
    return { status: frozen ? "edited" : "current", reason };
  }

  return planLocked(installer, names, decide);
}

/** How to get what the new skills point to and lack. */
export function stepsForNeeds({ scope }: Installer, proposals: Proposal[]): NextStep[] {
  const siblingsBySource = new Map<string, string[]>();
  for (const { item, candidate } of proposals.filter(({ item }) => item.needs.skills.length > 0)) {
    const { collection, needs } = candidate.version!;
    const source = addressOf(collection.source);
    const ids = needs.siblings.filter(({ name }) => item.needs.skills.includes(name)).map(({ id }) => id);
    siblingsBySource.set(source, [...new Set([...(siblingsBySource.get(source) ?? []), ...ids])]);
  }
  const names = proposals.filter(({ item }) => item.needs.files.length > 0).map(({ item }) => item.name);
  return [
    ...[...siblingsBySource].map(([source, skills]) =>
      nextStep("addSkills", { source, skills, withNeeded: true, scope }, "Add the Needed Skills"),
    ),
    ...(names.length > 0 ? [nextStep("updateSkills", { names, withNeeded: true, scope }, "Add the Needed Files")] : []),
  ];
}

/** Adds the siblings that the chosen skills point to, and those that the siblings point to. */
async function withSiblings(installer: Installer, chosen: Choice[]): Promise<Choice[]> {
  const choices = [...chosen];
  for (const choice of choices) {
    // A skill that cannot be read is reported when its turn comes.
    const version = await readVersion(choice.collection, choice.offer, false).catch(() => undefined);
    for (const offer of version?.needs.siblings ?? []) {
      const isTaken =
        installer.has(offer.name) || choices.some(({ name }) => folderNameOf(name) === folderNameOf(offer.name));
      if (!isTaken) choices.push({ name: offer.name, collection: version!.collection, offer });
    }
  }
  return choices;
}

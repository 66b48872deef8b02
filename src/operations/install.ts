import { existsSync } from "node:fs";
import * as z from "zod";
import { contentHash } from "../core/install/content";
import type { Offer } from "../core/install/fetch";
import { type Candidate, Installer } from "../core/install/installer";
import { folderNameOf, matchesLock } from "../core/install/lock-file";
import { describePreview, diffOf, overviewOf } from "../core/install/preview";
import { parseSource } from "../core/install/source";
import { requireConsent } from "../core/system/caller";
import { messageOf, UserError } from "../core/system/errors";
import { count, shorten } from "../core/system/text";
import { defineOperation } from "./operation";

const common = z.object({
  scope: z.enum(["workspace", "global"]).default("workspace"),
  dryRun: z.boolean().default(false),
});

type Choose = (offered: { name: string; description: string }[]) => Promise<string[]>;

export interface Skipped {
  name: string;
  status: "current" | "exists" | "edited" | "missing" | "failed";
  reason: string;
}

/** Installs from a source or, with none, whatever the lock file has and the disk lacks. Shows it and asks first. */
export const addSkills = defineOperation(
  common.extend({
    source: z.string().trim().min(1).optional(),
    /** Where a relative source starts. The project's folder by default. */
    cwd: z.string().optional(),
    skills: z.array(z.string()).default([]),
    /** Lets the person pick, when the source has several skills and none was named. */
    choose: z.custom<Choose>().optional(),
  }),
  (project, { source, cwd = project.folder, skills, choose, scope, dryRun }, caller) =>
    Installer.use(project, scope, caller, async (installer) => {
      const offers =
        source === undefined ? undefined : await installer.offers(parseSource(source, cwd, project.host.home));
      const wanted: [string, () => Promise<Offer>][] = offers
        ? (await pick(offers, skills, choose)).map((offer) => [offer.name, async () => offer])
        : [...installer.locked]
            .filter(([name]) => !existsSync(installer.folderOf(name)) && (skills.length === 0 || skills.includes(name)))
            .map(([name, entry]) => [name, () => installer.lockedOffer(name, entry)]);

      const { candidates, skipped } = await sort(wanted, async (name, fetch) => {
        const candidate = await installer.prepare(name, await fetch());
        if (!existsSync(candidate.folder)) return candidate;
        return contentHash(installer.installedContent(name)) === contentHash(candidate.content)
          ? { status: "current", reason: "It is already installed." }
          : {
              status: "exists",
              reason: `${candidate.folder} exists, and is never overwritten. Use "skilldeck update".`,
            };
      });
      const added = candidates.map(({ name, folder, preview, content }) => {
        const entry = source === undefined ? installer.locked.get(name) : undefined;
        const drift = entry && !matchesLock(entry, content) ? "\n  The source has changed since it was locked." : "";
        return { ...preview, path: folder, summary: describePreview(preview) + drift };
      });
      if (added.length > 0 && !dryRun) {
        const title = `Install ${count(added.length, "skill")} into ${installer.root}?`;
        await requireConsent(caller, {
          title,
          detail: [...overviewOf(added), ...added.map(({ summary }) => summary)].join("\n\n"),
          action: "Install",
        });
        await installer.write(candidates, (name) => !existsSync(installer.folderOf(name)));
      }
      return { added, skipped, lock: installer.lockPath, dry_run: dryRun };
    }),
);

/** Fetches each locked skill's source again. A skill with local edits is never touched. */
export const updateSkills = defineOperation(
  common.extend({ names: z.array(z.string()).default([]) }),
  (project, { names, scope, dryRun }, caller) =>
    Installer.use(project, scope, caller, async (installer) => {
      const { locked } = installer;
      const unknown = names.find((name) => !locked.has(name));
      if (unknown)
        throw new UserError("unknown-skill", `${installer.lockPath} does not say where "${unknown}" came from.`);
      const isPristine = (name: string): boolean => matchesLock(locked.get(name)!, installer.installedContent(name));

      const wanted = [...locked].filter(([name]) => names.length === 0 || names.includes(name));
      const { candidates, skipped } = await sort(wanted, async (name, entry) => {
        if (!existsSync(installer.folderOf(name)))
          return { status: "missing", reason: 'It is not installed. "skilldeck add" restores it.' };
        const candidate = await installer.prepare(name, await installer.lockedOffer(name, entry));
        if (matchesLock(entry, candidate.content)) return { status: "current", reason: "It is up to date." };
        if (isPristine(name)) return candidate;
        return {
          status: "edited",
          reason: "It has local edits, which an update would lose. Remove it and add it again to give them up.",
        };
      });
      const updated = candidates.map(({ name, folder, preview, content }) => {
        const diff = diffOf(name, installer.installedContent(name), content);
        return { ...preview, path: folder, diff, summary: `${describePreview(preview)}\n\n${diff}` };
      });
      if (updated.length > 0 && !dryRun) {
        const detail = updated.map(({ summary }) => summary).join("\n");
        await requireConsent(caller, { title: `Update ${count(updated.length, "skill")}?`, detail, action: "Update" });
        await installer.write(candidates, isPristine);
      }
      return { updated, skipped, lock: installer.lockPath, dry_run: dryRun };
    }),
);

/** One skill that cannot be installed holds back no other. */
async function sort<Item>(
  wanted: [string, Item][],
  decide: (name: string, item: Item) => Promise<Candidate | Omit<Skipped, "name">>,
): Promise<{ candidates: Candidate[]; skipped: Skipped[] }> {
  const sorted = { candidates: [] as Candidate[], skipped: [] as Skipped[] };
  for (const [name, item] of wanted) {
    const outcome = await decide(name, item).catch((error: unknown) => ({
      status: "failed" as const,
      reason: messageOf(error),
    }));
    if ("status" in outcome) sorted.skipped.push({ name, ...outcome });
    else sorted.candidates.push(outcome);
  }
  return sorted;
}

async function pick(offers: Offer[], named: string[], choose: Choose | undefined): Promise<Offer[]> {
  const { skill } = offers[0]!.source;
  const names = skill ? [skill, ...named] : named;
  if (names.length === 0 && choose && offers.length > 1) {
    const chosen = await choose(offers.map(({ name, description }) => ({ name, description })));
    return offers.filter(({ name }) => chosen.includes(name));
  }
  const unknown = names.find((name) => !offers.some((offer) => folderNameOf(offer.name) === folderNameOf(name)));
  if (unknown) {
    throw new UserError(
      "unknown-skill",
      `The source has no skill "${unknown}". It has: ${shorten(offers.map(({ name }) => name).join(", "), 2000)}`,
    );
  }
  return offers.filter(({ name }) => names.length === 0 || names.map(folderNameOf).includes(folderNameOf(name)));
}

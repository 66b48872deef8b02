/** Decides which of a source's skills the user means. */
import { messageOf, UserError } from "../system/errors";
import { count, shorten } from "../system/text";
import type { Downloads } from "./fetch";
import { folderNameOf } from "./lock-file";
import type { Collection, Offer } from "./offers";
import type { Skipped } from "./outcome";
import { publicLocation } from "./source";

const MAX_LISTED_LENGTH = 2000;

/** Lets a person pick. It is given skills, and the plugins that are kept elsewhere, and returns their names. */
export type Choose = (offered: { name: string; description: string }[]) => Promise<string[]>;

export interface Choice {
  name: string;
  collection: Collection;
  offer: Offer;
}

export interface Picked {
  choices: Choice[];
  skipped: Skipped[];
  notes: string[];
}

/** A name may be a skill's, a skill's folder, `plugin:skill`, or a plugin's. With none, every listed skill is meant. */
export async function pick(
  downloads: Downloads,
  collection: Collection,
  named: string[],
  choose: Choose | undefined,
): Promise<Picked> {
  const { source, offers, elsewhere, refused } = collection;
  const listed = offers.filter((offer) => offer.listed);
  const plugins = elsewhere.filter(({ name }) => !listed.some((offer) => offer.name === name));
  let names = source.skill ? [source.skill, ...named] : named;
  if (names.length === 0 && choose && (listed.length > 1 || plugins.some((plugin) => plugin.source))) {
    names = await choose([
      ...listed.map(({ id, description }) => ({ name: id, description })),
      ...plugins
        .filter((plugin) => plugin.source)
        .map(({ name, description }) => ({ name, description: `A plugin that is kept elsewhere. ${description}` })),
    ]);
    if (names.length === 0) throw new UserError("declined", "Cancelled. Nothing was changed.");
  }

  const picked: Picked = { choices: [], skipped: [], notes: [...collection.notes] };
  const taken = new Map<string, Offer>();
  const take = (from: Collection, found: Offer[]): void => {
    for (const offer of found) {
      const rival = taken.get(folderNameOf(offer.name));
      if (!rival) {
        taken.set(folderNameOf(offer.name), offer);
        picked.choices.push({ name: offer.name, collection: from, offer });
      } else if (rival.digest !== offer.digest) picked.notes.push(namesakeNote(rival, offer));
    }
  };
  const refuse = (name: string, reason: string): void => void picked.skipped.push({ name, status: "failed", reason });

  if (names.length === 0) {
    if (listed.length === 0 && refused.length === 0) throw new UserError("no-skills", emptyMessage(collection));
    take(collection, listed);
    for (const { name, reason } of refused) refuse(name, reason);
    if (plugins.length > 0)
      picked.notes.push(
        `The marketplace also lists ${count(plugins.length, "plugin")} elsewhere, which are fetched only when named: ${shorten(plugins.map(({ name }) => name).join(", "), 300)}`,
      );
  }
  for (const name of names) {
    const found = offersNamed(offers, name);
    const [pluginName, skillName] = name.split(":");
    const plugin = elsewhere.find((candidate) => candidate.name === pluginName);
    const refusal = refused.find((candidate) => candidate.name === name)?.reason ?? plugin?.refusal;
    if (found.length > 0) take(collection, found);
    else if (refusal) refuse(name, refusal);
    else if (plugin?.source) {
      try {
        const opened = { ...(await downloads.open(plugin.source)), elsewhere: [] };
        const inner = await pick(downloads, opened, skillName ? [skillName] : [], undefined);
        for (const choice of inner.choices) take(choice.collection, [choice.offer]);
        picked.skipped.push(...inner.skipped);
        picked.notes.push(...inner.notes);
      } catch (error) {
        downloads.caller.signal?.throwIfAborted();
        refuse(name, messageOf(error));
      }
    } else {
      const known = [...listed.map(({ id }) => id), ...plugins.map((other) => other.name)].join(", ");
      const message = `The source has no skill "${name}". It has: ${shorten(known, MAX_LISTED_LENGTH)}`;
      throw known
        ? new UserError("unknown-skill", [message, ...collection.notes].join("\n"))
        : new UserError("no-skills", emptyMessage(collection));
    }
  }
  return picked;
}

function offersNamed(offers: Offer[], typed: string): Offer[] {
  const byName = offers.filter(({ name }) => folderNameOf(name) === folderNameOf(typed));
  const ways = [
    offers.filter(({ id, name }) => id === typed && id !== name),
    offers.filter(({ name, plugin }) => plugin && typed === `${plugin.name}:${name}`),
    byName.filter(({ listed }, position) => listed || position === 0),
    offers.filter(({ folder }) => folder === typed),
    offers.filter(({ plugin, listed }) => listed && plugin?.name === typed),
    offers.filter(({ folder }) => folder.endsWith(`/${typed}`)).slice(0, 1),
  ];
  return ways.find((found) => found.length > 0) ?? [];
}

function namesakeNote(chosen: Offer, other: Offer): string {
  const clash = `The source has two different skills named "${other.name}", and only one can be installed.`;
  return `${clash} ${chosen.folder} was chosen. To get the other, name its folder as the skill: ${other.folder}`;
}

function emptyMessage({ source, offers, elsewhere, notes }: Collection): string {
  const place = publicLocation(source) + (source.subpath ? `, in the folder ${source.subpath},` : "");
  const names = shorten([...offers, ...elsewhere].map(({ name }) => name).join(", "), MAX_LISTED_LENGTH);
  const message = names
    ? `${place} has only skills and plugins that are installed when named: ${names}`
    : `${place} holds no SKILL.md.`;
  return [message, ...notes].join("\n");
}

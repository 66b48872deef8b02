import { isBareReply } from "../../routing/offer";
import type { Host } from "../../system/host";
import { countOffer } from "../../usage/activity";
import { compacted, type Conversation } from "../conversation";
import type { HookEvent } from "../event";
import { currentSnapshot, NAME_SEPARATOR, stampFor, startRefresh } from "./snapshot";
import { introduction, nudge } from "./wording";

/** The rest of a longer prompt is pasted data, which would only slow the ranking. */
const MAX_RANKED_LENGTH = 8000;
/** When not all names fit into the introduction, this many that best match the first prompt go first. */
const RANKED_NAMES = 30;
/** A client that never says when it has compacted a conversation is taken to have done so after this many prompts. */
const PROMPTS_UNTIL_FORGOTTEN = 30;
/** A command of the client, or a skill that the user has picked already: `/clear`, `/pdf merge these`. */
const SLASH_COMMAND = /^\s*\/[\w:-]+(?:\s|$)/;

export interface Offer {
  /** For the model. Empty if there is nothing to say. */
  text: string;
  /** The conversation after this prompt. */
  conversation: Conversation;
  /** Whether the user has turned learning on. */
  learn: boolean;
}

/** Works out what to tell the model with one prompt, and counts the skills that it puts forward. */
export async function offerFor(host: Host, event: HookEvent, before: Conversation): Promise<Offer> {
  const { dialect, prompt } = event;
  const signalsCompaction = Object.values(dialect.events).includes("compaction");
  const isForgotten = !signalsCompaction && (before.sinceIntroduction ?? 0) >= PROMPTS_UNTIL_FORGOTTEN;
  const conversation = isForgotten ? compacted(before) : { ...before };
  if (conversation.sinceIntroduction !== undefined) conversation.sinceIntroduction++;

  const place = { host, clientId: dialect.id, folder: event.projectFolder ?? event.cwd };
  const snapshot = dialect.offer && prompt.trim() && !SLASH_COMMAND.test(prompt) && (await currentSnapshot(place));
  if (!snapshot || !snapshot.index) {
    countOffer(host, dialect.id, []);
    return { text: "", conversation, learn: Boolean(snapshot && snapshot.learn) };
  }

  const { names: ranked, offers } = snapshot.index.rank(prompt.slice(0, MAX_RANKED_LENGTH), RANKED_NAMES);
  // In a large library only these are checked. One that has changed may no longer be for a model to choose.
  const current = offers.filter(({ file, stamp }) => stampFor(file) === stamp);
  if (current.length < offers.length) await startRefresh(place);

  const isUnlisted = (name: string): boolean => snapshot.unlisted.includes(NAME_SEPARATOR + name + NAME_SEPARATOR);
  const parts: string[] = [];
  if (current.length > 0) {
    const { text, described } = nudge(
      current.map(({ name, description }) => ({
        name,
        description: conversation.described.includes(name) ? undefined : description,
        isUnlisted: isUnlisted(name),
      })),
    );
    parts.push(text);
    conversation.described = [...conversation.described, ...described];
  }
  if (conversation.sinceIntroduction === undefined && (offers.length > 0 || !isBareReply(prompt))) {
    conversation.sinceIntroduction = 0;
    const leading = new Set(ranked.filter(isUnlisted));
    const others = snapshot.unlisted.split(NAME_SEPARATOR).filter((name) => name && !leading.has(name));
    const names = [...leading, ...others];
    const room = dialect.offer!.maxBytes - Buffer.byteLength(`\n\n${parts.join("")}`);
    if (names.length > 0) parts.unshift(introduction(names, snapshot.unlistedFolders, room));
  }
  const offered = current.map(({ name }) => name);
  countOffer(host, dialect.id, offered);
  return { text: parts.join("\n\n"), conversation, learn: snapshot.learn };
}

import type { Host } from "../system/host";
import type { HookEvent } from "./event";
import { readScratch, scratchFile, writeScratch } from "./scratch";

/** Past this many, the oldest description may be sent again. */
const MAX_REMEMBERED_SKILLS = 500;

/** What the hooks remember of one conversation. */
export interface Conversation {
  /** The working directory of the last prompt, which tells the project. */
  folder?: string;
  /** How many prompts have passed since the skills that the client lacks were named. Absent until they are. */
  sinceIntroduction?: number;
  /** The skills whose descriptions the model has been sent. */
  described: string[];
  /** The skills that were loaded since the last prompt. */
  loaded: string[];
  /** The last prompt, with secrets masked. It is kept only while learning is on. */
  request?: string;
}

export function readConversation(host: Host, event: HookEvent): Conversation {
  const stored = event.conversation ? readScratch<Conversation>(fileOf(host, event)) : undefined;
  return Array.isArray(stored?.described) && Array.isArray(stored.loaded) ? stored : { described: [], loaded: [] };
}

export function saveConversation(host: Host, event: HookEvent, conversation: Conversation): void {
  if (!event.conversation) return;
  writeScratch(fileOf(host, event), {
    ...conversation,
    described: conversation.described.slice(-MAX_REMEMBERED_SKILLS),
    loaded: conversation.loaded.slice(-MAX_REMEMBERED_SKILLS),
  });
}

/** The conversation once the client has summarised it, and the model has lost what it was told. */
export function compacted(conversation: Conversation): Conversation {
  return { ...conversation, sinceIntroduction: undefined, described: [] };
}

function fileOf(host: Host, { dialect, conversation }: HookEvent): string {
  return scratchFile(host, "conversations", `${dialect.id}\n${conversation}`);
}

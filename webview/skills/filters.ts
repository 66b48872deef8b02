import type { ClientOverview, Shortfall } from "../../src/protocol/clients";
import type { LibraryUsage, SkillRow } from "../../src/protocol/skills";

/** The search text that shows the clients in place of the skills. */
export const CLIENTS_VIEW = "@clients";

export type ClientShortfall = Shortfall & { client: ClientOverview };

/** What is known of the skills beyond their rows. It arrives after them. */
export interface Knowledge {
  shortfalls: ClientShortfall[];
  shortfallsByRow: Map<string, ClientShortfall[]>;
  usage: LibraryUsage | undefined;
}

type Filter = (skill: SkillRow, knowledge: Knowledge) => boolean;

/** Words that select by state, as in the Extensions view. */
const FILTERS: Record<string, Filter> = {
  "@on": (skill) => skill.enabled,
  "@off": (skill) => !skill.enabled,
  "@problems": (skill) => skill.errors + skill.warnings > 0,
  "@shadowed": (skill) => skill.shadowedBy !== undefined,
  "@unused": (skill, { usage }) => usage?.skills[skill.id]?.unused ?? false,
};

export function knowledgeOf(clients: ClientOverview[] = [], usage?: LibraryUsage): Knowledge {
  const shortfalls = clients.flatMap((client) => client.shortfalls.map((shortfall) => ({ ...shortfall, client })));
  const shortfallsByRow = new Map<string, ClientShortfall[]>();
  for (const shortfall of shortfalls)
    for (const row of shortfall.skills) shortfallsByRow.set(row, [...(shortfallsByRow.get(row) ?? []), shortfall]);
  return { shortfalls, shortfallsByRow, usage };
}

export function shortfallsOf({ id }: SkillRow, knowledge: Knowledge, kind: Shortfall["kind"]): ClientShortfall[] {
  return knowledge.shortfallsByRow.get(id)?.filter((shortfall) => shortfall.kind === kind) ?? [];
}

/** The filter that a word of the search stands for, if any. */
export function filterFor(word: string): Filter | undefined {
  if (Object.hasOwn(FILTERS, word)) return FILTERS[word];
  const isMeant = shortfallFilterFor(word);
  return isMeant && (({ id }, { shortfallsByRow }) => shortfallsByRow.get(id)?.some(isMeant) ?? false);
}

/** For `@not-loaded`, `@uncertain`, `@cut` and `@moved`. Each can be narrowed to one client, as in `@cut:codex`. */
export function shortfallFilterFor(word: string): ((shortfall: ClientShortfall) => boolean) | undefined {
  const [, kind, client] = /^@(not-loaded|uncertain|cut|moved)(?::(.+))?$/.exec(word) ?? [];
  if (!kind) return undefined;
  return (shortfall) => shortfall.kind === kind && (!client || shortfall.client.id === client);
}

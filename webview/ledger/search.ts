/**
 * The search field holds the whole filter, as in "pdf @failed @7d in:server", and the two lists only edit that text.
 * So a link from another tab, which sets the text, leaves no earlier choice behind.
 */
import type { LedgerFilter } from "../../src/protocol/ledger";

export type Search = Omit<LedgerFilter, "timeZone">;

export const STATUSES: [Search["status"], string][] = [
  ["any", "All runs"],
  ["ok", "Succeeded"],
  ["fail", "Unsuccessful"],
  ["failed", "Failed"],
  ["timeout", "Timed out"],
  ["interrupted", "Interrupted"],
  ["refused", "Refused"],
  ["unknown", "Unknown"],
];

export const PERIODS: [Search["period"], string][] = [
  ["all", "Any time"],
  ["1h", "Last hour"],
  ["24h", "Last day"],
  ["7d", "Last week"],
  ["30d", "Last month"],
];

export function parseSearch(typed: string): Search {
  const words = typed.split(/\s+/);
  const chosen = <Value extends string>(options: [Value, string][]): Value =>
    (options.find(([value]) => words.includes(`@${value}`)) ?? options[0]!)[0];
  // A folder's name can have spaces, so it takes all that follows.
  const [text = "", folder = ""] = words
    .filter((word) => !word.startsWith("@"))
    .join(" ")
    .split(/(?:^| )in:/);
  return { text: text.trim(), folder: folder.trim(), status: chosen(STATUSES), period: chosen(PERIODS) };
}

export function formatSearch({ text, folder, status, period }: Search): string {
  const words = [text, status !== "any" && `@${status}`, period !== "all" && `@${period}`, folder && `in:${folder}`];
  return words.filter(Boolean).join(" ");
}

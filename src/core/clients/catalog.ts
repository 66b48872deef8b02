import { dirname, sep } from "node:path";
import type { CatalogEntry, CatalogRules } from "../known-clients/client";
import { toPosix } from "../system/paths";
import { compareText } from "../system/text";
import { type ClientView, isOffered, type Seen } from "./view";

const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uff00-\uff60]/g;

/** What a skill loses when the catalog is over its limit. */
export type Loss = "part of its description" | "its description" | "its entry";

export interface Forecast {
  /** Undefined where there is none. */
  limit: number | undefined;
  /** What the catalog would take with nothing cut. */
  needed: number;
  /** What the client sends. */
  size: number;
  /** The user's skills in the catalog, with what each takes when nothing is cut. */
  costs: Map<Seen, number>;
  losses: Map<Seen, Loss>;
}

interface Line {
  entry: CatalogEntry;
  /** Undefined for a skill that comes with the client. */
  seen: Seen | undefined;
  cost: number;
}

/** The list of skills that a client sends to its model with every request. */
export function forecast(view: ClientView, rules: CatalogRules): Forecast {
  const { setting, host, read } = view.setup;
  const limit = rules.limit(setting, host);
  const lines = linesOf(view, rules);
  const needed = (rules.reserved ?? 0) + sum(lines.map(({ cost }) => cost));
  const costs = new Map(lines.flatMap(({ seen, cost }) => (seen ? [[seen, cost] as const] : [])));
  if (limit === undefined || needed <= limit) return { limit, needed, size: needed, costs, losses: new Map() };

  const counts = rules.useCounts?.(host, read);
  const usesOf = ({ entry }: Line): number => counts?.get(entry.name) ?? 0;
  lines.sort((left, right) => usesOf(right) - usesOf(left));
  const { size, lost } = (rules.overflow === "shortens-all" ? shortenAll : keepWhole)(lines, limit, rules);
  const losses = new Map(lost.flatMap(([{ seen }, loss]) => (seen ? [[seen, loss] as const] : [])));
  return { limit, needed, size, costs, losses };
}

/** The room that these skills take when the client lists only their names. */
export function nameOnlyCost(skills: Seen[], rules: CatalogRules): number {
  return sum(skills.map((seen) => costOf(rules.bareEntry!(entryOf(seen, rules)), rules)));
}

function linesOf(view: ClientView, rules: CatalogRules): Line[] {
  const { setting, host } = view.setup;
  const maxLength = rules.descriptionLength?.(setting) ?? Infinity;
  const bundledFolder = rules.bundled?.folder(host);
  const isBundled = ({ found }: Seen): boolean => found.root.path === bundledFolder;
  const line = (entry: CatalogEntry, seen?: Seen): Line => {
    const sent = { ...entry, description: firstCharacters(entry.description, maxLength) };
    const text = seen?.position?.state === "name-only" ? rules.bareEntry!(sent) : rules.entry(sent);
    return { entry: sent, seen, cost: costOf(text, rules) };
  };

  const skills = [...view.skills.values()];
  const rank = (seen: Seen): number => (isBundled(seen) ? 0 : seen.found.root.scope === rules.first ? 1 : 2);
  const lines = skills
    .filter(isOffered)
    .sort((left, right) => rank(left) - rank(right) || (rules.byName ? compareText(left.name, right.name) : 0))
    .map((seen) => line(entryOf(seen, rules), isBundled(seen) ? undefined : seen));
  const packed = Object.entries(skills.some(isBundled) ? {} : (rules.bundled?.lengths ?? {})).map(([name, length]) =>
    line({ name, description: ".".repeat(length), scope: "global", path: "", shortPath: `${name}/SKILL.md` }),
  );
  return [...packed, ...lines];
}

function entryOf({ name, description, found, reading }: Seen, { alsoSends = [] }: CatalogRules): CatalogEntry {
  const more = alsoSends.map((key) => reading.values[key]).filter((text) => typeof text === "string");
  const path = found.command ? found.path : found.path + sep + found.fileName;
  // A plugin's skills are given from its marketplace's folder on: PLUGIN/VERSION/skills/NAME.
  const base = found.root.plugin ? dirname(dirname(dirname(found.root.path))) : found.root.path;
  const shortPath = toPosix(path.slice(base.length + 1));
  return { name, description: [description, ...more].join(" - "), scope: found.root.scope, path, shortPath };
}

interface Cuts {
  size: number;
  lost: [Line, Loss][];
}

/** Every description is cut to the same length. If the names alone are too many, the last ones go. */
function shortenAll(lines: Line[], limit: number, rules: CatalogRules): Cuts {
  const costAt = ({ entry }: Line, length: number): number =>
    costOf(rules.entry({ ...entry, description: firstCharacters(entry.description, length) }), rules);
  const totalAt = (length: number): number => sum(lines.map((line) => costAt(line, length)));
  if (totalAt(0) > limit) {
    const cuts: Cuts = { size: 0, lost: [] };
    for (const line of lines) {
      const fits = cuts.size + costAt(line, 0) <= limit;
      if (fits) cuts.size += costAt(line, 0);
      if (!fits || line.entry.description) cuts.lost.push([line, fits ? "its description" : "its entry"]);
    }
    return cuts;
  }
  let [fits, overflows] = [0, Math.max(...lines.map(({ entry }) => entry.description.length))];
  while (overflows - fits > 1) {
    const middle = Math.floor((fits + overflows) / 2);
    if (totalAt(middle) <= limit) fits = middle;
    else overflows = middle;
  }
  const loss: Loss = fits === 0 ? "its description" : "part of its description";
  // The client hands out what room is left one character at a time, so it ends at the limit.
  return { size: limit, lost: lines.filter((line) => costAt(line, fits) < line.cost).map((line) => [line, loss]) };
}

/** A description is sent whole or not at all. */
function keepWhole(lines: Line[], limit: number, rules: CatalogRules): Cuts {
  const bareCost = ({ entry }: Line): number => costOf(rules.bareEntry?.(entry) ?? "", rules);
  const cuts: Cuts = { size: (rules.reserved ?? 0) + sum(lines.map(bareCost)), lost: [] };
  for (const line of lines) {
    const extra = line.cost - bareCost(line);
    const hasStopped = rules.overflow === "stops" && cuts.lost.length > 0;
    if (extra === 0 || (!hasStopped && cuts.size + extra <= limit)) cuts.size += extra;
    else cuts.lost.push([line, "its description"]);
  }
  return cuts;
}

function costOf(text: string, { unit, countsColumns }: CatalogRules): number {
  if (unit === "tokens") return Math.ceil(Buffer.byteLength(text) / 4);
  return text.length + ((countsColumns && text.match(WIDE)?.length) || 0);
}

function firstCharacters(text: string, length: number): string {
  return text.length <= length ? text : [...text.slice(0, 2 * length)].slice(0, length).join("");
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

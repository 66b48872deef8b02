import { formatNumber } from "../../system/text";
import type { Run, TriggerResult } from "./results";

/** The normal distribution's quantile for a two-sided 95% interval. */
const Z = 1.96;

const INTERVAL_NOTE =
  "Brackets hold a 95% Wilson interval over the queries or cases. Repeating one query does not narrow it.";
const DELIVERIES = {
  hook: "through a prompt hook, as after connecting",
  request: "at the end of the request, and not through a hook",
};

/** A share between 0 and 1, with the range in which the true one probably lies. */
interface Rate {
  rate: number;
  low: number;
  high: number;
  /** How many queries or cases it rests on. */
  samples: number;
}

/** One skill on one agent, model or the router. A rate is null where it was not measured. */
export interface ComparisonRow {
  skill: string;
  measured_by: string;
  verdict: Run["verdict"];
  /** Over the queries that should load the skill. */
  trigger_rate: Rate | null;
  /** Over the queries that should not. */
  false_trigger_rate: Rate | null;
  trigger_rate_with_hooks: Rate | null;
  false_trigger_rate_with_hooks: Rate | null;
  offer_delivery: Run["offer_delivery"];
  pass_rate: Rate | null;
  pass_rate_without_skill: Rate | null;
  usage: Run["usage"];
}

const RATE_HEADINGS = {
  trigger_rate: "Triggers",
  trigger_rate_with_hooks: "With the offer",
  false_trigger_rate: "False triggers",
  false_trigger_rate_with_hooks: "False, with the offer",
  pass_rate: "Passes",
  pass_rate_without_skill: "Without the skill",
};

/**
 * The mean of `shares`, one for each query or case, with its Wilson score interval. Runs of one query mostly agree, so
 * they count as one sample: counting each would claim more certainty than there is.
 */
export function rateOf(shares: readonly number[]): Rate | null {
  const samples = shares.length;
  if (samples === 0) return null;
  const rate = shares.reduce((sum, share) => sum + share, 0) / samples;
  const pull = Z ** 2 / samples;
  const centre = (rate + pull / 2) / (1 + pull);
  const margin = (Z * Math.sqrt((rate * (1 - rate) + pull / 4) / samples)) / (1 + pull);
  return { rate, low: Math.max(0, centre - margin), high: Math.min(1, centre + margin), samples };
}

/** For each query that was answered, the share of its runs that loaded the skill. */
export function triggerShares(results: readonly TriggerResult[]): Record<"wanted" | "unwanted", number[]> {
  const shares = (wanted: boolean): number[] =>
    results.filter((result) => result.should_trigger === wanted && result.runs > 0).map((one) => one.trigger_rate);
  return { wanted: shares(true), unwanted: shares(false) };
}

export function comparisonRow({ skill, model, verdict, shares, triggers, offer_delivery, usage }: Run): ComparisonRow {
  const plain = shares?.triggers ?? triggerShares(triggers?.results ?? []);
  return {
    skill,
    measured_by: model ?? "router",
    verdict,
    trigger_rate: rateOf(plain.wanted),
    false_trigger_rate: rateOf(plain.unwanted),
    trigger_rate_with_hooks: rateOf(shares?.with_hooks.wanted ?? []),
    false_trigger_rate_with_hooks: rateOf(shares?.with_hooks.unwanted ?? []),
    offer_delivery,
    pass_rate: rateOf(shares?.with_skill ?? []),
    pass_rate_without_skill: rateOf(shares?.without_skill ?? []),
    usage,
  };
}

/** The heading and then the rows, as text. A column with nothing in it is left out. */
export function comparisonTable(rows: readonly ComparisonRow[]): string[][] {
  type Column = [heading: string, cell: (row: ComparisonRow) => string | null | undefined | false];
  const rates = Object.entries(RATE_HEADINGS) as [keyof typeof RATE_HEADINGS, string][];
  const atLeast = ({ usage }: ComparisonRow): string => (usage?.unreported ? "≥ " : "");
  const all: Column[] = [
    ["Skill", (row) => row.skill],
    ["Measured by", (row) => row.measured_by],
    ["Verdict", (row) => row.verdict],
    ...rates.map(([key, heading]): Column => [heading, (row) => describeRate(row[key])]),
    ["Tokens", (row) => Boolean(row.usage?.tokens) && atLeast(row) + formatNumber(row.usage!.tokens)],
    ["Cost", (row) => Boolean(row.usage?.cost_usd) && `${atLeast(row)}$${row.usage!.cost_usd!.toFixed(4)}`],
  ];
  const columns = all.filter(([, cell]) => rows.some(cell));
  return [columns.map(([heading]) => heading), ...rows.map((row) => columns.map(([, cell]) => cell(row) || "–"))];
}

/** What a reader of the table must know. */
export function comparisonNotes(rows: readonly ComparisonRow[]): string[] {
  const deliveries = rows.flatMap(({ measured_by, offer_delivery }) =>
    offer_delivery ? `${measured_by} got Skilldeck's offer ${DELIVERIES[offer_delivery]}.` : [],
  );
  return [INTERVAL_NOTE, ...new Set(deliveries)];
}

function describeRate(rate: Rate | null): string | null {
  const percent = (share: number): number => Math.round(100 * share);
  return rate && `${percent(rate.rate)}% [${percent(rate.low)}–${percent(rate.high)}]`;
}

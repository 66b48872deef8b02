import type { VNode } from "preact";
import type { Outcome, Timeline } from "../../src/protocol/ledger";
import { number } from "../shared/format";
import { OUTCOMES } from "./outcomes";

const DAY_MS = 86_400_000;
const HOUR_MS = 3_600_000;
const ORDER = Object.keys(OUTCOMES) as Outcome[];

type Counts = Timeline["bars"][number]["runs"];

export function Chart({ barMs, bars }: Timeline): VNode {
  const top = Math.max(...bars.map(({ runs }) => sum(Object.values(runs))));
  const totals = Object.fromEntries(ORDER.map((outcome) => [outcome, sum(bars.map(({ runs }) => runs[outcome] ?? 0))]));
  const format = new Intl.DateTimeFormat("en", {
    month: "short",
    day: "numeric",
    ...(barMs < DAY_MS && { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
    ...(barMs > 7 * DAY_MS && { year: "numeric" }),
  });
  // A line of the ledger can claim any time, even one whose bar would start before the calendar does.
  const labelOf = (start: number): string => (Number.isNaN(new Date(start).getTime()) ? "" : format.format(start));
  const [from, to] = [bars[0]!, bars.at(-1)!].map(({ start }) => labelOf(start));
  const unit = `per ${unitOf(barMs)}`;
  return (
    <div class="chart">
      <div class="wrap" role="status">
        {present(totals).map((outcome) => (
          <span class={`key ${OUTCOMES[outcome].tone}`}>{describe(totals, outcome)}</span>
        ))}
      </div>
      <div class="scale quiet" aria-hidden="true">
        <span>{number(top)}</span>
        <span>0</span>
      </div>
      <div class="columns" role="img" aria-label={`Up to ${number(top)} runs ${unit}, from ${from} to ${to}`}>
        {bars.map(({ start, runs }) => (
          <div
            title={`${labelOf(start)}: ${
              present(runs)
                .map((outcome) => describe(runs, outcome))
                .join(", ") || "no runs"
            }`}
          >
            {present(runs).map((outcome) => (
              <span class={OUTCOMES[outcome].tone} style={{ height: `${(100 * runs[outcome]!) / top}%` }} />
            ))}
          </div>
        ))}
      </div>
      <div class="axis quiet" aria-hidden="true">
        <span>{from}</span>
        <span>{unit}</span>
        <span>{to}</span>
      </div>
    </div>
  );
}

function present(counts: Counts): Outcome[] {
  return ORDER.filter((outcome) => counts[outcome]);
}

function describe(counts: Counts, outcome: Outcome): string {
  return `${number(counts[outcome]!)} ${outcome === "unknown" ? outcome : OUTCOMES[outcome].word}`;
}

function unitOf(barMs: number): string {
  const [length, word] = barMs >= DAY_MS ? [DAY_MS, "day"] : barMs >= HOUR_MS ? [HOUR_MS, "hour"] : [60_000, "minute"];
  return barMs === length ? word : `${number(barMs / length)} ${word}s`;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

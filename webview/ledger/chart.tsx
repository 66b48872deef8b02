import type { VNode } from "preact";
import type { Timeline } from "../../src/protocol/ledger";
import { number } from "../shared/format";

const DAY_MS = 86_400_000;

export function Chart({ barMs, bars }: Timeline): VNode {
  const tallest = Math.max(...bars.map(({ ok, fail }) => ok + fail));
  const total = (part: "ok" | "fail"): string => number(bars.reduce((sum, bar) => sum + bar[part], 0));
  const format = new Intl.DateTimeFormat("en", {
    month: "short",
    day: "numeric",
    ...(barMs < DAY_MS && { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
  });
  const [from, to] = [bars[0]!, bars.at(-1)!].map(({ start }) => format.format(start));
  return (
    <div class="chart">
      <div class="wrap" role="status">
        <span class="key ok">{total("ok")} succeeded</span>
        <span class="key fail">{total("fail")} did not</span>
      </div>
      <div class="columns" role="img" aria-label={`Runs over time, from ${from} to ${to}`}>
        {bars.map(({ start, ok, fail }) => (
          <div title={`${format.format(start)}: ${number(ok)} succeeded, ${number(fail)} did not`}>
            {fail > 0 && <span class="fail" style={{ height: `${(100 * fail) / tallest}%` }} />}
            {ok > 0 && <span class="ok" style={{ height: `${(100 * ok) / tallest}%` }} />}
          </div>
        ))}
      </div>
      <div class="axis quiet" aria-hidden="true">
        <span>{from}</span>
        <span>{to}</span>
      </div>
    </div>
  );
}

import type { VNode } from "preact";
import type { SkillUsage } from "../../src/protocol/skills";
import { ago, count } from "../shared/format";
import { Tag } from "./tag";

export function UsageMark(usage: SkillUsage): VNode | null {
  if (!usage.unused && usage.loaded === 0) return null;
  return <Tag title={describeUsage(usage, true)}>{usage.unused ? "unused" : count(usage.loaded, "load")}</Tag>;
}

/** It claims no number while nothing has been counted. */
export function describeUsage(usage: SkillUsage | undefined, isCounted: boolean): string {
  if (!usage) return isCounted ? "Not offered or loaded so far." : "Not counted yet.";
  const { offered, loaded, lastLoaded, unused } = usage;
  const last = lastLoaded ? `, last ${ago(Date.parse(lastLoaded))}` : "";
  return `${unused ? "Unused for 30 days. " : ""}Offered ${times(offered)} and loaded ${times(loaded)}${last}.`;
}

function times(amount: number): string {
  return amount === 1 ? "once" : count(amount, "time");
}

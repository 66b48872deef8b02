import type { VNode } from "preact";
import type { EvalVerdict } from "../../src/protocol/skills";
import type { Tone } from "../controls/indicators";
import { ago } from "../shared/format";
import { Mark } from "../shared/parts";

const TONES: Record<EvalVerdict["verdict"], Tone> = {
  PASS: "good",
  FAIL: "error",
  REGRESSION: "error",
  "NOT MEASURED": "quiet",
};

export function VerdictMark(standing: EvalVerdict): VNode {
  const { verdict, stale } = standing;
  return (
    <Mark icon="beaker" tone={stale ? "quiet" : TONES[verdict]} title={`Evals: ${describeVerdict(standing)}`}>
      {verdict.toLowerCase()}
    </Mark>
  );
}

export function describeVerdict({ verdict, date, stale }: EvalVerdict): string {
  return `${verdict}, ${ago(Date.parse(date))}${stale ? "; SKILL.md has changed since" : ""}`;
}

import type { VNode } from "preact";
import type { Risk } from "../../src/protocol/audit";
import type { Tone } from "../controls/indicators";
import { Mark } from "./parts";

/** Each level has a shape of its own as well as a colour. Low is not green: it means only that no rule matched. */
export const RISK_ICONS: Record<Risk, { icon: string; tone: Tone }> = {
  high: { icon: "flame", tone: "error" },
  medium: { icon: "circle-filled", tone: "warning" },
  low: { icon: "circle", tone: "quiet" },
};

/** A sign of harm is not a level of risk, so it never shares a level's icon. */
export const HARM_ICON = { icon: "report", tone: "error" } as const;

export function RiskMark({ risk }: { risk: Risk }): VNode {
  return (
    <Mark {...RISK_ICONS[risk]} title={`${risk} risk`}>
      {risk} risk
    </Mark>
  );
}

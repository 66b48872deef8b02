import type { Outcome } from "../../src/protocol/ledger";
import type { Tone } from "../controls/indicators";

/** The list's icons and the chart's bars take their colours from here. The chart stacks them in this order. */
export const OUTCOMES: Record<Outcome, { icon: string; tone: Tone; word: string }> = {
  ok: { icon: "pass", tone: "good", word: "ok" },
  failed: { icon: "error", tone: "error", word: "failed" },
  timeout: { icon: "watch", tone: "error", word: "timed out" },
  interrupted: { icon: "stop-circle", tone: "warning", word: "interrupted" },
  refused: { icon: "circle-slash", tone: "warning", word: "refused" },
  unknown: { icon: "question", tone: "quiet", word: "result unknown" },
};

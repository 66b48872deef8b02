import type { LoopCall } from "../core/model/tool-loop";
import { formatNumber } from "../core/system/text";
import type { Invocation } from "./command";
import { number } from "./flags";
import { modelFlags } from "./model-flags";

export const conversationFlags = {
  ...modelFlags,
  top: number("n", "the most skills to select (default 6)"),
  maxChars: number("n", "the bound on the skills' text (default 9000)"),
  maxOutputTokens: number("n", "the longest reply (default 1200, at most 10000)"),
  maxResponseChars: number("n", "cut the answer at this length (default 200000)"),
};

export interface Narration {
  /** Only on a terminal. A pipe gets the final answer alone. */
  onText?(text: string): void;
  onCall?(call: LoopCall): void;
}

export function isStreaming({ flags }: Invocation<typeof conversationFlags>): boolean {
  return !flags.json && Boolean(process.stdout.isTTY);
}

/** Shows the model's words and calls as they come. */
export function narrate(invocation: Invocation<typeof conversationFlags>): Narration {
  const { flags, write } = invocation;
  let isMidLine = false;
  const onText = (text: string): void => {
    isMidLine = !text.endsWith("\n");
    write("stdout", text);
  };
  const onCall = ({ name, refused, result, status, durationMs }: LoopCall): void => {
    if (isMidLine) onText("\n");
    write("stderr", `[tool ${name}: ${refused ? result : `exit ${status} in ${formatNumber(durationMs)} ms`}]\n`);
  };
  return flags.json ? {} : { onText: isStreaming(invocation) ? onText : undefined, onCall };
}

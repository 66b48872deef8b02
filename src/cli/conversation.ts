import type { LoopCall } from "../core/model/tool-loop";
import { formatNumber } from "../core/system/text";
import type { Invocation } from "./command";

export interface Narration {
  /** Only on a terminal. A pipe gets the final answer alone. */
  onText?(text: string): void;
  onCall?(call: LoopCall): void;
}

export function isStreaming({ flags }: Pick<Invocation, "write"> & { flags: { json?: boolean } }): boolean {
  return !flags.json && Boolean(process.stdout.isTTY);
}

/** Shows the model's words and calls as they come. */
export function narrate(invocation: Pick<Invocation, "write"> & { flags: { json?: boolean } }): Narration {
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

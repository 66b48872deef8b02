import type { CheckOptions } from "../../../core/evals/checks/static-checks";
import type { ChatModel } from "../../../core/model/chat-model";
import type { Invocation } from "../../command";
import { type FlagValues, listFlag, usageError } from "../../flags";
import { modelFlags, modelFrom } from "../../model-flags";

export const levelFlags = { level: listFlag("CODE=level", "Set a check to error, warning or off.") };

export function levelsFrom({ level = [] }: FlagValues<typeof levelFlags>): CheckOptions["levels"] {
  const levels = level.map((typed) => typed.split("=")).map(([code, value]) => [code!.toUpperCase(), value ?? ""]);
  return Object.fromEntries(levels) as CheckOptions["levels"];
}

/** A model that is named without an endpoint must not quietly become a run with no model. */
export async function modelIn(invocation: Invocation<typeof modelFlags, unknown>): Promise<ChatModel | undefined> {
  const model = await modelFrom(invocation);
  if (!model && invocation.flags.model) throw usageError("--model needs --endpoint or SKILLDECK_LLM_URL.");
  return model;
}

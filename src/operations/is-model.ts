import type { Caller } from "../core/system/caller";

/** A model sees only the skills that it is offered, and never causes anything to be removed. */
export function isModel({ surface }: Caller): boolean {
  return surface === "mcp" || surface === "chat";
}

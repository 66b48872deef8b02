import { setImmediate } from "node:timers/promises";
import type { Handlers } from "./sidebar";

let loading: Promise<Handlers> | undefined;

/** The handlers bring in most of the product. Activation does not wait for that, and the editor runs in between. */
export function loadHandlers(): Promise<Handlers> {
  return (loading ??= load());
}

async function load(): Promise<Handlers> {
  return {
    ...(await import("./tools").then(rest)).toolHandlers,
    ...(await import("./audit").then(rest)).auditHandlers,
    ...(await import("./ledger").then(rest)).ledgerHandlers,
    ...(await import("./clients").then(rest)).clientHandlers,
    ...(await import("./meaning").then(rest)).meaningHandlers,
    ...(await import("./compose").then(rest)).composeHandlers,
    ...(await import("./skills").then(rest)).skillHandlers,
  };
}

function rest<Module>(loaded: Module): Promise<Module> {
  return setImmediate(loaded);
}

// The work of a hook that needs the config and the library. It is three quarters of the hooks' code and few events need
// it, so the build makes it a bundle of its own, dist/hook-library.js, which the others never pay for loading.
import { Project } from "../project/project";
import type { Host } from "../system/host";
import { readConversation } from "./conversation";
import type { HookEvent } from "./event";

export { CLIENTS } from "../known-clients/all";
export { noteLoads } from "./loads";
export { prepareOffers } from "./offer/prepare";
export { afterShell, beforeShell } from "./shell";

/** The agent may have changed into a global skill's folder, where its project's policy must still hold. */
export function projectOf(host: Host, event: HookEvent): Project {
  return new Project(host, event.projectFolder ?? readConversation(host, event).folder ?? event.cwd);
}

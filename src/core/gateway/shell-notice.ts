import { connectedClients } from "../clients/connections";
import type { Project } from "../project/project";
import { policyOf } from "../tools/policy";

/**
 * An approval also lets a script pass the hooks of connected clients, whose shells have no sandbox. This says so,
 * unless no client is connected or the policy keeps scripts out of those shells.
 */
export function shellNotice(project: Project): string | undefined {
  const clients = connectedClients(project.host).map(({ label }) => label);
  if (clients.length === 0 || policyOf(project.config(), project.options).sandboxRequired) return undefined;
  return (
    `An agent in ${clients.join(" or ")} can also run an approved script in its own shell. ` +
    "There it is not sandboxed, and has all of your rights."
  );
}

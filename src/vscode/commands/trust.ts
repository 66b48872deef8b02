import { revokeTrust, trustProject } from "../../operations/trust";
import { notify } from "../messages";
import { pickProject } from "../prompts";
import type { Session } from "../session";

export async function trust(session: Session): Promise<void> {
  const project = await pickProject(session, "Trust Project");
  const { configs, links } = await trustProject(project, {}, session.caller);
  const changed = configs.length + links.length > 0;
  notify(
    "info",
    changed ? `"${project.name}" is trusted as it stands.` : `"${project.name}" has nothing that waits for trust.`,
  );
}

export async function untrust(session: Session): Promise<void> {
  const project = await pickProject(session, "Stop Trusting Project");
  await revokeTrust(project, {}, session.caller);
  notify("info", `The config of "${project.name}" can now only narrow yours, and its outside links are not followed.`);
}

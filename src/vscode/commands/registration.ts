import * as vscode from "vscode";
import { displayPath } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { addRegistrations, listRegistrations, removeRegistrations } from "../../operations/mcp-registration";
import { installOwnSkill, listOwnSkill, refreshOwnSkill, uninstallOwnSkill } from "../../operations/own-skill";
import { notify } from "../messages";
import { answered, pickOne, pickProject } from "../prompts";
import type { Session } from "../session";

/** One list of check boxes shows where the server is registered, adds it and removes it. */
export async function registerWithClients(session: Session): Promise<void> {
  const title = "Register the MCP Server with Other Clients";
  const project = await pickProject(session, title);
  const { targets } = await listRegistrations(project, {}, session.caller);
  const choices = targets
    // This editor has the server from the extension, and a second one would offer each tool twice.
    .filter(({ client, registered }) => client !== "vscode" || registered)
    .sort(
      (left, right) =>
        Number(right.registered) - Number(left.registered) || Number(right.installed) - Number(left.installed),
    )
    .map((target) => ({
      label: target.scope === "global" ? target.label : `${target.label}, in this project`,
      description: [
        displayPath(target.file, project.isHome ? undefined : project.folder, project.host.home),
        !target.installed && "not installed",
      ]
        .filter(Boolean)
        .join(" · "),
      detail: target.error,
      picked: target.registered,
      target,
    }));
  const options = {
    title,
    placeHolder: "Check a client to add the server, and uncheck it to remove it",
    ignoreFocusOut: true,
  };
  const checked = answered(await vscode.window.showQuickPick(choices, { ...options, canPickMany: true }));

  const outcomes = [];
  for (const choice of choices.filter((choice) => checked.includes(choice) !== choice.target.registered)) {
    const change = choice.target.registered ? removeRegistrations : addRegistrations;
    outcomes.push(
      ...(await change(project, { clients: [choice.target.client], scope: choice.target.scope }, session.caller))
        .targets,
    );
  }
  const sentences = outcomes.map(({ label, outcome, note = "" }) => `${label}: ${outcome}. ${note}`.trim());
  notify(
    outcomes.some(({ outcome }) => outcome === "failed") ? "warning" : "info",
    sentences.join(" ") || "Nothing was changed.",
  );
}

export async function ownSkill(session: Session): Promise<void> {
  const project = session.workspace.first;
  const { copies } = await listOwnSkill(project, { scope: "global" }, session.caller);
  const change = await pickOne<typeof uninstallOwnSkill>(
    "Teach Other Clients to Use Skilldeck",
    copies.length > 0
      ? `Skilldeck's own skill is in ${count(copies.length, "folder")}`
      : "Skilldeck's own skill is not installed",
    [
      {
        label: "Install",
        detail: "A small skill that tells an agent how to find skills and run their scripts",
        value: installOwnSkill,
      },
      ...(copies.length > 0
        ? [
            { label: "Refresh", value: refreshOwnSkill },
            { label: "Uninstall", value: uninstallOwnSkill },
          ]
        : []),
    ],
  );
  const outcomes = (await change(project, {}, session.caller)).copies;
  const sentences = outcomes.map(({ path, outcome, note = "" }) =>
    `${displayPath(path, undefined, project.host.home)}: ${outcome}. ${note}`.trim(),
  );
  notify(outcomes.some(({ outcome }) => outcome === "failed") ? "warning" : "info", sentences.join(" "));
}

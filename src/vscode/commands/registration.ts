import * as vscode from "vscode";
import { count } from "../../core/system/text";
import { shownPath } from "../paths";
import { pickProject } from "../pickers";
import { answered, pickOne } from "../prompts";
import type { Session } from "../session";
import { inViewTitle, type PaletteCommand } from "./command";

export const registrationCommands: PaletteCommand[] = [
  {
    id: "registerWithClients",
    title: "Register the MCP Server with Other Clients…",
    menu: inViewTitle("2_clients@2"),
    operations: ["addRegistrations", "listRegistrations"],
    run: registerWithClients,
  },
  {
    id: "ownSkill",
    title: "Teach Other Clients to Use Skilldeck…",
    operations: ["installOwnSkill", "refreshOwnSkill"],
    run: ownSkill,
  },
];

/** One list of check boxes shows where the server is registered, adds it and removes it. */
async function registerWithClients(session: Session): Promise<void> {
  const title = "Register the MCP Server with Other Clients";
  const project = await pickProject(session, title);
  const { targets } = await session.run("listRegistrations", project, {});
  const choices = targets
    // This editor has the server from the extension, and a second one would offer each tool twice.
    .filter(({ client, registered }) => client !== "vscode" || registered)
    .sort(
      (left, right) =>
        Number(right.registered) - Number(left.registered) || Number(right.installed) - Number(left.installed),
    )
    .map((target) => ({
      label: target.scope === "global" ? target.label : `${target.label}, in this project`,
      description: [shownPath(target.file, project), !target.installed && "not installed"].filter(Boolean).join(" · "),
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
    const change = choice.target.registered ? "removeRegistrations" : "addRegistrations";
    outcomes.push(
      ...(await session.run(change, project, { clients: [choice.target.client], scope: choice.target.scope })).targets,
    );
  }
  const sentences = outcomes.map(({ label, outcome, note = "" }) => `${label}: ${outcome}. ${note}`.trim());
  session.notify(
    outcomes.some(({ outcome }) => outcome === "failed") ? "warning" : "info",
    sentences.join(" ") || "Nothing was changed.",
  );
}

async function ownSkill(session: Session): Promise<void> {
  const project = await session.firstProject();
  const { copies } = await session.run("listOwnSkill", project, { scope: "global" });
  const change = await pickOne<"installOwnSkill" | "refreshOwnSkill" | "uninstallOwnSkill">(
    "Teach Other Clients to Use Skilldeck",
    copies.length > 0
      ? `Skilldeck's own skill is in ${count(copies.length, "folder")}`
      : "Skilldeck's own skill is not installed",
    [
      {
        label: "Install",
        detail: "A small skill that tells an agent how to find skills and run their scripts",
        value: "installOwnSkill" as const,
      },
      ...(copies.length > 0
        ? [
            { label: "Refresh", value: "refreshOwnSkill" as const },
            { label: "Uninstall", value: "uninstallOwnSkill" as const },
          ]
        : []),
    ],
  );
  const outcomes = (await session.run(change, project, {})).copies;
  const sentences = outcomes.map(({ path, outcome, note = "" }) => `${shownPath(path)}: ${outcome}. ${note}`.trim());
  session.notify(outcomes.some(({ outcome }) => outcome === "failed") ? "warning" : "info", sentences.join(" "));
}

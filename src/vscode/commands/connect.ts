import * as vscode from "vscode";
import { count } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import { shownPath } from "../paths";
import { pickOne, pickSome } from "../prompts";
import type { Input, Result, Session } from "../session";
import { showTab } from "../sidebar";
import { inViewTitle, type PaletteCommand } from "./command";
import { reviewScripts } from "./review-scripts";

type ClientChange = Result<"disconnectClients">["clients"][number];

const CONNECT = "Connect Clients";
const DISCONNECT = "Disconnect Clients";

export const connectCommands: PaletteCommand[] = [
  {
    id: "connect",
    title: `${CONNECT}…`,
    menu: inViewTitle("2_clients@0"),
    operations: ["connectClients"],
    run: (session, source) => chooseAndConnect(session, clientsIn(source)),
    runWith: connect,
  },
  {
    id: "disconnect",
    title: `${DISCONNECT}…`,
    operations: ["disconnectClients"],
    run: (session, source) => disconnect(session, clientsIn(source)),
  },
  { id: "showClients", title: "Show Clients", operations: ["connectionStatus"], run: showClients },
  {
    id: "reviewUnapprovedScripts",
    title: "Review Unapproved Scripts…",
    needsTrust: true,
    operations: ["reviewScripts"],
    run: reviewScripts,
  },
];

/** The sidebar passes the client whose button was pressed. */
function clientsIn(source: unknown): string[] | undefined {
  return (source as { clients?: string[] } | undefined)?.clients;
}

function showClients(): Promise<void> {
  return showTab({ tab: "skills", text: "@clients" });
}

async function chooseAndConnect(session: Session, clients: string[] | undefined): Promise<void> {
  const project = await session.firstProject();
  if (clients) return connect(session, project, { clients });
  const preview = await session.runLong(CONNECT, "connectClients", project, { dryRun: true });
  const lacking = preview.clients.filter(({ outcome, state }) => outcome !== "unchanged" || state === "not-connected");
  if (lacking.length === 0)
    return session.notify("info", "Every installed client is connected.", { "Show Clients": showClients });
  await connect(session, project, { clients: await pickClients(CONNECT, "connect", lacking) });
}

async function connect(session: Session, project: ProjectRef, input: Input<"connectClients">): Promise<void> {
  const { clients, unapproved } = await session.runLong(CONNECT, "connectClients", project, input);
  const isDone = report(session, "Connected", clients);
  if (!isDone) return;
  await showClients();
  if (unapproved > 0 && !input.recordOnly) await settleScripts(session, project, input, unapproved);
}

/** A connected agent is stopped at each unapproved script, so this offers the two ways to avoid a run of questions. */
async function settleScripts(
  session: Session,
  project: ProjectRef,
  input: Input<"connectClients">,
  unapproved: number,
): Promise<void> {
  const review = {
    label: "Review them now",
    detail: "See each skill's risk, and approve the ones that you trust.",
    value: () => reviewScripts(session),
  };
  const recordOnly = {
    label: "Record only",
    detail: "Scripts run unasked and go into the ledger. Denied ones stay denied.",
    value: async () => {
      const agreed = { ...session.caller, confirm: async () => true };
      await session.run("connectClients", project, { ...input, recordOnly: true }, agreed);
    },
  };
  const later = {
    label: "Decide when an agent starts one",
    detail: "The client asks you each time, or refuses the script if it cannot ask.",
    value: async () => undefined,
  };
  const chosen = await pickOne<() => Promise<void>>(
    `Your skills have ${count(unapproved, "script")} that you have not approved`,
    "What should happen to them?",
    [...(vscode.workspace.isTrusted ? [review] : []), recordOnly, later],
  );
  await chosen();
}

async function disconnect(session: Session, named: string[] | undefined): Promise<void> {
  const project = await session.firstProject();
  const preview = await session.run("disconnectClients", project, { clients: named, dryRun: true });
  if (preview.clients.length === 0) return session.notify("info", "No client is connected.");
  const ids = await pickClients(DISCONNECT, "disconnect", preview.clients);
  const { clients, next_steps } = await session.run("disconnectClients", project, { clients: ids });
  report(session, "Disconnected", clients);
  if (next_steps.length === 0) return;
  const stranded = "Skills that a fit moved out of a catalog are now out of that client's reach.";
  await session.notifyWithSteps("warning", stranded, next_steps, project);
}

/** Asks only if there are several. */
async function pickClients(title: string, verb: string, clients: ClientChange[]): Promise<string[]> {
  if (clients.length === 1) return [clients[0]!.client];
  const choices = clients.map(({ client, label, changes, error }) => ({
    label,
    detail: error ?? changes.map(({ file }) => shownPath(file)).join(", "),
    picked: true,
    value: client,
  }));
  return pickSome(title, `Check the clients to ${verb}`, choices);
}

/** Tells how it went for each client, and returns whether it went well for any. */
function report(session: Session, verb: string, clients: ClientChange[]): boolean {
  const done = clients.filter(({ outcome }) => outcome !== "failed").map(({ label }) => label);
  const failures = clients.flatMap(({ label, error }) => (error ? `${label} was skipped. ${error}` : []));
  const success = done.length > 0 ? [`${verb} ${new Intl.ListFormat("en").format(done)}.`] : [];
  session.notify(failures.length > 0 ? "warning" : "info", [...failures, ...success].join(" "));
  return done.length > 0;
}

import { existsSync } from "node:fs";
import { connectionsFile } from "../../clients/connections";
import { launcherFile } from "../../clients/launcher";
import { type Registration, registrationIn } from "../../clients/registration";
import { ClientSetup } from "../../clients/setup";
import type { Client } from "../../known-clients/client";
import type { Project } from "../../project/project";
import { messageOf } from "../../system/errors";
import { type Dialect, type Moment, MOMENTS } from "../dialects/dialect";
import { lastFiring } from "../firing";
import { eventNames } from "./entries";
import { Wiring } from "./wiring";

export interface ClientStatus {
  client: string;
  label: string;
  /**
   * "waiting": its hooks are registered, and it has not called one since. "blocked": it will not call them until the
   * user acts in the client. "broken": it must be connected again. "server-only": it has no hooks.
   */
  state: "firing" | "waiting" | "blocked" | "broken" | "server-only" | "not-connected";
  /** When each hook was last called, in ISO form, or null if it has not been since it was registered. */
  hooks: { moment: Moment; last_fired: string | null }[];
  hook_file: string | null;
  server: Registration["state"];
  /** What is left for the user to do, a sentence or two each. */
  todo: string[];
  /** What hooks cannot do in this client. */
  limits: string[];
}

export function statusOf(project: Project, client: Client): ClientStatus {
  const { host } = project;
  const wiring = new Wiring(project, client);
  const { dialect, hookFile = null } = wiring;
  const connection = connectionsFile(host).read().clients[client.id];
  const moments = MOMENTS.filter((moment) => Object.values(dialect?.events ?? {}).includes(moment));
  const hooks = moments.map((moment) => {
    const time = lastFiring(host, client.id, moment);
    return { moment, last_fired: connection && time && time >= connection.since ? time : null };
  });
  const server = wiring.server ? registrationIn(wiring.server, host).state : "absent";
  const status = (state: ClientStatus["state"], ...todo: string[]): ClientStatus => {
    const limits = limitsOf(dialect);
    return { client: client.id, label: client.label, state, hooks, hook_file: hookFile, server, todo, limits };
  };

  if (!connection) return status("not-connected");
  const fault = faultOf(wiring, [connection.program, launcherFile(host)]);
  if (fault) return status("broken", fault);
  if (!dialect) return status("server-only");
  const { offSetting, trust } = dialect.registration;
  const { setting } = new ClientSetup(client, project);
  if (offSetting && setting(...offSetting.keys) === offSetting.value)
    return status(
      "blocked",
      `${client.label} runs no hooks while ${offSetting.keys.join(".")} is ${offSetting.value}.`,
    );
  const called = hooks.filter(({ last_fired }) => last_fired).map(({ moment }) => moment);
  // Each hook is trusted apart, so one that fires says nothing of the guard's.
  if (called.length > 0) return status("firing", ...(trust && !called.includes("before") ? [trust.howTo] : []));
  const isTrusted = !trust || Object.keys(setting(...trust.keys) ?? {}).some((key) => key.startsWith(hookFile!));
  if (!isTrusted) return status("blocked", trust.howTo);
  const start = `Start a new session of ${client.label} and give it a task. No hook has been called yet.`;
  return status("waiting", start, ...(trust ? [trust.howTo] : []));
}

function faultOf(wiring: Wiring, needed: string[]): string | undefined {
  try {
    const lost = needed.find((path) => !existsSync(path));
    if (lost) return `Its hooks start ${lost}, which is gone. Connect it again.`;
    if (!wiring.dialect || wiring.registeredEvents().length === eventNames(wiring.dialect).length) return undefined;
    return `Hooks of Skilldeck's are missing from ${wiring.hookFile}. Connect it again.`;
  } catch (error) {
    return `${messageOf(error)} Correct that line.`;
  }
}

function limitsOf(dialect: Dialect | undefined): string[] {
  if (!dialect) return ["It has no known hooks, so it gets only the MCP server."];
  return [
    !dialect.offer && "It takes no text from a prompt hook, so it is offered no skills.",
    !dialect.canAsk && "A hook cannot make it ask you, so an unapproved script is refused.",
    !dialect.exitCode && "It reports no exit codes, so the ledger has its runs without a result.",
    dialect.unconfirmed && "Its hooks follow its documentation, and have not been tried in the client itself.",
  ].filter((limit) => typeof limit === "string");
}

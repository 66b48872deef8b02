import { existsSync } from "node:fs";
import * as z from "zod";
import { launcherFile, placeServer } from "../../core/clients/launcher";
import {
  currentRuntime,
  register,
  registrationIn,
  type Runtime,
  type Target,
  unregister,
} from "../../core/clients/registration";
import {
  editEach,
  everyTarget,
  type ListedTarget,
  namedTargets,
  usualTarget,
} from "../../core/clients/registration-targets";
import { nearest } from "../../core/config/config";
import { clientsWithLostProgram, connectEach } from "../../core/hooks/connect/connecting";
import { CLIENTS } from "../../core/known-clients/all";
import { installedClients } from "../../core/known-clients/choose";
import type { Table } from "../../core/settings/values";
import { UserError } from "../../core/system/errors";
import { clientIds, dryRun, fileScope, nameList, noInput, spellings, toggle } from "../fields";
import { defineOperation } from "../operation";

const selection = z.object({
  clients: nameList(
    'Only these clients. An id with "-project" added means that client\'s file in this project.',
    spellings.get(clientIds),
  ),
  scope: fileScope,
});

/** Every file in which a client could list Skilldeck's server. It never throws for one that is malformed. */
export const listRegistrations = defineOperation({
  name: "listRegistrations",
  description: "Show which clients have Skilldeck's MCP server",
  input: selection,
  changes: false,
  run(project, { clients, scope }, caller) {
    const installed = installedClients(project.host, caller);
    const targets = everyTarget(project, clients, scope, caller).map((target): ListedTarget => {
      const { id, client, scope, file } = target;
      const { state, error } = registrationIn(target, project.host);
      return {
        id,
        client: client.id,
        label: client.label,
        scope,
        file,
        installed: installed.includes(client),
        confirmed: !client.mcp!.unconfirmed,
        registered: state === "registered" || state === "by-hand",
        state,
        error,
      };
    });
    return { targets };
  },
});

/** With no clients: those in the config, or else those installed. The runtime is the running one unless given. */
export const addRegistrations = defineOperation({
  name: "addRegistrations",
  description: "Register Skilldeck's MCP server with the installed clients",
  input: selection.extend({
    every: toggle("Every known client, installed or not.", "--all"),
    program: z.string().optional(),
    dryRun,
  }),
  changes: true,
  async run(project, { clients, scope, every, program, dryRun }, caller) {
    const { host } = project;
    const configured = nearest(project.config().layers, (settings) => settings.clients);
    const targets = every
      ? CLIENTS.flatMap((client) => usualTarget(client, project, scope) ?? [])
      : namedTargets(project, clients.length > 0 ? clients : (configured ?? ["all"]), scope, caller);
    if (targets.length === 0) {
      throw new UserError("no-client", "No client is installed here, so name one.").suggest("listRegistrations");
    }
    const runtime: Runtime = program ? { command: program } : currentRuntime();
    if (!dryRun) await placeServer(host);
    const change = (settings: Table, target: Target): void => register(settings, target, host, runtime);
    const outcomes = await editEach(project, targets, change, "added", dryRun);
    return { dry_run: dryRun, command: [runtime.command, launcherFile(host), "mcp"], targets: outcomes };
  },
});

export const removeRegistrations = defineOperation({
  name: "removeRegistrations",
  description: "Remove Skilldeck's MCP server from the clients that it registered with",
  input: selection.extend({ dryRun }),
  changes: true,
  async run(project, { clients, scope, dryRun }, caller) {
    const targets = everyTarget(project, clients, scope, caller).filter(
      (target) => registrationIn(target, project.host).state !== "absent",
    );
    const change = (settings: Table, target: Target): void => unregister(settings, target, project.host);
    return { dry_run: dryRun, targets: await editEach(project, targets, change, "removed", dryRun) };
  },
});

/** For the editor's start: renews the copy of the server, and each entry and hook whose runtime an update has moved. */
export const renewRegistrations = defineOperation({
  name: "renewRegistrations",
  description: "Renew the server that other clients start",
  input: noInput,
  changes: true,
  async run(project, _input, caller) {
    const { host } = project;
    if (!existsSync(launcherFile(host))) return { targets: [] };
    await placeServer(host);
    await connectEach(project, clientsWithLostProgram(project), currentRuntime(), caller, false);
    const broken = everyTarget(project, [], undefined, caller).filter(
      (target) => target.scope === "global" && registrationIn(target, host).state === "broken",
    );
    const change = (settings: Table, target: Target): void => register(settings, target, host, currentRuntime());
    return { targets: await editEach(project, broken, change, "added", false) };
  },
});

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Connection } from "../../clients/connections";
import { register, registrationIn, type Runtime, type Target, targetOf, unregister } from "../../clients/registration";
import { findClient } from "../../known-clients/choose";
import type { Client } from "../../known-clients/client";
import type { Project } from "../../project/project";
import { writeUserFile } from "../../project/user-files";
import { editSettings, MAX_SETTINGS_BYTES, readSettings } from "../../settings/file";
import type { Table } from "../../settings/values";
import { readTextIfPresent } from "../../system/disk";
import { UserError } from "../../system/errors";
import { ancestors } from "../../system/paths";
import { dialectOf } from "../dialects/all";
import type { Dialect } from "../dialects/dialect";
import { hookCommand, hookEntry, sendFunction } from "./command";
import { addEntries, eventNames, registeredEvents, removeEntries } from "./entries";

/** A file that connecting or disconnecting changes. */
export interface FileChange {
  file: string;
  /** What the change adds or removes. */
  parts: ("hooks" | "MCP server")[];
}

interface Edit {
  file: string;
  part: FileChange["parts"][number];
  change(settings: Table): void;
}

/** The files through which one client is connected to Skilldeck: its hooks, and its list of MCP servers. */
export class Wiring {
  readonly dialect: Dialect | undefined;
  readonly hookFile: string | undefined;
  readonly server: Target | undefined;

  constructor(
    private readonly project: Project,
    readonly client: Client,
  ) {
    this.dialect = dialectOf(client.id);
    const { path, homeOf = client.id } = this.dialect?.registration ?? {};
    this.hookFile = path && join(findClient(homeOf).home(project.host), path);
    this.server = targetOf(client, project, "global");
  }

  /** The events for which the client's file has Skilldeck's hook. Throws if the file does not parse. */
  registeredEvents(): string[] {
    const { dialect, hookFile } = this;
    if (!dialect || !hookFile) return [];
    if (!dialect.registration.isOwn) return registeredEvents(readSettings(hookFile), dialect);
    return this.ownText()?.includes("skilldeck.cjs") ? eventNames(dialect) : [];
  }

  /** What `connect` would add beyond its entries, which `disconnect` must know to take all of it back. */
  additions(withServer: boolean): Pick<Connection, "addedServer" | "addedKeys" | "madeFolders"> {
    const { server, hookFile, dialect } = this;
    const files = [hookFile, withServer ? server?.file : undefined].filter((file) => file !== undefined);
    const required = Object.keys(dialect?.registration.required ?? {});
    return {
      addedServer: withServer && server !== undefined && registrationIn(server, this.project.host).state === "absent",
      addedKeys: required.filter((key) => !Object.hasOwn(readSettings(hookFile!), key)),
      madeFolders: files.flatMap((file) => ancestors(file).slice(1)).filter((folder) => !existsSync(folder)),
    };
  }

  async connect(runtime: Runtime, withServer: boolean, dryRun: boolean): Promise<FileChange[]> {
    const { server, dialect, hookFile } = this;
    const { host } = this.project;
    const edits: Edit[] = [];
    if (server && withServer) {
      const change = (settings: Table): void => register(settings, server, host, runtime);
      edits.push({ file: server.file, part: "MCP server", change });
    }
    if (!dialect || !hookFile) return this.edit(edits, dryRun);

    const { layout, isOwn, required = {} } = dialect.registration;
    const command = hookCommand(host, dialect, runtime);
    const change = (settings: Table): void => {
      for (const [key, value] of Object.entries(required)) settings[key] ??= value;
      addEntries(settings, dialect, hookEntry(host, dialect, command));
    };
    if (!isOwn) return this.edit([...edits, { file: hookFile, part: "hooks", change }], dryRun);

    const text = typeof layout === "function" ? layout(sendFunction(command)) : jsonMadeBy(change);
    if (existsSync(hookFile) && this.registeredEvents().length === 0)
      throw new UserError("not-ours", `Skilldeck did not write ${hookFile}, so it was left alone. Rename it.`, 2);
    const changes = await this.edit(edits, dryRun);
    if (this.ownText() === text) return changes;
    if (!dryRun) await writeUserFile(this.project, hookFile, text);
    return [...changes, { file: hookFile, parts: ["hooks"] }];
  }

  /** `keepsHooks` is for a file of hooks that another connected client reads too. */
  async disconnect(connection: Connection | undefined, keepsHooks: boolean, dryRun: boolean): Promise<FileChange[]> {
    const { server, dialect, hookFile } = this;
    const edits: Edit[] = [];
    if (server && connection?.addedServer) {
      const change = (settings: Table): void => unregister(settings, server, this.project.host);
      edits.push({ file: server.file, part: "MCP server", change });
    }
    if (!hookFile || keepsHooks || this.registeredEvents().length === 0) return this.edit(edits, dryRun);
    if (dialect!.registration.isOwn) {
      const changes = await this.edit(edits, dryRun);
      if (!dryRun) rmSync(hookFile, { force: true });
      return [...changes, { file: hookFile, parts: ["hooks"] }];
    }
    const change = (settings: Table): void => {
      removeEntries(settings);
      // Hooks that the user has added since need those keys too.
      if (Object.values(settings.hooks as Table).flat().length === 0)
        for (const key of connection?.addedKeys ?? []) Reflect.deleteProperty(settings, key);
    };
    return this.edit([...edits, { file: hookFile, part: "hooks", change }], dryRun);
  }

  /** Edits each file once, so that its backup is the file as the user had it. */
  private async edit(edits: Edit[], dryRun: boolean): Promise<FileChange[]> {
    const changes: FileChange[] = [];
    for (const file of new Set(edits.map((edit) => edit.file))) {
      const own = edits.filter((edit) => edit.file === file);
      const change = (settings: Table): void => own.forEach((edit) => edit.change(settings));
      if (await editSettings(this.project, file, change, dryRun))
        changes.push({ file, parts: own.map(({ part }) => part) });
    }
    return changes;
  }

  private ownText(): string | undefined {
    return readTextIfPresent(this.hookFile!, MAX_SETTINGS_BYTES);
  }
}

function jsonMadeBy(change: (settings: Table) => void): string {
  const settings = {};
  change(settings);
  return `${JSON.stringify(settings, null, 2)}\n`;
}

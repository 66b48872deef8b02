import { basename, dirname, join } from "node:path";
import type { Client, Read, Setting } from "../known-clients/client";
import type { Project } from "../project/project";
import { readSettings } from "../settings/file";
import { type Table, valueAt } from "../settings/values";
import { pluginRoots } from "../skills/plugins";
import { projectFolders } from "../skills/roots";
import type { SkillRoot } from "../skills/skill";
import { messageOf } from "../system/errors";
import type { Host, Scope } from "../system/host";
import { resolveTyped } from "../system/paths";
import { fitReader, type FitReader } from "./fit";

export interface Layer {
  file: string;
  scope: Scope;
  settings: Table;
}

/** How one client is set up for one project at this moment: its settings, its trust and its skills folders. */
export class ClientSetup {
  readonly host: Host;
  /** Why some of the client's files cannot be read. Each counts as empty. */
  readonly problems = new Set<string>();
  readonly trusted: boolean;
  /** The settings files that count, with the nearest last. */
  readonly layers: Layer[];
  private fits: FitReader | undefined;

  constructor(
    readonly client: Client,
    readonly project: Project,
  ) {
    this.host = project.host;
    this.trusted = client.trust?.holds(this.host, project.folder, this.read) ?? true;
    const scopes: Scope[] = this.trusted ? ["global", "workspace"] : ["global"];
    this.layers = this.layersOf(scopes, this.read);
  }

  /** The settings files of these scopes, read afresh, with the one that overrides the others last. */
  layersOf(scopes: Scope[], read: Read): Layer[] {
    const overriding = this.client.settings?.overriding?.(this.host) ?? [];
    return scopes
      .flatMap((scope) => this.settingsFiles(scope).map((file) => ({ file, scope, settings: read(file) })))
      .sort((left, right) => Number(overriding.includes(left.file)) - Number(overriding.includes(right.file)));
  }

  /** While the record of fits cannot be read, every switch counts as the user's. */
  readonly isByFit: FitReader = (...question) => {
    try {
      this.fits ??= fitReader(this.host, this.client);
    } catch (error) {
      this.problems.add(messageOf(error));
      this.fits = () => false;
    }
    return this.fits(...question);
  };

  readonly read: Read = (file) => {
    try {
      return readSettings(file);
    } catch (error) {
      this.problems.add(messageOf(error));
      return {};
    }
  };

  readonly setting: Setting = (...keys) =>
    this.layers.map(({ settings }) => valueAt(settings, keys)).findLast((value) => value !== undefined);

  settingsFiles(scope: Scope): string[] {
    const { settings } = this.client;
    if (!settings) return [];
    if (scope === "global") return settings.user(this.host);
    const names = [...settings.project, ...(settings.personal ? [settings.personal] : [])];
    // Settings lie where the client starts, or else at the root of the repository.
    return this.projectBases()
      .toReversed()
      .flatMap((base) => names.map((name) => join(base, name)));
  }

  /** The folders that the client searches, with the winner of a name clash first. */
  roots(): SkillRoot[] {
    const { folders, plugins, trust } = this.client;
    if (!folders) return [];
    const dropped = folders.dropped?.(this.host) ?? [];
    const configured = [folders.configured?.(this.setting)].flat().filter((path) => typeof path === "string");
    const rootsOf = (scope: Scope, paths: string[]): SkillRoot[] =>
      paths.filter((path) => !dropped.includes(basename(dirname(path)))).map((path) => ({ path, scope }));
    const user = rootsOf("global", folders.user(this.host));
    const project = this.trusted || trust?.guards === "settings" ? rootsOf("workspace", this.projectRoots()) : [];
    return [
      ...(folders.clash === "global" ? [...user, ...project] : [...project, ...user]),
      // A project's settings can name any folder, so these are held to the rule for a project's links.
      ...rootsOf(
        "workspace",
        configured.map((typed) => resolveTyped(typed, this.project.folder, this.host.home)),
      ),
      ...(plugins ? pluginRoots(plugins, this.host, this.project.folder) : []),
    ];
  }

  /** Whether it trusts them or not. */
  projectRoots(): string[] {
    return this.projectBases().flatMap((base) => this.client.folders!.project.map((name) => join(base, name)));
  }

  /** Where a skill goes that this client is to find, and as few others as may be. */
  ownRoot(scope: Scope): string {
    const { folders, home } = this.client;
    if (scope === "workspace" && !this.project.isHome) {
      const name = folders!.own ? join(folders!.own, "skills") : folders!.project[0]!;
      return join(this.projectBases()[0]!, name);
    }
    const roots = folders!.user(this.host);
    return roots.find((root) => dirname(root) === home(this.host)) ?? roots[0]!;
  }

  private projectBases(): string[] {
    if (this.project.isHome) return [];
    const upward = projectFolders(this.project.folder, this.host);
    const reach = this.client.folders?.reach;
    return reach === "upward" ? upward : [upward.at(reach === "repository" ? -1 : 0)!];
  }
}

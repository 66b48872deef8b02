import { basename, dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { attempt, type Config, PROJECT_CONFIG_NAMES, readConfig, userConfigFile } from "./config/config";
import { customSetsFile, mergeSets } from "./config/sets";
import { trustFile } from "./config/trust";
import { Library } from "./library";
import { SkillIndex } from "./routing/skill-index";
import { discover } from "./skills/discover";
import { FolderReader } from "./skills/folder-reader";
import { findProjectFolder, planSearch } from "./skills/roots";
import { switchesIn, togglesFile } from "./skills/toggles";
import { sha256 } from "./system/disk";
import { type Host, stateFolder } from "./system/host";
import { ancestors, realPath, resolveTyped } from "./system/paths";
import type { Progress } from "./system/progress";
import { type PrivateValues, secretsIn } from "./system/redact";
import { Watcher } from "./system/watcher";

/** One save can fire several file events, so listeners hear of them once they settle. */
const SETTLE_MS = 40;

export interface ProjectOptions {
  /** `--dirs`, as absolute paths. */
  dirs?: string[];
  /** `--registry`, as an absolute path. */
  registry?: string;
  /** VS Code's Restricted Mode: nothing is trusted and nothing runs. */
  restricted?: boolean;
  /** For a process that stays up: follow the disk, instead of checking it at every call. */
  watch?: boolean;
  /** `--dry-run`: use the cached index, and write nothing to it. */
  dryRun?: boolean;
}

/** One workspace folder's config, skills and index. */
export class Project {
  /** A real path. With no folder open, it is the home folder. */
  readonly folder: string;
  private readonly watcher: Watcher | undefined;
  private readonly reader: FolderReader;
  private readonly listeners = new Set<() => void>();
  private index: SkillIndex | undefined;
  private current: Library | undefined;
  private stale = true;
  private queue: Promise<unknown> = Promise.resolve();
  private settling: NodeJS.Timeout | undefined;

  constructor(
    readonly host: Host,
    start: string,
    readonly options: ProjectOptions = {},
  ) {
    this.folder = findProjectFolder(start, host);
    this.watcher = options.watch ? new Watcher((path) => this.changed(path)) : undefined;
    this.reader = new FolderReader(this.watcher);
  }

  get name(): string {
    return basename(this.folder);
  }

  get isHome(): boolean {
    return this.folder === realPath(this.host.home);
  }

  /** Read from the disk at each call, so that a policy is never out of date. */
  config(): Config {
    return readConfig(this.host, this.folder, this.options.restricted ?? false);
  }

  /** Where the ledger, caches and reports go. */
  registry(config = this.config()): string {
    const layer = config.layers.find(({ trusted, settings }) => trusted && settings.registry);
    const configured = layer && resolveTyped(layer.settings.registry!, dirname(layer.file), this.host.home);
    return this.options.registry ?? configured ?? stateFolder(this.host);
  }

  privateValues(): PrivateValues {
    const folders = [this.folder, this.host.home, stateFolder(this.host)].filter((path) => dirname(path) !== path);
    return { secrets: secretsIn(this.host.env), folders };
  }

  /** The skills as they are now. While nothing changes, a watching project returns the same object. */
  library(options: { rebuild?: boolean; progress?: Progress } = {}): Promise<Library> {
    const result = this.queue.then(async () => {
      // Two turns of the event loop always hold one poll, which delivers the file events that are already queued.
      if (this.watcher) await setImmediate().then(() => setImmediate());
      if (options.rebuild) this.reader.forgetAll();
      if (this.current && !this.stale && this.watcher?.reliable && !options.rebuild) return this.current;
      this.stale = false;
      this.current = undefined;
      return (this.current = await this.scan(options));
    });
    this.queue = result.catch(() => undefined);
    return result;
  }

  /** Tells the project of a write to `path`, so that the next answer does not wait for the system to report it. */
  changed(path: string): void {
    this.reader.forget(path);
    this.stale = true;
    clearTimeout(this.settling);
    if (this.listeners.size === 0) return;
    this.settling = setTimeout(() => this.listeners.forEach((listener) => listener()), SETTLE_MS).unref();
  }

  /** Calls `listener` after skills, toggles or config have changed. Returns a function that ends the subscription. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  dispose(): void {
    clearTimeout(this.settling);
    this.listeners.clear();
    void this.queue.then(() => this.watcher?.close());
  }

  private async scan(options: { rebuild?: boolean; progress?: Progress }): Promise<Library> {
    this.watchSettings();
    const config = this.config();
    const [toggleStore, setStore] = [togglesFile(this.host), customSetsFile(this.host)];
    const toggles = attempt(toggleStore.path, config.problems, () => toggleStore.read());
    const custom = attempt(setStore.path, config.problems, () => setStore.read().sets);
    const plan = planSearch(this.host, this.folder, config, this.options.dirs);
    for (const { path } of plan.roots) this.watcher?.entry(path);
    const { files, notices } = await discover(plan, this.reader);
    const index = this.indexFor(config);
    // The walk, the index and the library each get their own turn of the editor's event loop.
    await setImmediate();
    const summaries = await index.update(files, options);
    await setImmediate();
    const switches = toggles ? switchesIn(toggles, this.folder) : new Map<string, boolean>();
    const sets = mergeSets(custom ?? {}, config.layers);
    return new Library({ files, summaries, notices, switches, config, sets, plan, index });
  }

  private indexFor(config: Config): SkillIndex {
    const key = sha256([this.folder, ...(this.options.dirs ?? [])].join("\n")).slice(0, 16);
    const folder = join(this.registry(config), "cache", key);
    if (this.index?.folder !== folder) this.index = new SkillIndex(this.host, folder, this.options.dryRun);
    return this.index;
  }

  private watchSettings(): void {
    if (!this.watcher) return;
    const stored = [togglesFile, trustFile, customSetsFile].map((open) => open(this.host).path);
    // Named here, because importing its module would load the gateway on every command.
    stored.push(join(stateFolder(this.host), "approvals.json"));
    const configs = ancestors(this.folder).flatMap((folder) => PROJECT_CONFIG_NAMES.map((name) => join(folder, name)));
    for (const file of [userConfigFile(this.host), ...stored, ...configs]) this.watcher.entry(file);
  }
}

import { basename, dirname, join } from "node:path";
import { attempt, type Config, PROJECT_CONFIG_NAMES, readConfig, userConfigFile } from "../config/config";
import { customSetsFile, mergeSets } from "../config/sets";
import { trustFile } from "../config/trust";
import { ExampleFinder } from "../examples/sources";
import { SkillIndex } from "../routing/skill-index";
import { discover } from "../skills/discover";
import { FolderReader } from "../skills/folder-reader";
import { findProjectFolder, mayFollow, planSearch, type SearchPlan } from "../skills/roots";
import { pluginRecords } from "../skills/skill-folders";
import { switchesIn, togglesFile } from "../skills/toggles";
import { makePrivate, sha256 } from "../system/disk";
import { type Host, stateFolder } from "../system/host";
import { ancestors, isInside, realPath, resolveTyped } from "../system/paths";
import type { Progress } from "../system/progress";
import { type PrivateValues, secretsIn } from "../system/redact";
import { Watcher } from "../system/watcher";
import { Library } from "./library";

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
    // Release 0.1.0 made the state folder readable for everyone.
    if (!options.dryRun && stateFolder(host) !== host.home) makePrivate(stateFolder(host));
    this.watcher = options.watch ? new Watcher((path) => this.changed(path), host.platform) : undefined;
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
    const caughtUp = this.watcher?.caughtUp();
    const result = this.queue.then(async () => {
      await caughtUp;
      if (options.rebuild) this.reader.forgetAll();
      if (this.current && !this.stale && this.watcher?.reliable && !options.rebuild) return this.current;
      this.stale = false;
      this.current = undefined;
      this.current = await this.scan(options);
      if (options.rebuild) this.notifySoon();
      return this.current;
    });
    this.queue = result.catch(() => undefined);
    return result;
  }

  /** Tells the project of a write to `path`, so that the next answer does not wait for the system to report it. */
  changed(path: string): void {
    this.reader.forget(path);
    this.stale = true;
    this.notifySoon();
  }

  /** Calls `listener` after skills, toggles or config have changed. Returns a function that ends the subscription. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /**
   * Lets every folder in the project share one of `watcher`'s watches, because on Windows a watch further in would stop
   * the user from renaming the project. The home folder is too busy to be watched as a whole.
   */
  announceTo(watcher: Watcher): void {
    if (!isInside(this.folder, realPath(this.host.home))) watcher.tree(this.folder);
  }

  dispose(): void {
    clearTimeout(this.settling);
    this.listeners.clear();
    void this.queue.then(() => this.watcher?.close());
  }

  private notifySoon(): void {
    clearTimeout(this.settling);
    if (this.listeners.size === 0) return;
    this.settling = setTimeout(() => this.listeners.forEach((listener) => listener()), SETTLE_MS).unref();
  }

  private async scan(options: { rebuild?: boolean; progress?: Progress }): Promise<Library> {
    if (this.watcher) this.announceTo(this.watcher);
    this.watchSettings();
    const config = this.config();
    const [toggleStore, setStore] = [togglesFile(this.host), customSetsFile(this.host)];
    const toggles = attempt(toggleStore.path, config.problems, () => toggleStore.read());
    const custom = attempt(setStore.path, config.problems, () => setStore.read().sets);
    const plan = planSearch(this.host, this.folder, config, this.options.dirs);
    this.watchRoots(plan);
    const { files, notices } = discover(plan, this.reader);
    const index = this.indexFor(config);
    const summaries = await index.update(files, options);
    const examples = new ExampleFinder(this.host, this.folder, this.watcher);
    await index.updateExamples(examples.sources(files, summaries), options);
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

  private watchRoots(plan: SearchPlan): void {
    if (!this.watcher) return;
    for (const { path } of plan.roots) if (mayFollow(plan, path, realPath(path))) this.watcher.tree(path);
    for (const { path, pluginSwitch } of plan.roots)
      for (const watched of [path, ...(pluginSwitch?.files ?? [])]) this.watcher.entry(watched);
  }

  private watchSettings(): void {
    if (!this.watcher) return;
    const stored = [togglesFile, trustFile, customSetsFile].map((open) => open(this.host).path);
    // Named here, because importing its module would load the gateway on every command.
    stored.push(join(stateFolder(this.host), "approvals.json"));
    const configs = ancestors(this.folder).flatMap((folder) => PROJECT_CONFIG_NAMES.map((name) => join(folder, name)));
    for (const file of [userConfigFile(this.host), ...stored, ...configs, ...pluginRecords(this.host)])
      this.watcher.entry(file);
  }
}

import { posix } from "node:path";
import { isNeverServed, MAX_FILE_BYTES, MAX_LISTED_FILES } from "../skills/files";
import { isGenerated } from "../skills/generated";
import type { SearchPlan } from "../skills/roots";
import { readBytes, sha256 } from "../system/disk";
import { quietly } from "../system/errors";
import type { Host } from "../system/host";
import { formatNumber } from "../system/text";
import { type SkillFolder, walkSkill } from "../tools/walk";
import type { PluginFiles } from "./plugin-hooks";
import type { FileScan } from "./scan";
import type { ScanCache } from "./scan-cache";
import type { Import } from "./scripts/reading";

const OTHERS_CODE = /^(?:node_modules|__pycache__|\.?venv|site-packages)$/;
const MAX_PLUGIN_FILES = 100;

export interface ScannedFile extends FileScan {
  path: string;
  /** Of its content. Empty if it was not read. */
  digest: string;
}

export interface ScanContext {
  host: Host;
  /** These three are absent for a folder that is not installed. */
  plan?: SearchPlan;
  registry?: string;
  cache?: ScanCache;
}

/** Reads the files of one skill as they are asked for, each once. */
export class SkillScanner {
  /** How many files were not in the cache. */
  scanned = 0;
  /** By path: the real file, or why it stays closed. */
  private readonly entries = new Map<string, { real: string } | { closed: string }>();
  private readonly done = new Map<string, ScannedFile>();

  constructor(
    skill: SkillFolder,
    private readonly context: ScanContext,
  ) {
    const close = (path: string, closed: string): boolean => Boolean(this.entries.set(path, { closed }));
    const skip = (path: string, { name }: { name: string }): boolean => {
      if (name === ".DS_Store" || (context.registry && isGenerated(skill.realPath, path, context.registry)))
        return true;
      return OTHERS_CODE.test(name) && close(path, "It holds installed packages or bytecode.");
    };
    for (const entry of walkSkill(skill, context.plan, skip)) {
      if (this.entries.size === MAX_LISTED_FILES) {
        close(".", `The skill has over ${formatNumber(MAX_LISTED_FILES)} files, and the rest were not read.`);
        break;
      }
      if (entry.kind === "unreadable") close(entry.path || ".", "The folder cannot be listed.");
      else if (entry.kind === "link") {
        if (!entry.followed) close(entry.path, "It is a link that leads out of the skill.");
      } else if (isNeverServed(entry.path) || isNeverServed(entry.real)) close(entry.path, ".env files stay closed.");
      else this.entries.set(entry.path, { real: entry.real });
    }
  }

  get paths(): string[] {
    return [...this.entries.keys()];
  }

  has(path: string): boolean {
    return this.entries.has(path);
  }

  /** `path`, and then every file of the skill that it loads, directly or not. */
  async withImports(path: string): Promise<ScannedFile[]> {
    const paths = new Set([path]);
    const files: ScannedFile[] = [];
    for (const next of paths) {
      const file = await this.file(next);
      files.push(file);
      for (const loaded of file.imports) for (const found of this.locate(next, loaded)) paths.add(found);
    }
    return files;
  }

  /** The files in which a plugin declares hooks, and its scripts that they start, apart from those in the skill. */
  async pluginHooks(plugin: PluginFiles): Promise<ScannedFile[]> {
    const files: ScannedFile[] = [];
    const queue = plugin.hookFiles();
    for (const { path, real } of queue) {
      if (this.has(path) || isNeverServed(real) || files.length === MAX_PLUGIN_FILES) continue;
      this.entries.set(path, { real });
      const file = await this.file(path);
      files.push(file);
      for (const loaded of file.imports.flatMap(({ paths }) => paths)) {
        const found = plugin.file(loaded) ?? plugin.beside(real, loaded);
        if (found) queue.push(found);
      }
    }
    return files;
  }

  async file(path: string): Promise<ScannedFile> {
    const file = this.done.get(path) ?? (await this.read(path));
    this.done.set(path, file);
    return file;
  }

  private async read(path: string): Promise<ScannedFile> {
    const unread = (reason: string): ScannedFile => ({
      path,
      digest: "",
      findings: [],
      imports: [],
      gap: { reason, floor: "high" },
    });
    const entry = this.entries.get(path) ?? { closed: "It lies outside what the audit reads." };
    if ("closed" in entry) return unread(entry.closed);
    const bytes = quietly(() => readBytes(entry.real, MAX_FILE_BYTES));
    if (!bytes) return unread("It is over 2 MB, or cannot be opened.");
    const digest = sha256(bytes);
    let scan = this.context.cache?.get(path, digest);
    if (!scan) {
      scan = await (await import("./scan")).scanFile(this.context.host, path, bytes);
      this.context.cache?.set(path, digest, scan);
      this.scanned++;
    }
    return { path, digest, ...scan };
  }

  private locate(importer: string, { paths, search }: Import): string[] {
    for (let folder = posix.dirname(importer); ; folder = posix.dirname(folder)) {
      const candidates = paths.map((path) => posix.join(folder, path));
      const found = candidates.filter((path) => this.has(path));
      if (found.length > 0) return found;
      if (search === "relative") return this.isBeyondReach(paths[0]!, candidates[0]!) ? [candidates[0]!] : [];
      if (folder === ".") break;
    }
    if (search !== "anywhere") return [];
    return this.paths.filter((known) => paths.some((path) => known.endsWith(`/${path}`)));
  }

  /** Whether a missing import is code that the audit did not see, rather than no code at all. */
  private isBeyondReach(typed: string, path: string): boolean {
    if (typed.startsWith("/") || path.startsWith("../") || this.has(".")) return true;
    return this.paths.some((known) => path.startsWith(`${known}/`));
  }
}

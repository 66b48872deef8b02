import { readdirSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { quietly } from "../../system/errors";
import type { Host } from "../../system/host";
import { matchesPattern } from "../../system/patterns";

export type Machine = Pick<Host, "home" | "env" | "platform">;

/** Stands in a word for what only the running shell knows, such as a variable that an earlier command set. */
export const UNKNOWN = "\0";

const MAX_PATH_LENGTH = 1024;
const MAX_MATCHES = 200;

/** The working folder and the variables of a shell, as far as its command line shows them. */
export class ShellState {
  private readonly variables = new Map<string, string>();
  /** The folders that `cd -` and `popd` go back to. */
  private readonly earlier: string[] = [];

  constructor(
    readonly machine: Machine,
    /** Holds `UNKNOWN` after a `cd` to a place that cannot be told. */
    public cwd: string,
    private readonly parent?: ShellState,
    /** What the command line itself makes: a copy or link with its source, or a new folder with itself. */
    private readonly made: Map<string, string> = parent?.made ?? new Map(),
  ) {}

  /** For a subshell, whose changes do not last. */
  child(): ShellState {
    return new ShellState(this.machine, this.cwd, this);
  }

  get(name: string): string | undefined {
    if (name.toUpperCase() === "PWD") return this.cwd;
    const own = this.variables.get(name);
    if (own !== undefined || this.parent) return own ?? this.parent!.get(name);
    if (/^(?:HOME|USERPROFILE)$/i.test(name)) return this.machine.home;
    return Object.hasOwn(this.machine.env, name) ? this.machine.env[name] : undefined;
  }

  set(name: string, value: string): void {
    this.variables.set(name, value);
  }

  changeFolder(typed: string | undefined): void {
    const target = typed === "-" ? this.earlier.pop() : this.paths(typed ?? this.machine.home)[0];
    // A `cd` that fails leaves the shell where it was.
    if (!target || !(target.includes(UNKNOWN) || this.made.has(target) || kindOf(this.sourceOf(target)) === "folder"))
      return;
    if (typed !== "-") this.earlier.push(this.cwd);
    this.cwd = target;
  }

  noteFolder(typed: string): void {
    for (const path of this.paths(typed)) if (!kindOf(path)) this.made.set(path, path);
  }

  noteCopy(from: string, to: string): void {
    const [target] = this.paths(to);
    if (!target) return;
    const isFolder = kindOf(target) === "folder" || this.made.get(target) === target;
    for (const source of this.paths(from))
      this.made.set(isFolder ? join(target, basename(source)) : target, this.sourceOf(source));
  }

  /** The files that `typed` names, each under its original's path if the command line copied it. */
  files(typed: string): string[] {
    const paths = this.paths(typed).map((path) => this.sourceOf(path));
    return paths.filter((path) => path.includes(UNKNOWN) || kindOf(path) === "file");
  }

  /** The entries of a variable such as `PATH`. */
  searchPath(name: string): string[] {
    const entries = (this.get(name) ?? "").split(this.machine.platform === "win32" ? ";" : ":", MAX_MATCHES);
    return entries.filter((entry) => entry && !entry.includes(UNKNOWN));
  }

  /** Absolute, with wildcards expanded. A path that cannot be told is `UNKNOWN` and the part that follows. */
  paths(typed: string): string[] {
    if (!typed || typed.length > MAX_PATH_LENGTH) return [];
    // Git Bash writes C:\ as /c/.
    const native = this.machine.platform === "win32" ? typed.replace(/^\/([a-z])\//i, "$1:/") : typed;
    const whole = isAbsolute(native) ? native : `${this.cwd}/${native}`;
    if (whole.length > 2 * MAX_PATH_LENGTH) return [];
    if (whole.includes(UNKNOWN)) return [whole.slice(whole.lastIndexOf(UNKNOWN))];
    return native.includes("*") ? expandWildcards(resolve(whole)) : [resolve(whole)];
  }

  private sourceOf(path: string): string {
    if (this.made.size === 0) return path;
    for (let above = path; above !== dirname(above); above = dirname(above)) {
      const source = this.made.get(above);
      if (source && source !== above) return source + path.slice(above.length);
    }
    return path;
  }
}

export function kindOf(path: string): "file" | "folder" | undefined {
  const stats = quietly(() => statSync(path, { throwIfNoEntry: false }));
  return stats && (stats.isDirectory() ? "folder" : "file");
}

function expandWildcards(path: string): string[] {
  if (!path.includes("*")) return [path];
  const pattern = basename(path);
  const matchesIn = (folder: string): string[] => {
    if (!pattern.includes("*")) return [join(folder, pattern)];
    const names = quietly(() => readdirSync(folder)) ?? [];
    return names.filter((name) => matchesPattern(pattern, name)).map((name) => join(folder, name));
  };
  return expandWildcards(dirname(path)).flatMap(matchesIn).slice(0, MAX_MATCHES);
}

/** Turns what a run left behind, and what it printed, into the cause and what the user can do about it. */
import { dirname, isAbsolute, join, normalize, relative } from "node:path";
import type { Project } from "../project/project";
import { type NextStep, nextStep } from "../system/next-step";
import { displayPath, isInside, realPath } from "../system/paths";
import { count, oneLine, shorten } from "../system/text";
import { type Grants, NO_GRANTS } from "../tools/approvals";
import { isPackageCache, lostFiles, namedPaths, settingsFolders } from "./lost-files";
import type { RunPlan } from "./plan";
import { findProgram } from "./programs";
import type { Withheld } from "./sandbox/apply";
import type { Aftermath, Confined } from "./sandbox/confine";
import { isTooWide } from "./sandbox/confinement";

const MAX_NAMED = 5;
const SEARCHED_LENGTH = 8000;

const NO_NETWORK =
  /network is unreachable|name resolution|could not resolve|name or service not known|nodename nor servname|connection refused|(?:failed|unable) to connect|couldn't connect|error connecting to|fetch failed|dns error|\bE(?:AI_AGAIN|NOTFOUND|CONNREFUSED|NETUNREACH)\b/i;
const NOT_WRITABLE = /read-only file system|operation not permitted|\bE(?:ROFS|PERM)\b/i;
const NOT_THERE = /no such file|not found|does(?: not|n't) exist|cannot (?:open|find|access)|\bENOENT\b/i;
const NOT_MOVABLE = /cross-device link|resource busy|\bE(?:XDEV|BUSY)\b/i;
const NO_PROGRAM =
  /([\w.+-]+): (?:command )?not found$|No such file or directory: '([\w+-]+)'|spawn(?:Sync)? ([\w.+-]+) ENOENT|env: .([\w.+-]+).: No such file/gm;
const NO_MODULE = /No module named '?([\w.]+)|Cannot find (?:module|package) ['"]([@\w][^'"\n]*)/;
const TEMPORARY_NAME = /^\/tmp\/tmp[^/]{6,}$/;
const ABSOLUTE_PATH = /['"‘](\/[^'"’\n]+)['"’]|(?<![\w.:/'"‘~])(\/[^\s'":,]+)/g;

export interface Advice {
  /** Says that a file which the arguments name was lost. The run has then failed, whatever the script's exit code. */
  loss?: string;
  notes: string[];
  next_steps: NextStep[];
  /** The further grants that would help. */
  wanted?: Grants;
}

export interface Ended {
  ok: boolean;
  timedOut: boolean;
  stdout: string;
  stderr: string;
  confined?: Confined;
  aftermath?: Aftermath;
}

export function adviceOn(project: Project, plan: RunPlan, ended: Ended): Advice {
  const adviser = new Adviser(project, plan);
  const { ok, confined, aftermath } = ended;
  // After a success, standard output may quote anything, so only its lines about a path in the arguments count.
  const paths = plan.args.filter((word) => isAbsolute(word));
  const lines = ended.stdout.slice(-SEARCHED_LENGTH).split("\n");
  const complaints = ok ? lines.filter((line) => paths.some((path) => line.includes(path))) : lines;
  const said = [...complaints, ended.stderr.slice(-SEARCHED_LENGTH)].join("\n");
  if (!ok) adviser.onMissingModule(said);
  if (!ok) adviser.onLiteralTilde();
  adviser.onMissingPrograms(said, confined);
  if (aftermath) adviser.onWrites(aftermath, [...plan.args, ended.stdout, ended.stderr].join("\n"));
  if (ended.timedOut) adviser.onTimeout(said);
  if (confined) adviser.onSandboxErrors(said, confined, ok);
  return adviser.advice();
}

class Adviser {
  private readonly notes: string[] = [];
  private readonly steps: NextStep[] = [];
  private readonly wanted: Grants = { network: false, read: [], write: [] };
  private readonly home: string;
  private loss: string | undefined;

  constructor(
    private readonly project: Project,
    private readonly plan: RunPlan,
  ) {
    this.home = realPath(project.host.home);
  }

  onMissingModule(said: string): void {
    const module = NO_MODULE.exec(said)?.slice(1).find(Boolean);
    if (!module) return;
    const { skill, interpreter } = this.plan;
    const { manifest, untrusted } = interpreter;
    const declared = manifest?.packages.length
      ? ` ${manifest.source} asks for ${shorten(manifest.packages.join(", "), 300)}.`
      : "";
    this.notes.push(`It needs "${shorten(module, 100)}", which is not installed for it.${declared}`);
    this.steps.push(nextStep("setUpTools", { name: skill.name }));
    if (!untrusted) return;
    this.notes.push(`${this.shown(untrusted)} was not used, because the project is not trusted.`);
    this.steps.push(nextStep("trustProject"));
  }

  onLiteralTilde(): void {
    const word = this.plan.args.find((argument) => argument.startsWith("~/"));
    if (word === undefined) return;
    this.notes.push(
      `The script got "${shorten(oneLine(word), 300)}" as it is. A ~ means the home folder only where the arguments ` +
        'are one line and the ~ is outside quotes, as in ~/"My Files/a.pdf".',
    );
  }

  onMissingPrograms(said: string, confined: Confined | undefined): void {
    const names = [...said.matchAll(NO_PROGRAM)].flatMap((match) => match.slice(1).filter(Boolean));
    for (const name of [...new Set(names)].slice(0, MAX_NAMED)) {
      const found = findProgram(this.project.host, name);
      // Python reports a missing file and a missing program in the same words.
      if (!found && !this.plan.args.includes(name))
        this.notes.push(
          `There is no program "${name}" on PATH. If the script meant a program, the user has to install it.`,
        );
      const hidden =
        found && confined ? [...new Set([found, realPath(found)])].filter((path) => !confined.shows(path)) : [];
      if (hidden.length === 0) continue;
      this.notes.push(
        `The program "${name}" is at ${this.shown(found!)}, which the sandbox does not show. It needs a grant to read that.`,
      );
      this.wanted.read.push(...hidden.map((path) => (isTooWide(dirname(path), this.home) ? path : dirname(path))));
    }
  }

  onTimeout(said: string): void {
    if (!/https?:\/\/(?:localhost|127\.0\.0\.1)\b/.test(said)) return;
    this.notes.push("It seems to be a server, and no tool can leave one running. The user can start it in a terminal.");
  }

  /** `mentioned` is the script's arguments and output. */
  onWrites(aftermath: Aftermath, mentioned: string): void {
    const { withheld, discarded } = aftermath;
    const lost = new Set(lostFiles(this.plan, this.home, aftermath));
    if (lost.size > 0) this.loss = `The script's output was not saved: ${this.places(this.grouped([...lost]))}.`;
    this.notes.push(...withheld.slice(0, MAX_NAMED).map((change) => this.describe(change)));
    if (withheld.length > MAX_NAMED)
      this.notes.push(
        `${count(withheld.length - MAX_NAMED, "more change was", "more changes were")} not applied either.`,
      );
    // A program such as LibreOffice makes its settings and caches anew at each run, and nobody misses them.
    const isWanted = (file: string): boolean =>
      lost.has(file) ||
      (!isPackageCache(this.home, file) &&
        (!settingsFolders(this.home).some((folder) => isInside(folder, file)) ||
          mentioned.includes(this.groupOf(file))));
    const groups = this.grouped(
      discarded.filter(isWanted).sort((left, right) => Number(lost.has(right)) - Number(lost.has(left))),
    );
    if (groups.size === 0) return;
    this.notes.push(
      `Discarded with the sandbox's private home and temporary folder: ${this.places(groups)}. ` +
        "If any of that is wanted, the script must write it in the project, or needs a grant to write there.",
    );
    const named = new Set(namedPaths(this.plan));
    for (const [group, files] of [...groups].slice(0, MAX_NAMED)) {
      // Files that the arguments name need no grant for their folder, and a temporary name differs at each run.
      if (files.every((file) => named.has(file))) this.wanted.write.push(...files);
      else if (!TEMPORARY_NAME.test(group)) this.wanted.write.push(group);
    }
  }

  onSandboxErrors(said: string, confined: Confined, ok: boolean): void {
    if (NO_NETWORK.test(said) && !this.plan.approval?.grants.network) {
      this.notes.push("It could not connect, and the sandbox has no network. It needs a grant to use the network.");
      this.wanted.network = true;
    }
    if (NOT_MOVABLE.test(said))
      this.notes.push(
        "In the sandbox, a folder that existed before the run cannot be renamed in one step, and nothing can be renamed in from /tmp. Copying works.",
      );
    const pathsOn = (symptom: RegExp): string[] =>
      said
        .split("\n")
        .filter((line) => symptom.test(line))
        .flatMap((line) => [...line.matchAll(ABSOLUTE_PATH)].map((match) => normalize(match[1] ?? match[2]!)));
    // Nothing here asks whether a hidden path exists, because the answer would go to the model.
    const isHidden = (path: string): boolean =>
      !confined.shows(path) && !isTooWide(path, this.home) && !/^\/(?:dev|proc|sys|etc)\b/.test(path);
    const toWrite = new Set(
      pathsOn(NOT_WRITABLE).filter(
        (path) => isHidden(path) || this.plan.approval?.grants.read.some((granted) => isInside(granted, path)),
      ),
    );
    const given = ok ? [] : this.plan.args.filter((word) => isAbsolute(word)).map((word) => normalize(word));
    const named = pathsOn(NOT_THERE).filter(isHidden);
    const toRead = new Set(
      (named.length > 0 || this.notes.length > 0 ? named : given.filter(isHidden)).filter((path) => !toWrite.has(path)),
    );
    for (const path of [...toWrite].slice(0, MAX_NAMED)) {
      this.notes.push(`The sandbox does not let it write ${this.shown(path)}. It needs a grant to write there.`);
      this.wanted.write.push(path);
    }
    if (toWrite.size === 0 && /read-only file system|\bEROFS\b/i.test(said))
      this.notes.push(
        "It tried to write to a place that the sandbox keeps read-only, such as a skill, .git or a program's settings.",
      );
    for (const path of [...toRead].slice(0, MAX_NAMED)) {
      this.notes.push(
        `The sandbox does not show ${this.shown(path)}. The script needs a grant to read it, or to write it if it is an output.`,
      );
      // A program in a cache, such as Playwright's browser, needs the files beside it too.
      this.wanted.read.push(isInside(join(this.home, ".cache"), path) ? this.groupOf(path) : path);
    }
    // The script stopped at the first path that it missed, so what it wants with the others is not known.
    const others = given.filter((path) => isHidden(path) && !toRead.has(path) && !toWrite.has(path));
    if (toRead.size > 0 && others.length > 0) {
      const list = others.slice(0, MAX_NAMED).map((path) => this.shown(path));
      this.notes.push(
        `Also outside the sandbox: ${list.join(", ")}. Add a grant to read each input, and to write each output.`,
      );
    }
  }

  advice(): Advice {
    const { network, read, write } = this.wanted;
    const advice = { loss: this.loss, notes: this.notes, next_steps: this.steps };
    if (!network && read.length + write.length === 0) return advice;
    // An approval replaces the earlier grants, so the step repeats them.
    const held = this.plan.approval?.grants ?? NO_GRANTS;
    const both = (old: string[], added: string[]): string[] | undefined =>
      old.length + added.length > 0 ? [...new Set([...old, ...added])] : undefined;
    const grants = { network: network || held.network, read: both(held.read, read), write: both(held.write, write) };
    return {
      wanted: this.wanted,
      ...advice,
      next_steps: [...this.steps, nextStep("approveTools", { names: [this.plan.tool.name], ...grants })],
    };
  }

  private describe({ path, why, keptAt }: Withheld): string {
    const cause =
      why === "guarded"
        ? "a sandboxed script may not change what an editor, a client or git would later run or obey"
        : why === "conflict"
          ? "something else changed it while the script ran"
          : why.error;
    const kept = keptAt ? ` The script's version is kept for a week at ${this.shown(keptAt)}.` : "";
    return `${this.shown(path)} was not ${keptAt ? "written" : "deleted"}: ${cause}.${kept}`;
  }

  /** The entry of the home or of /tmp that holds the file, or the entry of a folder that many programs share. */
  private groupOf(path: string): string {
    const parent = [...settingsFolders(this.home), this.home, "/tmp"].find(
      (folder) => isInside(folder, path) && folder !== path,
    );
    const group = parent ? join(parent, relative(parent, path).split("/")[0]!) : path;
    return isTooWide(group, this.home) || isInside(group, this.plan.folder) ? path : group;
  }

  private grouped(files: string[]): Map<string, string[]> {
    const groups = new Map<string, string[]>();
    for (const file of files) {
      const group = this.groupOf(file);
      groups.set(group, [...(groups.get(group) ?? []), file]);
    }
    return groups;
  }

  private places(groups: Map<string, string[]>): string {
    const named = [...groups]
      .slice(0, MAX_NAMED)
      .map(([group, files]) =>
        files.length === 1 ? this.shown(files[0]!) : `${count(files.length, "file")} in ${this.shown(group)}`,
      );
    return named.join(", ") + (groups.size > MAX_NAMED ? ` and ${groups.size - MAX_NAMED} more` : "");
  }

  private shown(path: string): string {
    return shorten(oneLine(displayPath(path, this.plan.folder, this.home)), 300);
  }
}

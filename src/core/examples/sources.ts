import { existsSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { crc32 } from "node:zlib";
import type { Skill, SkillFile, SkillSummary } from "../skills/skill";
import { entriesOf } from "../system/disk";
import { quietly } from "../system/errors";
import type { Host } from "../system/host";
import type { Watcher } from "../system/watcher";
import { type Example, examplesFile, type StoredExamples, versionOf } from "./store";
import { shouldTriggerQueries, type TriggerFile, triggerFileIn } from "./triggers";

/** One skill's example requests. `file` is its SKILL.md, and `stamp` changes whenever the requests may have. */
export interface ExampleSource {
  file: string;
  stamp: string;
  read(): string[];
}

type Entries = Record<string, StoredExamples>;
type Identity = Pick<Skill, "name" | "description" | "realPath">;

/** Finds the example requests of a project's skills, in their trigger tests and in the state folder. */
export class ExampleFinder {
  private readonly projectSuites: string;
  private readonly suiteNames: Set<string>;

  /** `watcher` is told of every place where a change would alter the examples. */
  constructor(
    private readonly host: Host,
    private readonly projectFolder: string,
    private readonly watcher?: Watcher,
  ) {
    this.projectSuites = join(projectFolder, "evals");
    watcher?.entry(examplesFile(host).path);
    watcher?.entry(this.projectSuites);
    watcher?.folder(this.projectSuites);
    this.suiteNames = new Set(entriesOf(this.projectSuites).map(({ name }) => name));
  }

  /** The examples that routing uses for `skill`. `stored` is its entry in the examples file. */
  examplesOf(skill: Identity, stored: StoredExamples | undefined): Example[] {
    const file = this.triggerFileOf(skill.name, skill.realPath);
    const queries = file ? shouldTriggerQueries(file, [skill.realPath, this.projectFolder]) : [];
    const isCurrent = stored?.writtenFor === versionOf(skill);
    return [
      ...queries.map((text): Example => ({ text, source: "triggers" })),
      ...(stored?.requests ?? []).filter(({ source }) => source !== "model" || isCurrent),
    ];
  }

  /** What the index needs: a stamp for each skill that may have examples, and a way to read them if it has changed. */
  sources(files: readonly SkillFile[], rows: readonly SkillSummary[]): ExampleSource[] {
    // Validating the file is many times slower than parsing it, so that waits until an entry has changed.
    // A damaged file must not stop routing. Listing or adding examples reports it.
    const store = examplesFile(this.host);
    const unchecked = quietly(() => JSON.parse(readFileSync(store.path, "utf8")) as { skills?: Entries })?.skills;
    let checked: Entries | undefined;
    const sources: ExampleSource[] = [];
    files.forEach(({ file, realPath, stamp }, position) => {
      const { name, description } = rows[position]!;
      const triggers = this.triggerFileOf(name, realPath);
      const entry = unchecked?.[realPath];
      if (!triggers && !entry) return;
      sources.push({
        file,
        stamp: `${stamp} ${triggers?.stamp ?? ""} ${entry ? crc32(JSON.stringify(entry)) : ""}`,
        read: () => {
          const stored = entry ? (checked ??= quietly(() => store.read().skills) ?? {})[realPath] : undefined;
          return this.examplesOf({ name, description, realPath }, stored).map(({ text }) => text);
        },
      });
    });
    return sources;
  }

  /** The project's suite for the skill comes before the skill's own, as it does when tests are run. */
  private triggerFileOf(name: string, skillFolder: string): TriggerFile | undefined {
    const inProject = this.suiteNames.has(name) ? this.lookIn(join(this.projectSuites, name)) : undefined;
    return inProject ?? this.lookIn(`${skillFolder}${sep}evals`);
  }

  private lookIn(folder: string): TriggerFile | undefined {
    // The folder above is watched already, and reports this one when it appears.
    if (!existsSync(folder)) return undefined;
    this.watcher?.folder(folder);
    return triggerFileIn(folder);
  }
}

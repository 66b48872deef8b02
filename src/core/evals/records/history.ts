import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import type { Skill } from "../../skills/skill";
import { writeAtomically } from "../../system/disk";
import { UserError } from "../../system/errors";
import type { Host } from "../../system/host";
import { StoredFile } from "../../system/stored";
import { compareText } from "../../system/text";
import { keysOf, type Measure, MEASURES } from "../run/keys";
import { measureOf, type Run, runSchema } from "../run/results";
import { type SuiteFiles, writable } from "../suite/locate";
import type { Suite } from "../suite/suite";
import { BASELINE_FILE, checkSchema, historyFolder, SNAPSHOT_FOLDER, verdictSchema } from "./verdicts";

const VERSION = 1;
const SHARED_BASELINE = "skilldeck-baseline.json";

const baselineSchema = z.object({
  date: z.string(),
  skill_version: z.string().nullable(),
  verdict: verdictSchema,
  model: z.string().nullable(),
  checks: z.array(checkSchema.pick({ key: true, kind: true, passed: true })),
});

export type Baseline = z.output<typeof baselineSchema>;

const latestFileSchema = z.object({ run: runSchema.optional() });
const baselineFileSchema = z.object({ baseline: baselineSchema.optional() });

/** What the state folder keeps of one skill's tests. */
export class History {
  readonly folder: string;

  constructor(
    private readonly host: Host,
    private readonly skill: Skill,
  ) {
    this.folder = historyFolder(host, skill.realPath);
  }

  /** The skill as it was at its baseline. */
  get snapshot(): string {
    return join(this.folder, SNAPSHOT_FOLDER);
  }

  todaysWorkspace(): string {
    return join(this.folder, `evals-${this.host.now().toISOString().slice(0, 10)}`);
  }

  /** The latest run of the whole suite. */
  latest(): Run {
    const run = this.read();
    if (run) return run;
    const { name } = this.skill;
    throw new UserError("no-run", `"${name}" has not been tested yet.`, 2).suggest("runEvals", { skills: [name] });
  }

  /** The latest whole run of the router, of a model and of each agent, newest first. */
  latestOfEach(): Run[] {
    const latest = this.latest();
    const others = MEASURES.flatMap((measure) => this.read(measure) ?? []).filter(
      (run) => run.date !== latest.date || measureOf(run) !== measureOf(latest),
    );
    return [latest, ...others.sort((left, right) => compareText(right.date, left.date))];
  }

  /** A run that measured nothing does not replace one that did, which may have been paid for. */
  async saveLatest(run: Run): Promise<void> {
    const text = JSON.stringify({ version: VERSION, run });
    const measure = measureOf(run);
    await writeAtomically(this.runFile(), text, { fsync: false });
    if (run.tests.some(({ status }) => status !== "not measured") || !existsSync(this.runFile(measure)))
      await writeAtomically(this.runFile(measure), text, { fsync: false });
  }

  /** With `shared`, the baseline of isolated runs, which lies beside that suite so that a team can commit it. */
  baseline(shared?: SuiteFiles): Baseline | undefined {
    const file = this.baselineFile(shared);
    return existsSync(file.path) ? file.read().baseline : undefined;
  }

  /** What `run` did not measure keeps its place in the baseline, so a run with the router erases no model's results. */
  saveBaseline(run: Run, suite: Suite): Promise<Baseline> {
    const file = this.baselineFile(run.isolated ? suite.files : undefined);
    if (run.isolated) writable(this.skill, file.path);
    const inSuite = keysOf(suite);
    return file.update((stored) => {
      const kept = (stored.baseline?.checks ?? []).filter(({ key }) => inSuite.has(key));
      const measured = run.tests.flatMap(({ checks }) => checks).filter(({ passed }) => passed !== null);
      const checks = new Map([...kept, ...measured].map(({ key, kind, passed }) => [key, { key, kind, passed }]));
      const { date, skill_version, verdict } = run;
      const model = (run.agent ? null : run.model) ?? stored.baseline?.model ?? null;
      return (stored.baseline = { date, skill_version, verdict, model, checks: [...checks.values()] });
    });
  }

  baselineFile(shared?: SuiteFiles): StoredFile<typeof baselineFileSchema> {
    const path = shared ? join(shared.folder, SHARED_BASELINE) : join(this.folder, BASELINE_FILE);
    return new StoredFile(path, VERSION, baselineFileSchema);
  }

  private read(measure?: Measure): Run | undefined {
    return new StoredFile(this.runFile(measure), VERSION, latestFileSchema).read().run;
  }

  private runFile(measure?: Measure): string {
    return join(this.folder, measure ? `latest-${measure}.json` : "latest.json");
  }
}

/** For a workspace's files, which only one run writes and which can be made again. */
export function writeResult(file: string, content: string | Uint8Array | object): void {
  mkdirSync(dirname(file), { recursive: true });
  // Another agent's workspace may have a link here, and the write must not follow it.
  rmSync(file, { force: true });
  const isData = typeof content !== "string" && !(content instanceof Uint8Array);
  writeFileSync(file, isData ? `${JSON.stringify(content, null, 2)}\n` : content);
}

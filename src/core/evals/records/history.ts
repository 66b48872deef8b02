import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { Skill } from "../../skills/skill";
import { sha256, writeAtomically } from "../../system/disk";
import { UserError } from "../../system/errors";
import type { Host } from "../../system/host";
import { StoredFile } from "../../system/stored";
import { slug } from "../../system/text";
import { type Run, runSchema } from "../run/results";
import { checkSchema, evalsFolder, verdictSchema } from "./verdicts";

const VERSION = 1;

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
  /** Named so that no client or scanner takes the snapshot in it for a skill. */
  readonly folder: string;

  constructor(
    private readonly host: Host,
    private readonly skill: Skill,
  ) {
    this.folder = join(
      evalsFolder(host),
      `${slug(basename(skill.realPath))}-${sha256(skill.realPath).slice(0, 8)}-workspace`,
    );
  }

  /** The skill as it was at its baseline. */
  get snapshot(): string {
    return join(this.folder, "skill-snapshot");
  }

  todaysWorkspace(): string {
    return join(this.folder, `evals-${this.host.now().toISOString().slice(0, 10)}`);
  }

  /** The latest run of the whole suite. */
  latest(): Run {
    const { run } = new StoredFile(join(this.folder, "latest.json"), VERSION, latestFileSchema).read();
    if (run) return run;
    const { name } = this.skill;
    throw new UserError("no-run", `"${name}" has not been tested yet. Run "skilldeck evals run ${name}" first.`, 2);
  }

  saveLatest(run: Run): Promise<void> {
    const text = JSON.stringify({ version: VERSION, run });
    return writeAtomically(join(this.folder, "latest.json"), text, { fsync: false });
  }

  baseline(): Baseline | undefined {
    const file = this.baselineFile();
    return existsSync(file.path) ? file.read().baseline : undefined;
  }

  /** What `run` did not measure keeps its place in the baseline, so a run with the router erases no model's results. */
  saveBaseline(run: Run, isInSuite: (key: string) => boolean): Promise<Baseline> {
    return this.baselineFile().update((stored) => {
      const kept = (stored.baseline?.checks ?? []).filter(({ key }) => isInSuite(key));
      const measured = run.tests.flatMap(({ checks }) => checks).filter(({ passed }) => passed !== null);
      const checks = new Map([...kept, ...measured].map(({ key, kind, passed }) => [key, { key, kind, passed }]));
      const { date, skill_version, verdict } = run;
      const model = run.model ?? stored.baseline?.model ?? null;
      return (stored.baseline = { date, skill_version, verdict, model, checks: [...checks.values()] });
    });
  }

  private baselineFile(): StoredFile<typeof baselineFileSchema> {
    return new StoredFile(join(this.folder, "baseline.json"), VERSION, baselineFileSchema);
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

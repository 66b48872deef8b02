import { join } from "node:path";
import type { Library } from "../../library";
import type { Project } from "../../project";
import type { Skill } from "../../skills/skill";
import { messageOf } from "../../system/errors";
import { count } from "../../system/text";
import type { Run } from "../run/results";
import { nextStanding } from "../run/verdict";
import type { Suite } from "../suite/suite";
import { type Baseline, History, writeResult } from "./history";
import { appendToJournal, writeSummary } from "./journal";
import { verdictsFile } from "./verdicts";

const AT_ONCE = 32;

export interface Tested {
  skill: Skill;
  suite: Suite;
  baseline: Baseline | undefined;
  run: Run;
}

/** Writes down finished runs: verdicts, workspace files, EVALS.md and the journal. Adds to their notes. */
export async function recordRuns(project: Project, library: Library, all: readonly Tested[]): Promise<void> {
  try {
    if (all.length > 0) await writeRecords(project, library, all);
  } catch (error) {
    // A full disk or a read-only home must not cost a verdict that may have been paid for.
    for (const { run } of all) run.notes.unshift(`This run was not fully recorded: ${messageOf(error)}`);
  }
}

async function writeRecords(project: Project, library: Library, all: readonly Tested[]): Promise<void> {
  const store = verdictsFile(project.host);
  const standings = await store.update(({ skills }) =>
    all.map((tested) => (skills[tested.skill.realPath] = nextStanding(skills[tested.skill.realPath], tested))),
  );
  const write = async ({ skill, suite, baseline, run }: Tested, index: number): Promise<void> => {
    const { verdict, open } = standings[index]!;
    if (verdict === "REGRESSION" && run.verdict !== "REGRESSION") {
      const regressions = count(open.filter(({ regression }) => regression).length, "regression");
      run.notes.push(`This run did not measure ${regressions} from an earlier one, so pack still refuses.`);
    }
    if (run.partial) return;
    writeResult(join(run.workspace, "check_static.json"), { results: [run.static] });
    if (run.triggers) writeResult(join(run.workspace, "triggers-results.json"), run.triggers);
    // A skill in a read-only folder can still be tested.
    await writeSummary(skill, suite.files.folder, { run, verdict, baseline }).catch((error: unknown) =>
      run.notes.push(`EVALS.md was not written: ${messageOf(error)}`),
    );
    await new History(project.host, skill).saveLatest(run);
  };
  // An atomic write mostly waits for the disk, so several go at once.
  for (let start = 0; start < all.length; start += AT_ONCE) {
    await Promise.all(all.slice(start, start + AT_ONCE).map((tested, offset) => write(tested, start + offset)));
  }
  appendToJournal(
    project.host,
    library.config,
    all.map(({ run }) => run),
  );
  project.changed(store.path);
}

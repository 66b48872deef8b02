import { join } from "node:path";
import type { Library } from "../../project/library";
import type { Project } from "../../project/project";
import { messageOf } from "../../system/errors";
import { displayPath } from "../../system/paths";
import { count } from "../../system/text";
import { nextStanding, type Tested } from "../run/verdict";
import { History, writeResult } from "./history";
import { appendToJournal, writeSummary } from "./journal";
import { verdictsFile } from "./verdicts";

const AT_ONCE = 32;
/** Every workspace has this file. */
export const STATIC_RESULTS = "check_static.json";
/** How the note about a new EVALS.md starts. */
export const CREATED_SUMMARY = "Created a summary of the result in";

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
    if (verdict === "FAIL" && run.verdict === "PASS" && !run.partial)
      run.notes.push("An earlier run of this same text, by a model or an agent, failed. The report shows both.");
    if (run.partial) return;
    writeResult(join(run.workspace, STATIC_RESULTS), { results: [run.static] });
    if (run.triggers) writeResult(join(run.workspace, "triggers-results.json"), run.triggers);
    // A skill in a read-only folder can still be tested.
    const created = await writeSummary(project, skill, suite.files.folder, { run, verdict, baseline }).catch(
      (error: unknown) => void run.notes.push(`EVALS.md was not written: ${messageOf(error)}`),
    );
    if (created) {
      const path = displayPath(created, project.isHome ? undefined : project.folder, project.host.home);
      run.notes.push(`${CREATED_SUMMARY} ${path}. Each run updates it, and you can commit it or have git ignore it.`);
    }
    await new History(project.host, skill).saveLatest(run);
  };
  // An atomic write mostly waits for the disk, so several skills go at once. One skill's runs share files.
  const writeSkill = async (skill: Tested["skill"]): Promise<void> => {
    for (const [index, tested] of all.entries()) if (tested.skill === skill) await write(tested, index);
  };
  const skills = [...new Set(all.map(({ skill }) => skill))];
  for (let start = 0; start < skills.length; start += AT_ONCE) {
    await Promise.all(skills.slice(start, start + AT_ONCE).map(writeSkill));
  }
  const runs = all.map(({ run }) => run);
  appendToJournal(project.host, library.config, runs);
  project.changed(store.path);
}

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";
import { Project } from "../../src/core/project/project";
import type { PoolSkill } from "./data";
import { quantile } from "./report";
import type { Workspace } from "./workspace";

const EDITS = 60;

export interface RunningCosts {
  coldMs: number;
  /** 95th percentile. */
  queryMs: number;
  /** Median. */
  editMs: number;
  /** The longest that the thread went without a turn of its event loop, over all of the above. */
  blockedMs: number;
}

/** Measures a watching project, as the editor and the MCP server have. */
export async function runningCosts(
  workspace: Workspace,
  skills: PoolSkill[],
  queries: string[],
): Promise<RunningCosts> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  const project = new Project(workspace.host, workspace.folder, { watch: true });
  const coldMs = await timed(() => project.library({ rebuild: true }));
  const queryMs = await slowQueryMs(queries, async (query) => (await project.library()).route(query));
  const editTimes: number[] = [];
  for (let edit = 0; edit < EDITS; edit++) {
    const { name } = skills[Math.floor((edit * skills.length) / EDITS)]!;
    const word = `edit${edit}marker`;
    appendFileSync(join(workspace.skillsFolder, name, "SKILL.md"), `\n## Notes\n\n${word}\n`);
    const routes = async (): Promise<boolean> => {
      const library = await project.library();
      const { matches, nearest } = await library.route(word);
      const edited = library.find(name);
      return [...matches, ...nearest].length > 0 || edited.onlyWhenNamed;
    };
    editTimes.push(
      await timed(async () => {
        for (let tries = 0; !(await routes()); tries++) if (tries > 1000) throw new Error(`${name} never routed.`);
      }),
    );
  }
  project.dispose();
  delays.disable();
  return { coldMs, queryMs, editMs: quantile(editTimes, 0.5), blockedMs: delays.max / 1e6 };
}

/** The 95th percentile. */
export async function slowQueryMs(queries: string[], ask: (query: string) => unknown): Promise<number> {
  const times: number[] = [];
  for (const query of queries) {
    await setImmediate();
    times.push(await timed(() => ask(query)));
  }
  return quantile(times, 0.95);
}

async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

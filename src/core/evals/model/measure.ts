import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Agent, folderNameFor } from "../../agents/headless/agent";
import type { ChatModel } from "../../model/chat-model";
import type { Library } from "../../project/library";
import type { Project } from "../../project/project";
import { openSkill } from "../../skills/read";
import type { Skill } from "../../skills/skill";
import type { Caller } from "../../system/caller";
import { sha256 } from "../../system/disk";
import { UserError } from "../../system/errors";
import { InvalidFileError } from "../../system/json";
import { exists } from "../../system/paths";
import { slug } from "../../system/text";
import { writeBenchmark } from "../grading/benchmark";
import { gradeRuns, outcomesOf, passShares } from "../grading/grade";
import { iterationsIn } from "../grading/workspace";
import { contentsOf } from "../package";
import { History, writeResult } from "../records/history";
import { unmeasured } from "../run/conclude";
import type { Plan } from "../run/plan";
import type { Measurements, TriggerResult } from "../run/results";
import { executeWithAgent } from "./agent-execute";
import { approveParts, listedSkill, scriptsWithin, selfRunningParts, wholeSkill } from "./agent-files";
import { Checkpoint } from "./checkpoint";
import { execute, MAX_ROUNDS } from "./execute";
import { inputsOf } from "./run-folder";
import { LostCall, Session } from "./session";
import { SkillAccess } from "./skill-access";
import { measureWithModel, rivalsFor, rivalsOf, type TriggerSettings, withOffers } from "./triggers";

interface ModelSettings extends TriggerSettings {
  qualityRuns: number;
  concurrency?: number;
  /** Also ask each query with Skilldeck's offer. */
  compareHooks: boolean;
  /** Compare with the skill as it was at its baseline, instead of with no skill. */
  againstBaseline: boolean;
  /** Ignore what an unfinished run has saved. */
  fresh: boolean;
  description?: string;
}

/**
 * What a plan will ask of `model` and of the judge. A case takes one run of an agent. With a model it takes one call, and
 * up to `forTools` more in all for the rounds of tool calls.
 */
export function callsAhead(
  { queries, cases }: Plan,
  model: ChatModel,
  { runs, compareHooks, qualityRuns }: ModelSettings,
): { own: number; forTools: number; judge: number } {
  const perCase = 2 * qualityRuns;
  return {
    own: queries.length * runs * (compareHooks ? 2 : 1) + perCase * cases.length,
    forTools: model instanceof Agent ? 0 : perCase * cases.length * MAX_ROUNDS,
    judge: perCase * cases.filter(({ expectations }) => expectations.some(({ grade }) => !grade)).length,
  };
}

/** Returns only if the user approves whatever `agents` would run by themselves in this plan. */
export function approvePlan(
  project: Project,
  { skill, cases }: Pick<Plan, "skill" | "cases">,
  { agents, againstBaseline, caller }: { agents: Agent[]; againstBaseline?: boolean; caller: Caller },
): Promise<void> {
  const versions = cases.length === 0 ? [] : againstBaseline ? [skill, snapshotOf(project, skill)] : [skill];
  const files = [
    listedSkill(project, skill),
    ...versions.map((one) => wholeSkill(project, one)),
    ...cases.map(inputsOf),
  ];
  const scripts = versions.flatMap((version) => scriptsWithin(version, agents));
  return approveParts(caller, skill, [...files.flatMap(selfRunningParts), ...scripts]);
}

/** Throws for whatever would stop the run later, while nothing has been paid. */
export function checkPrerequisites({ host }: Project, { skill, cases }: Plan, settings: ModelSettings): void {
  for (const { file, line, evalId, files } of cases) {
    const missing = files.find(({ source }) => !source)?.path;
    if (missing)
      throw new InvalidFileError(file, line, `case ${evalId}: the skill's folder has no input file ${missing}.`);
  }
  if (settings.againstBaseline && !existsSync(new History(host, skill).snapshot)) {
    const advice = "Setting a baseline takes one, so do that before you edit the skill.";
    throw new UserError("no-baseline", `"${skill.name}" has no snapshot to compare with. ${advice}`, 2);
  }
}

/**
 * Measures the triggers, runs each case with the skill and without it, and grades those runs. The answers stay saved
 * until the result's `forget` is called.
 */
export async function measurePlan(
  project: Project,
  library: Library,
  plan: Plan,
  { model, judge, caller, ...settings }: ModelSettings & { model: ChatModel; judge?: ChatModel; caller: Caller },
): Promise<Measurements & { forget(): void }> {
  const { skill, queries, cases } = plan;
  const obstacle = model instanceof Agent && model.obstacle();
  if (obstacle) {
    const { code, message } = obstacle;
    return {
      measure: model.form.id,
      model: model.name,
      triggers: queries.map((query) => unmeasured(query, message)),
      outcomes: new Map(),
      lost: true,
      notes: [message],
      failure: { code, message },
      forget: () => undefined,
    };
  }
  const { description } = settings;
  const job = ["run", model.name, plan.tests.map(({ id }) => id), description];
  const checkpoint = new Checkpoint(new History(project.host, skill).folder, job, settings.fresh);
  const session = new Session(model, checkpoint, caller, settings.concurrency, judge);
  const { rivals, notes } = rivalsFor(project, session, await rivalsOf(library, skill, queries));
  const contest = { skill: description ? { ...skill, description } : skill, rivals, queries };
  const measured = await measureWithModel(project, session, contest, settings);
  const offers = settings.compareHooks ? await withOffers(library, contest) : [];
  // A query that gets no offer is the same request again, and keeps its result.
  const changed = offers.filter(({ offer }) => offer);
  const remeasured = await measureWithModel(project, session, { ...contest, queries: changed }, settings);
  const withHooks = offers.map((query, at) => remeasured[changed.indexOf(query)] ?? measured[at]!);
  const isWhole = plan.suite.triggers.every((test, at) => plan.tests[at] === test);
  const silent = isWhole && neverTriggered([...measured, ...withHooks]);
  const silence = "The skill was not loaded for any query, which points at the model or its tool calling.";
  const quality =
    cases.length > 0 ? await measureQuality(project, library, plan, session, rivals, settings) : undefined;
  return {
    measure: model instanceof Agent ? model.form.id : "model",
    model: model.name,
    triggers: silent ? queries.map((query) => unmeasured(query, silence)) : measured,
    withHooks: silent ? [] : withHooks,
    offerDelivery: settings.compareHooks ? (model instanceof Agent && model.takesHook ? "hook" : "request") : undefined,
    outcomes: quality?.outcomes ?? new Map(),
    passShares: quality?.passShares,
    iteration: quality?.iteration,
    lost: silent || session.lost,
    notes: [
      ...(silent ? [silence] : []),
      ...session.notes(),
      ...notes,
      ...(model instanceof Agent ? await model.caveats() : []),
      ...(quality?.notes ?? []),
    ],
    forget: () => session.forget(),
    calls: session.calls,
    usage: session.usage,
    failure: session.failure,
  };
}

function neverTriggered(results: readonly TriggerResult[]): boolean {
  return (
    results.some(({ should_trigger: wanted, runs }) => wanted && runs > 0) &&
    results.every(({ triggers }) => triggers === 0)
  );
}

async function measureQuality(
  project: Project,
  library: Library,
  plan: Plan,
  session: Session,
  rivals: Skill[],
  { qualityRuns, againstBaseline }: ModelSettings,
): Promise<Pick<Measurements, "outcomes" | "passShares" | "iteration" | "notes">> {
  const { skill, cases } = plan;
  const { checkpoint, caller, model } = session;
  const accessTo = (shown: Skill): SkillAccess => new SkillAccess(project, library, caller, skill, shown);
  const current = accessTo(skill);
  const configurations: [string, SkillAccess | undefined][] = [
    ["with_skill", current],
    againstBaseline ? ["old_skill", accessTo(snapshotOf(project, skill))] : ["without_skill", undefined],
  ];
  const subject = ["iteration", fingerprintOf(project, plan), againstBaseline, qualityRuns];
  const iteration = (checkpoint.get(subject) as string | undefined) ?? checkpoint.set(subject, startIteration(plan));

  const runs = cases.flatMap((test) => {
    const caseFolder = join(iteration, `eval-${folderNameFor(String(test.evalId))}`);
    const assertions = test.expectations.map(({ text }) => text);
    const metadata = { eval_id: test.evalId, eval_name: slug(test.prompt), prompt: test.prompt, assertions };
    writeResult(join(caseFolder, "eval_metadata.json"), metadata);
    return configurations.flatMap(([configuration, access]) => {
      // skill-creator's viewer looks for it no higher than the run's parent.
      writeResult(join(caseFolder, configuration, "eval_metadata.json"), metadata);
      return Array.from({ length: qualityRuns }, (_, index) => {
        const folder = join(caseFolder, configuration, `run-${index + 1}`);
        return { test, name: metadata.eval_name, configuration, number: index + 1, folder, access, rivals };
      });
    });
  });
  const endings = await session.each(`Cases of ${skill.name}`, runs, async (run) => {
    if (model instanceof Agent) return executeWithAgent(project, session, model, run);
    // It is written last, so the run is whole, and its scripts need not run again.
    if (!existsSync(join(run.folder, "timing.json"))) await execute(project, session, run);
  });
  const finished = runs.filter((_, index) => !(endings[index] instanceof LostCall));
  const graded = await gradeRuns(finished, session);
  writeBenchmark(project.host, iteration, graded, {
    skill: skill.name,
    path: skill.path,
    executor: model.name,
    judge: session.judge.name,
  });
  const notes = [...current.unapproved].map(
    (tool) => `${tool} was refused, since it is not approved. It runs once you approve it.`,
  );
  return { outcomes: outcomesOf(graded), passShares: passShares(graded), iteration, notes };
}

/** Changes with anything that would change a case's output, so that an edit starts a new iteration. */
function fingerprintOf(project: Project, { skill, cases }: Plan): unknown {
  return [
    contentsOf(skill, project.registry()).files.map(({ path, stats }) => [path, stats.size, stats.mtimeMs]),
    cases.map((test) => [test.prompt, test.type, [...inputsOf(test)].map(([path, bytes]) => [path, sha256(bytes)])]),
  ];
}

function startIteration({ workspace }: Plan): string {
  let number = (iterationsIn(workspace).at(-1) ?? 0) + 1;
  // A link of that name is no iteration, and must not be written through.
  while (exists(join(workspace, `iteration-${number}`))) number++;
  const folder = join(workspace, `iteration-${number}`);
  mkdirSync(folder, { recursive: true });
  return folder;
}

function snapshotOf({ host }: Project, skill: Skill): Skill {
  const { snapshot } = new History(host, skill);
  const place = { realPath: snapshot, file: join(snapshot, "SKILL.md") };
  return { ...skill, ...place, description: openSkill(place).description };
}

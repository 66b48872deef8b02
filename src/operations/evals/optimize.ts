import { readFileSync } from "node:fs";
import * as z from "zod";
import { Agent } from "../../core/agents/headless/agent";
import { descriptionFault } from "../../core/evals/checks/validation";
import { Checkpoint } from "../../core/evals/model/checkpoint";
import { approvePlan } from "../../core/evals/model/measure";
import { LostCall, Session } from "../../core/evals/model/session";
import { measureWithModel, rivalsFor, rivalsOf } from "../../core/evals/model/triggers";
import { fraction, historyItem } from "../../core/evals/optimize/attempt-report";
import { editDescription } from "../../core/evals/optimize/edit-description";
import { bestOf, type Loop, MIN_QUERIES_TO_SPLIT, optimize, splitQueries } from "../../core/evals/optimize/loop";
import { takenFromNeighbours } from "../../core/evals/optimize/neighbours";
import { History } from "../../core/evals/records/history";
import { planRun } from "../../core/evals/run/plan";
import { measureWithRouter } from "../../core/evals/run/router-triggers";
import { writable } from "../../core/evals/suite/locate";
import { findTarget } from "../../core/evals/targets";
import { writeUserFile } from "../../core/project/user-files";
import { openSkill } from "../../core/skills/read";
import { requireConsent } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { maskMachine } from "../../core/system/redact";
import { count, formatNumber } from "../../core/system/text";
import { chatModel, toggle } from "../fields";
import { agentInput, modelOrAgent } from "../models/agent";
import { defineOperation } from "../operation";
import { oneSkill, throwIfCancelled, triggerInput, typedPath } from "./input";

const ADVISED_QUERIES = 8;

const optimizeInput = oneSkill.extend({
  ...triggerInput.shape,
  model: chatModel.optional(),
  ...agentInput,
  router: toggle("Score with the router, and ask the model only for proposals."),
  holdout: z.number().min(0).lt(1).default(0.4).describe("The share of queries that is kept for the test."),
  maxIterations: z.int().min(1).max(50).default(5).describe("How many descriptions to try, the original included."),
});

/** Proposes a better description, after asking whether to start. It never changes the skill: `applyDescription` does. */
export const optimizeDescription = defineOperation({
  name: "optimizeDescription",
  description: "Let a model propose a description that triggers better",
  input: optimizeInput,
  changes: true,
  async run(project, input, caller) {
    const { cwd, router, maxIterations } = input;
    const model = await modelOrAgent(project, input);
    if (!model) throw new UserError("no-model", "This needs a model or an agent. Name one.", 2);
    const { library, skill } = await findTarget(project, input.skill, { cwd, progress: caller.progress });
    const { queries } = planRun(project, skill, { evals: typedPath(project, cwd, input.evals) });
    if (queries.length === 0)
      throw new UserError("no-triggers", `"${skill.name}" has no filled-in trigger queries.`, 2);
    const holdout = queries.length < MIN_QUERIES_TO_SPLIT ? 0 : input.holdout;
    const { train, test } = splitQueries(queries, holdout);
    const maxCalls = (router ? 0 : maxIterations * queries.length * input.runs) + 2 * (maxIterations - 1);
    const plan = {
      skill: skill.name,
      holdout,
      train_size: train.length,
      test_size: test.length,
      max_model_calls: maxCalls,
    };
    if (input.dryRun) return { ...plan, dry_run: true as const };
    await requireConsent(caller, {
      title: `Look for a better description of ${skill.name}?`,
      detail: `That takes up to ${formatNumber(maxCalls)} calls to ${model.name}. SKILL.md changes only if you then accept the diff.`,
      action: "Start",
    });
    if (model instanceof Agent && !router)
      await approvePlan(project, { skill, cases: [] }, { agents: [model], caller });

    const checkpoint = new Checkpoint(new History(project.host, skill).folder, ["optimize", model.name], input.fresh);
    const session = new Session(model, checkpoint, caller, input.concurrency);
    const { rivals } = rivalsFor(project, session, await rivalsOf(library, skill, queries));
    const measure: Loop["measure"] = async (description, asked) => {
      if (router) return measureWithRouter(library, skill, asked, { description, signal: caller.signal });
      const contest = { skill: { ...skill, description }, rivals, queries: asked };
      const results = await measureWithModel(project, session, contest, input);
      // A score with holes in it cannot be compared with the others.
      if (session.lost) throw new LostCall();
      return results;
    };
    const body = maskMachine(openSkill(skill).body, project.privateValues());
    const loop = { session, skill: { ...skill, body }, train, test, maxIterations, measure };
    const { attempts, rejected, exitReason } = await optimize(loop).catch((error: unknown) => {
      throwIfCancelled(caller);
      throw error instanceof LostCall ? new UserError("not-measured", `NOT MEASURED. ${session.finish()[0]}`) : error;
    });

    const best = bestOf(attempts);
    const improved = best !== attempts[0];
    const notes = [...session.finish(), ...rejected];
    if (queries.length < ADVISED_QUERIES) {
      const split = holdout === input.holdout ? "" : ", and too few to hold any out";
      notes.push(
        `The suite has only ${count(queries.length, "query", "queries")}${split}. Aim for ${ADVISED_QUERIES} to 20.`,
      );
    }
    return {
      ...plan,
      measured_by: router ? "router" : "model",
      exit_reason: exitReason,
      original_description: skill.description,
      best_description: best.description,
      best_score: fraction(best.test ?? best.train),
      best_train_score: fraction(best.train),
      best_test_score: best.test && fraction(best.test),
      final_description: attempts.at(-1)!.description,
      iterations_run: attempts.length,
      history: attempts.map(historyItem),
      improved,
      /** Always by the router. */
      neighbours: improved ? await takenFromNeighbours(project.folder, library, skill, best.description) : null,
      notes,
      model_calls: session.calls,
      dry_run: false as const,
    };
  },
});

export const applyDescription = defineOperation({
  name: "applyDescription",
  description: "Show a new description as a diff, and put it into the skill if the user accepts it",
  input: oneSkill.omit({ evals: true }).extend({ description: z.string().trim() }),
  changes: true,
  async run(project, { cwd, description, dryRun, ...input }, caller) {
    const { skill } = await findTarget(project, input.skill, { cwd });
    const fault = descriptionFault({ description });
    if (fault) throw new UserError("invalid-input", fault);
    const { before, after, diff } = editDescription(skill, description);
    const { file } = skill;
    if (dryRun) return { skill: skill.name, file, diff, applied: false };
    writable(skill, file);
    await requireConsent(caller, { title: `Change the description of ${skill.name}?`, detail: diff, action: "Apply" });
    if (!readFileSync(file).equals(before))
      throw new UserError("changed", `${file} was edited meanwhile, and is left as it is.`);
    await writeUserFile(project, file, after);
    project.changed(file);
    return { skill: skill.name, file, diff, applied: true };
  },
});

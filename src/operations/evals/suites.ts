import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { checkRules, checkSkill, type StaticResult } from "../../core/evals/checks/static-checks";
import { editText } from "../../core/evals/files";
import { locateSuite, writable } from "../../core/evals/suite/locate";
import { scaffoldSuite, withTrigger } from "../../core/evals/suite/scaffold";
import { type CaseType, loadSuite, MAX_SUITE_BYTES, parseTriggers, type Suite } from "../../core/evals/suite/suite";
import { findTarget, findTargets, neighboursOf } from "../../core/evals/targets";
import { MAX_REQUEST_LENGTH } from "../../core/project/library";
import type { Project } from "../../core/project/project";
import { writeUserFile } from "../../core/project/user-files";
import type { Skill } from "../../core/skills/skill";
import { readTextIfPresent, withLock } from "../../core/system/disk";
import { UserError } from "../../core/system/errors";
import { InvalidFileError } from "../../core/system/json";
import { checkpoint } from "../../core/system/progress";
import { callback } from "../fields";
import { defineOperation } from "../operation";
import { checkInput, oneSkill, typedPath } from "./input";

export interface ListedSuite {
  skill: string;
  /** The skill's folder, as `listSkills` gives it. */
  path: string;
  /** Its evals.json and trigger file, as far as they exist. */
  files: string[];
  tests: { id: string; type: CaseType; prompt: string; file: string; line: number; unfilled: boolean }[];
  /** Set where the suite is malformed, and then there are no tests. */
  error?: { file: string; line: number; message: string };
}

export const checkEvals = defineOperation({
  name: "checkEvals",
  description: "Run the static checks on skills, with no model",
  input: checkInput,
  changes: false,
  async run(project, input, caller) {
    const { library, skills } = await findTargets(project, input.skills, { ...input, progress: caller.progress });
    const rules = checkRules(library, input);
    const results: StaticResult[] = [];
    for (const skill of skills) {
      await checkpoint(caller, { message: "Checking skills", done: results.length, total: skills.length });
      results.push(checkSkill(skill, trySuite(project, skill), rules));
    }
    return { ok: results.every(({ passed }) => passed), known_skills: [...rules.known].sort(), results };
  },
});

export const listSuites = defineOperation({
  name: "listSuites",
  description: "List the test suites with their tests",
  input: checkInput.pick({ skills: true, cwd: true }),
  changes: false,
  async run(project, input) {
    const suites: ListedSuite[] = [];
    for (const skill of (await findTargets(project, input.skills, input)).skills) {
      const found = locateSuite(project.folder, skill);
      const suite = found && trySuite(project, skill);
      if (!suite) continue;
      const files = [found.evals, found.triggers].filter((file) => file !== undefined);
      const listed: ListedSuite = { skill: skill.name, path: skill.path, files, tests: [] };
      if (suite instanceof InvalidFileError)
        listed.error = { file: suite.file, line: suite.line, message: suite.reason };
      else if (suite instanceof Error) listed.error = { file: files[0]!, line: 1, message: suite.message };
      else {
        listed.tests = [...suite.triggers, ...suite.cases].map(({ id, prompt, file, line, unfilled, ...test }) => {
          const type = "type" in test ? test.type : test.shouldTrigger ? "trigger" : "no-trigger";
          return { id, type, prompt, file, line, unfilled };
        });
      }
      suites.push(listed);
    }
    return suites;
  },
});

/** Writes whichever of evals.json and triggers.json the skill lacks. It never overwrites. */
export const initEvals = defineOperation({
  name: "initEvals",
  description: "Start a test suite for a skill",
  input: oneSkill,
  changes: true,
  async run(project, input, { progress }) {
    const { library, skill } = await findTarget(project, input.skill, { cwd: input.cwd, progress });
    const explicit = typedPath(project, input.cwd, input.evals);
    const existing = locateSuite(project.folder, skill, explicit);
    const folder = existing?.folder ?? explicit ?? join(skill.realPath, "evals");
    if (existing?.evals && existing.triggers) {
      throw new UserError("already-exists", `"${skill.name}" already has a suite, in ${folder}. Nothing was changed.`);
    }
    const topic = `${skill.name.replaceAll("-", " ")}. ${skill.description}`;
    const neighbours = (await neighboursOf(library, skill, topic, 3)).map(({ name }) => name);
    const scaffold = scaffoldSuite(skill.name, neighbours);
    const missing = (["evals", "triggers"] as const).filter((part) => !existing?.[part]);
    const files = missing.map((part) => writable(skill, join(folder, `${part}.json`)));
    for (const [index, part] of input.dryRun ? [] : missing.entries()) {
      await writeUserFile(project, files[index]!, `${JSON.stringify(scaffold[part], null, 2)}\n`);
      project.changed(files[index]!);
    }
    return { skill: skill.name, files, neighbours, dry_run: input.dryRun };
  },
});

export const addTriggerCase = defineOperation({
  name: "addTriggerCase",
  description: "Save a request as a trigger test of a skill",
  input: oneSkill.pick({ skill: true, cwd: true }).extend({
    query: z.string().trim().min(1, "The request is empty.").max(MAX_REQUEST_LENGTH),
    shouldTrigger: z.boolean().default(true),
    /** For a request that must go elsewhere: where. */
    expectedSkill: z.string().optional(),
    /** Changes the file in an editor that holds unsaved edits of it, and returns its new text. Undefined if none does. */
    editUnsaved: callback<(file: string, change: (text: string) => Promise<string>) => Promise<string | undefined>>(),
  }),
  changes: true,
  async run(project, { query, shouldTrigger, expectedSkill, editUnsaved, ...input }) {
    const { skill } = await findTarget(project, input.skill, input);
    const existing = locateSuite(project.folder, skill);
    const folder = existing?.folder ?? join(skill.realPath, "evals");
    const file = writable(skill, existing?.triggers ?? join(folder, "triggers.json"));
    const created = !existsSync(file);
    const trigger = { query, should_trigger: shouldTrigger, expected_skill: expectedSkill };
    const add = (text: string): string => withTrigger(file, text, trigger);
    const unsaved = await editUnsaved?.(file, async (text) => add(text));
    if (unsaved === undefined) await withLock(file, () => editText(project, file, "[]\n", add));
    const saved = parseTriggers(file, unsaved ?? readTextIfPresent(file, MAX_SUITE_BYTES) ?? "");
    const { id, line } = saved.find(({ prompt }) => prompt.trim() === query)!;
    project.changed(file);
    return { skill: skill.name, id, file, line, created, unsaved: unsaved !== undefined };
  },
});

function trySuite(project: Project, skill: Skill): Suite | Error | undefined {
  try {
    return loadSuite(project.folder, skill);
  } catch (error) {
    return error as Error;
  }
}

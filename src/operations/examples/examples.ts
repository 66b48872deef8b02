import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { ExampleFinder } from "../../core/examples/sources";
import { addExamples, eraseExamples, EXAMPLE_SOURCES, examplesFile, STORED_SOURCES, tidyExamples, versionOf } from "../../core/examples/store";
import { askForExamples } from "../../core/examples/write";
import type { Library } from "../../core/project/library";
import { EXAMPLES_CACHE_SUFFIX } from "../../core/routing/skill-index";
import type { Skill } from "../../core/skills/skill";
import { requireConsent } from "../../core/system/caller";
import { entriesOf } from "../../core/system/disk";
import { messageOf, UserError } from "../../core/system/errors";
import { maskSecrets } from "../../core/system/redact";
import { count } from "../../core/system/text";
import { chatModel, dryRun, field, request, skillName, someSkills, toggle } from "../fields";
import { agentInput, modelOrAgent } from "../models/agent";
import { defineOperation } from "../operation";

/** After this many replies in a row without a list, the model is taken to be unable to write one. */
const MAX_FAILURES_IN_A_ROW = 5;

export const listExamples = defineOperation({
  name: "listExamples",
  description: "Show the example requests that help to find each skill",
  input: z.object({
    skills: someSkills,
    source: field(z.enum(EXAMPLE_SOURCES).optional(), "Only the examples from this source."),
  }),
  changes: false,
  async run(project, { skills, source }, { progress }) {
    const library = await project.library({ progress });
    const stored = examplesFile(project.host).read().skills;
    const finder = new ExampleFinder(project.host, project.folder);
    const listed = chosen(library, skills, library.skills).map((skill) => ({
      name: skill.name,
      examples: finder.examplesOf(skill, stored[skill.realPath]).filter((example) => !source || example.source === source),
    }));
    return { skills: listed.filter(({ examples }) => examples.length > 0) };
  },
});

/** Each skill's requests are saved as they come, so a run that was stopped goes on where it left off. */
export const writeExamples = defineOperation({
  name: "writeExamples",
  description: "Have a model write example requests for each skill, so that it is found by everyday words",
  input: z.object({
    skills: someSkills,
    model: chatModel.optional(),
    ...agentInput,
    force: toggle("Write them again for a skill that has current ones."),
    dryRun,
  }),
  changes: true,
  async run(project, { skills, force, dryRun, ...input }, caller) {
    const model = await modelOrAgent(project, input);
    const library = await project.library({ progress: caller.progress });
    const stored = examplesFile(project.host).read().skills;
    const wanted = chosen(library, skills, library.offered.filter(({ onlyWhenNamed }) => !onlyWhenNamed));
    const due = wanted.filter((skill) => force || stored[skill.realPath]?.writtenFor !== versionOf(skill));
    const [written, failed]: [string[], string[]] = [[], []];
    const result = { model_calls: due.length, up_to_date: wanted.length - due.length, written, failed, dry_run: dryRun };
    if (dryRun || due.length === 0) return result;
    if (!model) throw new UserError("no-model", `Name a model or an agent. Writing the examples takes ${count(due.length, "call")}.`);
    await requireConsent(caller, {
      title: `Write example requests for ${count(due.length, "skill")}?`,
      detail: `That takes ${count(due.length, "call")} to ${model.name}. Each sends one skill's name and description.`,
      action: "Write",
    });
    const stop = (cause: string, code: string): UserError =>
      new UserError(code, `${cause}\nThe examples of ${count(written.length, "skill")} were saved.`);
    let failuresInARow = 0;
    for (const [done, skill] of due.entries()) {
      if (caller.signal?.aborted) throw stop("Cancelled.", "cancelled");
      caller.progress?.({ message: "Writing example requests", done, total: due.length });
      const requests = await askForExamples(model, skill, caller.signal).catch((error: unknown) => {
        if (caller.signal?.aborted) throw stop("Cancelled.", "cancelled");
        throw stop(messageOf(error), error instanceof UserError ? error.code : "model-failed");
      });
      if (requests.length > 0) {
        await addExamples(project.host, skill, "model", requests);
        project.changed(examplesFile(project.host).path);
        written.push(skill.name);
        failuresInARow = 0;
      } else {
        failed.push(skill.name);
        if (++failuresInARow === MAX_FAILURES_IN_A_ROW) {
          throw stop(`${failuresInARow} replies in a row from ${model.name} held no list of requests.`, "model-failed");
        }
      }
    }
    return result;
  },
});

export const confirmExample = defineOperation({
  name: "confirmExample",
  description: "Remember that a skill is the right one for a request",
  input: z.object({ skill: skillName, request }),
  changes: true,
  async run(project, input) {
    const skill = (await project.library()).find(input.skill);
    const examples = tidyExamples([maskSecrets(input.request, project.privateValues().secrets)]);
    await addExamples(project.host, skill, "confirmed", examples);
    project.changed(examplesFile(project.host).path);
    return { skill: skill.name, example: examples[0] };
  },
});

export const clearExamples = defineOperation({
  name: "clearExamples",
  description: "Erase stored example requests. A skill's own trigger tests are left alone",
  input: z.object({
    skills: someSkills,
    source: field(z.enum(STORED_SOURCES).optional(), "Only the examples from this source."),
    dryRun,
  }),
  changes: true,
  async run(project, { skills, source, dryRun }) {
    const library = await project.library();
    const folders = skills.length > 0 ? skills.map((name) => library.find(name).realPath) : undefined;
    const erased = await eraseExamples(project.host, { folders, source, dryRun });
    if (erased > 0 && !dryRun) {
      // Every project's index holds hashes of the erased words.
      const cache = dirname(library.index.folder);
      for (const { name } of entriesOf(cache)) {
        if (name.endsWith(EXAMPLES_CACHE_SUFFIX)) rmSync(join(cache, name), { recursive: true, force: true });
      }
      project.changed(examplesFile(project.host).path);
    }
    return { erased, dry_run: dryRun };
  },
});

function chosen(library: Library, names: string[], all: Skill[]): Skill[] {
  return names.length > 0 ? [...new Set(names.map((name) => library.find(name)))] : all;
}

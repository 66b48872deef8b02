import { join } from "node:path";
import * as z from "zod";
import { sectionFor, withSection } from "../../core/agents/instructions-file";
import { listedProfile } from "../../core/agents/listed-profile";
import { asMarkdown, type ProfileReport, reportOn } from "../../core/agents/report";
import { runProfile } from "../../core/agents/run-profile";
import { previewOf, recordOf, redacted } from "../../core/agents/saved-report";
import { profilesIn, requireProfile } from "../../core/config/profiles";
import type { RunRequest } from "../../core/gateway/run";
import { editUserFile, readUserFile, refuseUnwritable } from "../../core/project/user-files";
import { rewriteText } from "../../core/settings/file";
import { writeAtomically } from "../../core/system/disk";
import type { NextStep } from "../../core/system/next-step";
import { slug } from "../../core/system/text";
import { callback, chatModel, dryRun, field, noInput, toggle } from "../fields";
import { defineOperation } from "../operation";
import { conversationInput, limit, readingTools } from "./input";

export const listProfiles = defineOperation({
  name: "listProfiles",
  description: "List the agent profiles",
  input: noInput,
  changes: false,
  async run(project, _input, { progress }) {
    const library = await project.library({ progress });
    return profilesIn(library.config.layers).map((profile) => listedProfile(library, profile));
  },
});

export const showProfile = defineOperation({
  name: "showProfile",
  description: "Show a profile's skills, guardrails and steps",
  input: z.object({ name: field(z.string(), "The profile.", { argument: "<profile>" }) }),
  changes: false,
  async run(project, { name }, { progress }) {
    const library = await project.library({ progress });
    return listedProfile(library, requireProfile(profilesIn(library.config.layers), name));
  },
});

/** Writes Skilldeck's section of an AGENTS.md, and leaves the rest of the file as it is. */
export const writeAgentsFile = defineOperation({
  name: "writeAgentsFile",
  description: "Add a section on your skills and profiles to AGENTS.md",
  input: z.object({
    file: field(z.string(), "Write this file instead of ./AGENTS.md.", { flags: ["--out"], isPath: true }),
    dryRun,
  }),
  changes: true,
  async run(project, { file, dryRun }, caller) {
    refuseUnwritable(project, file);
    const section = sectionFor(await listProfiles.run(project, {}, caller));
    const edit = (before: Buffer = Buffer.alloc(0)): Promise<Buffer> =>
      rewriteText(file, before, (text, newline) => withSection(text, section, newline));
    const current = readUserFile(file);
    const changed = dryRun ? !current?.equals(await edit(current)) : await editUserFile(project, file, edit);
    return { file, changed, dry_run: dryRun };
  },
});

/** Runs profiles in turn, and saves `report` as JSON and as Markdown. `reports` has each profile's part of it. */
export const runProfiles = defineOperation({
  name: "runProfiles",
  description: "Run a profile's steps, or let a model choose among its skills' tools",
  input: conversationInput.extend({
    /** One name, several, or with neither every profile. One name gives parasite-skill's report of a single run. */
    profiles: z.union([z.string(), z.array(z.string()).min(1)]).optional(),
    /** Chooses the tools for a profile that has no steps. */
    model: chatModel.optional(),
    maxTools: limit(0, 6, 20, "The most tools that one profile runs"),
    timeoutMs: z.number().optional().describe("How long one tool may run."),
    strict: toggle("Exit with 2 if a tool is denied or not approved."),
    dryRun: toggle("Save a preview, run nothing, and ask no model."),
    onOutput: callback<NonNullable<RunRequest["onOutput"]>>(),
  }),
  changes: true,
  async run(project, { profiles: named, strict, ...options }, caller) {
    const { dryRun } = options;
    const known = profilesIn(project.config().layers);
    const profiles =
      named === undefined ? known : [...new Set([named].flat())].map((name) => requireProfile(known, name));
    const earlier = new Map<string, boolean>();
    const shared = { ...options, earlier, readingTools: readingTools(project, caller) };
    const unredacted: ProfileReport[] = [];
    const steps = new Map<string, NextStep>();
    for (const profile of profiles) {
      if (caller.signal?.aborted && unredacted.length > 0) break;
      const run = await runProfile(project, profile, shared, caller);
      for (const [name, ok] of run.attempts.started) earlier.set(name, ok);
      for (const step of run.attempts.nextSteps) steps.set(JSON.stringify(step), step);
      unredacted.push(reportOn(run, dryRun));
    }

    const { request, reports } = redacted(project, { request: options.request, reports: unredacted });
    const isSingle = typeof named === "string";
    const stem = `agents/${isSingle ? slug(named) : "all"}-${slug(request)}${dryRun ? ".dryrun" : ""}`;
    const report = {
      ...(dryRun ? previewOf(reports, isSingle, strict) : recordOf(reports, isSingle)),
      request,
      generated_at: project.host.now().toISOString(),
      saved: `${stem}.json`,
    };
    const markdownFile = join(project.registry(), `${stem}.md`);
    const jsonFile = join(project.registry(), report.saved);
    for (const file of [jsonFile, markdownFile]) refuseUnwritable(project, file);
    await writeAtomically(jsonFile, `${JSON.stringify(report, null, 2)}\n`);
    await writeAtomically(markdownFile, asMarkdown(request, reports, dryRun));
    return { report, reports, markdownFile, next_steps: [...steps.values()] };
  },
});

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { sectionFor, withSection } from "../core/agents/instructions-file";
import { asMarkdown, type ProfileReport, reportOn } from "../core/agents/report";
import { runProfile } from "../core/agents/run-profile";
import { relativeToProject } from "../core/agents/script-tools";
import { refuseOutsideLink, rewriteText } from "../core/clients/settings/file";
import { type Profile, profilesIn, requireProfile } from "../core/config/profiles";
import type { RunRequest } from "../core/gateway/run";
import type { Library } from "../core/library";
import type { Project } from "../core/project";
import { MAX_FILE_BYTES } from "../core/skills/files";
import { readBytes, writeAtomically } from "../core/system/disk";
import { redact } from "../core/system/redact";
import { slug } from "../core/system/text";
import { callback } from "./callback";
import { chatModel, conversationInput, limit, readingTools } from "./model-input";
import { defineOperation } from "./operation";

export interface ListedProfile extends Profile {
  /** Those of its skills, and of its sets' members, that are installed and on. */
  skills: string[];
}

export const listProfiles = defineOperation(z.object({}), async (project, _input, { progress }) => {
  const library = await project.library({ progress });
  return profilesIn(library.config.layers).map((profile) => listedProfile(library, profile));
});

export const showProfile = defineOperation(z.object({ name: z.string() }), async (project, { name }, { progress }) => {
  const library = await project.library({ progress });
  return listedProfile(library, requireProfile(profilesIn(library.config.layers), name));
});

/** Writes Skilldeck's section of an AGENTS.md, and leaves the rest of the file as it is. */
export const writeAgentsFile = defineOperation(
  z.object({ /** An absolute path. */ file: z.string(), dryRun: z.boolean().default(false) }),
  async (project, { file, dryRun }, caller) => {
    refuseOutsideLink(project, file);
    const section = sectionFor(await listProfiles(project, {}, caller));
    const before = existsSync(file) ? readBytes(file, MAX_FILE_BYTES) : Buffer.alloc(0);
    const after = await rewriteText(file, before, (text, newline) => withSection(text, section, newline));
    const changed = !after.equals(before);
    if (changed && !dryRun) await writeAtomically(file, after);
    return { file, changed, dry_run: dryRun };
  },
);

/** Runs profiles in turn, and saves `report` as JSON and as Markdown. `reports` has each profile's part of it. */
export const runProfiles = defineOperation(
  conversationInput.extend({
    /** One name, several, or with neither every profile. One name gives parasite-skill's report of a single run. */
    profiles: z.union([z.string(), z.array(z.string()).min(1)]).optional(),
    /** Chooses the tools for a profile that has no steps. */
    model: chatModel.optional(),
    maxTools: limit(0, 6, 20),
    timeoutMs: z.number().optional(),
    strict: z.boolean().default(false),
    dryRun: z.boolean().default(false),
    onOutput: callback<NonNullable<RunRequest["onOutput"]>>(),
  }),
  async (project, { profiles: named, strict, ...options }, caller) => {
    const { dryRun } = options;
    const known = profilesIn(project.config().layers);
    const profiles =
      named === undefined ? known : [...new Set([named].flat())].map((name) => requireProfile(known, name));
    const earlier = new Map<string, boolean>();
    const shared = { ...options, earlier, readingTools: readingTools(project, caller) };
    const unredacted: ProfileReport[] = [];
    for (const profile of profiles) {
      if (caller.signal?.aborted && unredacted.length > 0) break;
      const run = await runProfile(project, profile, shared, caller);
      for (const [name, ok] of run.attempts.started) earlier.set(name, ok);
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
    await writeAtomically(join(project.registry(), report.saved), `${JSON.stringify(report, null, 2)}\n`);
    await writeAtomically(markdownFile, asMarkdown(request, reports, dryRun));
    return { report, reports, markdownFile };
  },
);

function listedProfile(library: Library, profile: Profile): ListedProfile {
  const members = [...profile.skills, ...profile.sets.flatMap((name) => library.sets.get(name)?.members ?? [])];
  return { ...profile, skills: [...new Set(members)].filter((name) => library.offers(name)) };
}

function recordOf(reports: ProfileReport[], isSingle: boolean): object {
  if (isSingle) return { kind: "parasite-skill-agent-run", ...reports[0]! };
  const runs = reports.flatMap(({ tool_runs }) => tool_runs);
  const totals = { total_tools: runs.length, successful_tools: runs.filter(({ ok }) => ok).length };
  return { kind: "parasite-skill-agent-run-all", profiles: reports.length, reports, ...totals };
}

function previewOf(reports: ProfileReport[], isSingle: boolean, strict: boolean): object {
  const blocked = reports.flatMap((report) => report.blocked).length;
  const common = { nothing_executed: true, strict };
  if (isSingle) {
    const report = reports[0]!;
    const selected_skills = report.decision.selectedSkills;
    return { kind: "parasite-skill-agent-dry-run", ...common, blocked_count: blocked, selected_skills, ...report };
  }
  return {
    kind: "parasite-skill-agent-dry-run-all",
    ...{ profiles: reports.length, ...common, blocked_total: blocked },
    reports: reports.map((report) => ({
      ...report,
      selected_skills: report.decision.selectedSkills.map(({ name }) => name),
    })),
  };
}

/** A report gets passed on, so it holds no more than a payload may. */
function redacted<T>(project: Project, value: T): T {
  const privateValues = project.privateValues();
  const clean = (text: string): string =>
    text === project.folder ? "." : redact(relativeToProject(project, text), privateValues);
  return JSON.parse(
    JSON.stringify(value, (_key, item: unknown) => (typeof item === "string" ? clean(item) : item)),
  ) as T;
}

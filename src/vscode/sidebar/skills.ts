import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { auditSkill, auditTools } from "../../core/audit/audit";
import { verdictsFile } from "../../core/evals/records/verdicts";
import { displayPath } from "../../core/system/paths";
import { usageFile } from "../../core/usage/store";
import { latestVerdicts } from "../../operations/evals-verdicts";
import { showSkill, switchSkills } from "../../operations/skills";
import { listUsage } from "../../operations/usage";
import { installSkill } from "../commands/install";
import { deleteSkill, newSkill } from "../commands/skills";
import { openFile, revealPath } from "../documents";
import { followFiles } from "./audit";
import type { Handlers } from "./sidebar";
import { type ListedSkill, skillId } from "./skill-list";

const BEST_FOR_TASK = 5;

export const skillHandlers = {
  async skillDetails({ session, list, places, watcher }, { skill: id }) {
    watcher.entry(usageFile(session.workspace.host).path);
    const { project, skill } = list.skills.require(id);
    const { tokens, files, problems } = await showSkill(project, { name: skill.path }, session.caller);
    const audits = await auditTools(project, await project.library(), skill);
    const instructions = { path: basename(skill.file), bytes: statSync(skill.file).size };
    return {
      folder: displayPath(skill.path, project.isHome ? undefined : project.folder, project.host.home),
      limitation: await limitationOf({ project, skill }),
      tokens,
      usage: (await listUsage(project, {}, session.caller)).find(({ name }) => name === skill.name),
      problems: problems.map((problem) => places.remark(problem, skill.file, problem.line)),
      tools: audits.map(({ tool: { name, path }, risk }) => ({ name, path, risk })),
      files: [instructions, ...files].map((file) => ({ ...file, place: places.at(join(skill.realPath, file.path)) })),
    };
  },

  async skillMarks(sidebar, { skills: ids }) {
    const { workspace, caller } = sidebar.session;
    sidebar.watcher.entry(verdictsFile(workspace.host).path);
    const tested = await Promise.all(workspace.projects.map((project) => latestVerdicts(project, {}, caller)));
    const verdicts = new Map(tested.flat().map(({ path, verdict, date, stale }) => [path, { verdict, date, stale }]));
    const marks = [];
    for (const id of ids) {
      const listed = sidebar.list.skills.get(id);
      if (!listed) continue;
      const { project, skill } = listed;
      followFiles(sidebar, skill);
      const { risk } = await auditSkill(project, await project.library(), skill);
      marks.push({ id, risk, verdict: verdicts.get(skill.path) });
    }
    return marks;
  },

  async skillsForTask({ session }, { request }) {
    const project = await session.workspace.projectFor(request);
    const library = await project.library();
    const { matches } = await library.route(request, { top: BEST_FOR_TASK, among: library.available });
    return matches.map(({ skill }) => skillId(project, skill));
  },

  /** A global skill is switched in each of the window's projects, and with no folder open, everywhere. */
  async switchSkills({ session, list }, { skills: ids, enabled, everywhere }) {
    const listed = ids.map((id) => list.skills.require(id));
    for (const project of session.workspace.projects) {
      const names = listed
        .filter((one) => one.project === project || one.skill.scope === "global")
        .map(({ skill }) => skill.path);
      const input = { names, enabled, everywhere: everywhere || project.isHome };
      if (names.length > 0) await switchSkills(project, input, session.caller);
    }
    await list.update();
  },

  openSkill: ({ list }, { skill }) => openFile(list.skills.require(skill).skill.file),
  revealSkill: ({ list }, { skill }) => revealPath(list.skills.require(skill).skill.path),
  newSkill: ({ session }) => newSkill(session),
  installSkill: ({ session }) => installSkill(session),

  deleteSkill({ session, list }, { skill: id }) {
    const { project, skill } = list.skills.require(id);
    return deleteSkill(session, project, skill.path);
  },

  openPlace({ places }, { place }) {
    const { file, line } = places.require(place);
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? openFile(file, line) : revealPath(file);
  },

  reload: ({ session }) => session.workspace.projects.forEach((project) => project.changed(project.folder)),
} satisfies Partial<Handlers>;

async function limitationOf({ project, skill }: ListedSkill): Promise<string | undefined> {
  if (skill.shadowedBy) {
    return `Your agent gets the skill of this name in ${displayPath(skill.shadowedBy.path, undefined, project.host.home)} instead.`;
  }
  if (skill.refused) return undefined;
  if (!skill.enabled) return "Off in Skilldeck. A client that finds the skill by itself has its own switch.";
  if (!(await project.library()).offers(skill.name)) return "A config leaves it out, by excludeSkills or enabledSets.";
  return skill.onlyWhenNamed ? "A model gets it only when the request names it." : undefined;
}

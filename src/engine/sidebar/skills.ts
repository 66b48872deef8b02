import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { auditSkill } from "../../core/audit/audit";
import { verdictsFile } from "../../core/evals/records/verdicts";
import { differingFiles } from "../../core/skills/copies";
import { withCopies } from "../../core/skills/namesakes";
import { readTextIfPresent } from "../../core/system/disk";
import { displayPath } from "../../core/system/paths";
import { activityFolder } from "../../core/usage/activity";
import { usageFile } from "../../core/usage/store";
import { usageOverview } from "../../operations/clients/usage";
import { latestVerdicts } from "../../operations/evals/verdicts";
import { removeSkills, restoreSkills } from "../../operations/skills/manage";
import { showSkill, switchSkills } from "../../operations/skills/skills";
import type { LibraryUsage } from "../../protocol/skills";
import { followFiles, groupsOf } from "./audit";
import { reportSwitching } from "./clients";
import type { Handlers } from "./sidebar";
import { type ListedSkill, skillId } from "./skill-list";

const BEST_FOR_TASK = 5;
const MAX_COMPARED_BYTES = 2 * 1024 * 1024;

export const skillHandlers = {
  async skillDetails({ caller, list, places }, { skill: id }) {
    const { project, skill } = list.skills.require(id);
    const { tokens, files, problems, copies = [] } = await showSkill.run(project, { name: skill.path }, caller);
    const audit = await auditSkill(project, await project.library(), skill);
    const shown = (path: string): string =>
      displayPath(path, project.isHome ? undefined : project.folder, project.host.home);
    const instructions = { path: basename(skill.file), bytes: statSync(skill.file).size };
    return {
      folder: shown(skill.path),
      limitation: await limitationOf({ project, skill }),
      tokens,
      harms: groupsOf(places, skill.realPath, audit.harms),
      abilities: audit.summary,
      copies: copies.map((copy) => ({
        folder: shown(copy.path),
        place: places.at(copy.path),
        differences: copy.files.map((path) => ({
          path,
          ours: places.at(join(skill.path, path)),
          theirs: places.at(join(copy.path, path)),
        })),
      })),
      problems: problems.map((problem) => places.remark(problem, skill.file, problem.line)),
      tools: audit.tools.map(({ tool: { name, path }, risk }) => ({ name, path, risk })),
      files: [instructions, ...files].map((file) => ({ ...file, place: places.at(join(skill.realPath, file.path)) })),
    };
  },

  async skillMarks(sidebar, { skills: ids }) {
    const { workspace, caller } = sidebar;
    sidebar.watcher.entry(verdictsFile(workspace.host).path);
    const tested = await Promise.all(workspace.projects.map((project) => latestVerdicts.run(project, {}, caller)));
    const verdicts = new Map(tested.flat().map(({ path, verdict, date, stale }) => [path, { verdict, date, stale }]));
    const marks = [];
    for (const id of ids) {
      const listed = sidebar.list.skills.get(id);
      if (!listed) continue;
      const { project, skill } = listed;
      for (const copy of withCopies(skill)) followFiles(sidebar, copy);
      const { harms } = await auditSkill(project, await project.library(), skill);
      const copies = skill.copies && {
        count: skill.copies.length + 1,
        differ: skill.copies.some((copy) => differingFiles(skill, copy).length > 0),
      };
      marks.push({ id, harms: [...new Set(harms.map(({ why }) => why))], copies, verdict: verdicts.get(skill.path) });
    }
    return marks;
  },

  async usage({ workspace, caller, watcher }) {
    const { host } = workspace;
    for (const path of [usageFile(host).path, activityFolder(host)]) watcher.entry(path);
    watcher.folder(activityFolder(host));
    const usage: LibraryUsage = { isCounted: false, skills: {} };
    for (const project of workspace.projects) {
      const library = await project.library();
      const { counted_since, skills } = await usageOverview.run(project, {}, caller);
      usage.isCounted = counted_since !== null;
      for (const { name, offered, loaded, last_loaded, unused } of skills) {
        const skill = library.get(name);
        if (skill && (offered || loaded || unused))
          usage.skills[skillId(project, skill)] = { offered, loaded: loaded ?? 0, lastLoaded: last_loaded, unused };
      }
    }
    return usage;
  },

  async skillsForTask({ workspace }, { request }) {
    const project = await workspace.projectFor(request);
    const library = await project.library();
    const { matches } = await library.route(request, { top: BEST_FOR_TASK, among: library.available });
    return matches.map(({ skill }) => skillId(project, skill));
  },

  /** A global skill is switched in each of the window's projects, and with no folder open, everywhere. */
  async switchSkills(sidebar, { skills: ids, enabled, everywhere }) {
    const { workspace, caller, list } = sidebar;
    const listed = ids.map((id) => list.skills.require(id));
    for (const project of workspace.projects) {
      const names = listed
        .filter((one) => one.project === project || one.skill.scope === "global")
        .map(({ skill }) => skill.path);
      const input = { names, enabled, everywhere: everywhere || project.isHome };
      if (names.length > 0) reportSwitching(sidebar, project, await switchSkills.run(project, input, caller));
    }
    await list.update();
  },

  openSkill: ({ editor, list }, { skill }) => editor.openFile(list.skills.require(skill).skill.file),
  revealSkill: ({ editor, list }, { skill }) => editor.revealPath(list.skills.require(skill).skill.path),
  newSkill: ({ editor }) => editor.runCommand("skilldeck.newSkill"),
  browseSkills: ({ editor }) => editor.runCommand("skilldeck.browse"),
  installSkill: ({ editor }) => editor.runCommand("skilldeck.installSkill"),

  /** A row stands for all of a skill's copies, so they go together, except for one that a plugin owns. */
  async deleteSkill({ editor, caller, list }, { skill: id }) {
    const { project, skill } = list.skills.require(id);
    const paths = withCopies(skill).flatMap((copy) => (copy === skill || !copy.root.plugin ? copy.path : []));
    const { removed } = await removeSkills.run(project, { names: paths }, caller);
    const names = removed.map(({ name }) => name);
    editor.notify("info", `Moved "${names[0]}" to the trash.`, {
      Undo: () => restoreSkills.run(project, { names }, caller),
    });
  },

  openPlace({ editor, places }, { place }) {
    const { file, line } = places.require(place);
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? editor.openFile(file, line) : editor.revealPath(file);
  },

  compareCopies({ editor, places, workspace }, { ours, theirs }) {
    const [left, right] = [places.require(ours).file, places.require(theirs).file];
    const title = [left, right].map((file) => displayPath(file, undefined, workspace.host.home)).join(" ↔ ");
    const textOf = (file: string): string => readTextIfPresent(file, MAX_COMPARED_BYTES) ?? "";
    return editor.showDiff(title, basename(left), textOf(left), textOf(right));
  },

  reload: ({ workspace }) => workspace.projects.forEach((project) => project.changed(project.folder)),
} satisfies Partial<Handlers>;

async function limitationOf({ project, skill }: ListedSkill): Promise<string | undefined> {
  if (skill.shadowedBy) {
    return `Your agent gets the skill of this name in ${displayPath(skill.shadowedBy.path, undefined, project.host.home)} instead.`;
  }
  if (skill.refused) return undefined;
  if (!skill.enabled) return "Off in Skilldeck. A client that still loads it is checked under Clients, below.";
  if (!(await project.library()).offers(skill.name)) return "A config leaves it out, by excludeSkills or enabledSets.";
  return skill.onlyWhenNamed ? "A model gets it only when the request names it." : undefined;
}

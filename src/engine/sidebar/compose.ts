import { join } from "node:path";
import { DEFAULT_TOP } from "../../core/compose/compose";
import type { Excerpt } from "../../core/compose/payload";
import { prefixesIn } from "../../core/project/folder-names";
import { MAX_DESCRIPTION_LENGTH } from "../../core/skills/spec";
import { oneLine, shorten } from "../../core/system/text";
import { addTriggerCase } from "../../operations/evals/suites";
import { confirmExample } from "../../operations/examples/examples";
import { composeRequest } from "../../operations/requests/compose";
import type { Composition } from "../../protocol/compose";
import type { InputOf } from "../../protocol/messages";
import type { Handlers, Sidebar } from "./sidebar";
import { skillId } from "./skill-list";

const MAX_CANDIDATES = 12;

export const composeHandlers = {
  compose,
  sendToChat: async (sidebar, input) => sidebar.editor.sendToChat(await messageFor(sidebar, input)),
  copyPayload: async (sidebar, input) => sidebar.editor.copy(await messageFor(sidebar, input)),
  openPayload: async (sidebar, input) => sidebar.editor.showText("Payload.md", (await compose(sidebar, input)).payload),

  async otherSkill({ workspace, editor }, { request }) {
    const { offered } = await (await workspace.projectFor(request)).library();
    const choices = offered.map(({ name, description }) => ({
      label: name,
      detail: oneLine(shorten(description, MAX_DESCRIPTION_LENGTH)),
      value: name,
    }));
    return editor.pickOne("Add a Skill to the Payload", "Search by name or description", choices);
  },

  async useSkill({ list, editor, caller }, { request, skill: id }) {
    const { project, skill } = list.skills.require(id);
    await confirmExample.run(project, { skill: skill.path, request }, caller);
    editor.notify("info", `From now on, "${skill.name}" ranks higher for requests like this one.`);
  },

  async saveTriggerTest({ workspace, editor, caller }, { request }) {
    const title = "Save as a Trigger Test";
    const project = await workspace.projectFor(request);
    const library = await project.library();
    const { matches, nearest } = await library.route(request);
    const skills = new Set([...[...matches, ...nearest].map(({ skill }) => skill), ...library.available]);
    const choices = [...skills]
      .filter(({ root }) => !root.plugin)
      .map((skill) => ({ label: skill.name, value: { name: skill.name, path: skill.path } }));
    const skill = await editor.pickOne(title, "Which skill is the test for?", choices);
    const shouldTrigger = await editor.pickOne(title, `What should ${skill.name} do with this request?`, [
      { label: "It should trigger", value: true },
      { label: "It should not trigger", value: false },
    ]);
    const input = { skill: skill.path, query: request, shouldTrigger };
    const { file, line, unsaved } = await addTriggerCase.run(
      project,
      { ...input, editUnsaved: (...edit) => editor.editUnsaved(...edit) },
      caller,
    );
    const message = unsaved
      ? `Added to the unsaved trigger tests of "${skill.name}".`
      : `Saved as a trigger test of "${skill.name}".`;
    editor.notify("info", message, { Open: () => editor.openFile(file, line) });
  },
} satisfies Partial<Handlers>;

/** The payload's own copy of the request is masked and may be cut, so the user's words follow it as they were typed. */
async function messageFor(sidebar: Sidebar, input: InputOf<"compose">): Promise<string> {
  return `${(await compose(sidebar, input)).payload}\n\n# My request\n\n${input.request.trim()}`;
}

async function compose(
  { workspace, caller, places }: Sidebar,
  { request, top, budget, skills }: InputOf<"compose">,
): Promise<Composition> {
  const project = await workspace.projectFor(request);
  const library = await project.library();
  const prefixOf = await prefixesIn(workspace.projects, project);
  const composed = await composeRequest.run(project, { request, top, skills, maxChars: budget, prefixOf }, caller);
  const selected = composed.payload.selectedSkills.map(({ name }) => library.find(name));
  const { skills: closest } = await library.rank(request, { limit: MAX_CANDIDATES });
  const reasons = new Map([...composed.nearest, ...composed.matches].map(({ name, words }) => [name, words]));
  const catalogSize = library.offered.reduce((sum, { name, description }) => sum + name.length + description.length, 0);
  return {
    folder: workspace.projects.length > 1 ? project.name : undefined,
    candidates: [...selected.filter((skill) => !closest.includes(skill)), ...closest].map((skill) => ({
      id: skillId(project, skill),
      name: skill.name,
      description: oneLine(shorten(skill.description, MAX_DESCRIPTION_LENGTH)),
      words: reasons.get(skill.name) ?? [],
    })),
    matched: composed.matches.length > 0,
    steps: composed.payload.selectedSkills.map(({ name, excerpts, complete }) => ({
      name,
      sections: excerpts.map((excerpt) => ({
        title: complete && /^skill\.md$/i.test(excerpt.path) ? "All instructions" : titleOf(excerpt),
        where: `${excerpt.path}:${excerpt.line}`,
        place: places.at(join(library.find(name).realPath, excerpt.path), excerpt.line),
      })),
    })),
    note: composed.note,
    payload: composed.text,
    top: top ?? DEFAULT_TOP,
    budget: composed.maxChars,
    everything: catalogSize + composed.wholeChars,
  };
}

function titleOf({ path, line, text }: Excerpt): string {
  return /^#+ +(.+)/.exec(text)?.[1] ?? `${path}, from line ${line}`;
}

import { dirname, resolve } from "node:path";
import { addExamples } from "../examples/store";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import type { Skill } from "../skills/skill";
import { realPath } from "../system/paths";
import { countLoads } from "../usage/activity";
import { namesIn, ownName } from "../usage/tracing";
import { readConversation, saveConversation } from "./conversation";
import type { HookEvent } from "./event";
import { hookSettings } from "./settings";

/** How a skill was loaded: by the user, by the client's tool for skills, by reading its file, or by `use_skill`. */
export type Route = "typed" | "skill" | "read" | "served";

/** `subjects` are the skills' names or, for a read, the paths of files. Those of no installed skill are ignored. */
export async function noteLoads(project: Project, event: HookEvent, route: Route, subjects: string[]): Promise<void> {
  const library = await project.library();
  const names = namesIn(library);
  const skillNamed = (name: string): Skill | undefined => library.get(ownName(name.replace(/^\//, ""), names));
  const found = subjects.map(
    route === "read" ? (path) => skillWithFile(library, resolve(event.cwd, path)) : skillNamed,
  );
  const skills = [...new Set(found)].filter((skill) => skill !== undefined);
  if (skills.length === 0) return;

  const { host } = project;
  const conversation = readConversation(host, event);
  const { request, loaded } = conversation;
  const fresh = skills.filter(({ name }) => !loaded.includes(name));
  // An agent reads a long file in pieces, and `use_skill` counts its own calls.
  if (route !== "served") countLoads(host, event.dialect.id, namesOf(route === "read" ? fresh : skills));
  saveConversation(host, event, { ...conversation, loaded: [...loaded, ...namesOf(fresh)] });
  if (request && route !== "typed" && hookSettings(library.config).learn)
    for (const skill of fresh) await addExamples(host, skill, "learned", [request]);
}

function namesOf(skills: Skill[]): string[] {
  return skills.map(({ name }) => name);
}

function skillWithFile({ skills }: Library, file: string): Skill | undefined {
  const folder = realPath(dirname(file));
  return skills.find((skill) => skill.realPath === folder);
}

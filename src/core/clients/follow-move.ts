/** Makes the clients' links and switches follow a skill whose folder has a new path. */
import { unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CLIENTS } from "../known-clients/all";
import type { Project } from "../project/project";
import { editSettings } from "../settings/file";
import { journalFile } from "../settings/journal";
import { isTable, type Table, valueAt } from "../settings/values";
import type { Skill, SkillRoot } from "../skills/skill";
import { entriesOf } from "../system/disk";
import { isLink, movedPath, realPath, resolveTyped, withPathsMoved } from "../system/paths";
import { fitsFile } from "./fit";
import type { SettingSwitch } from "./off-switch";
import { ClientSetup, type Layer } from "./setup";
import { linkFolder } from "./switch-steps";
import { nameIn } from "./view";

/** The links to a skill in the skills folders, and those that Skilldeck made in other projects. */
export function linksTo(project: Project, skill: Skill, roots: readonly SkillRoot[]): string[] {
  const listed = roots.flatMap(({ path }) => entriesOf(path).map(({ name }) => join(realPath(path), name)));
  const recorded = Object.keys(journalFile(project.host).read().links);
  return [...new Set([...listed, ...recorded])].filter((path) => isLink(path) && realPath(path) === skill.realPath);
}

/** Call it once the folder is at `to`. A link that had the folder's name gets the new name, if that is free. */
export async function followRename(project: Project, skill: Skill, to: string, links: string[]): Promise<void> {
  const from = skill.realPath;
  if (links.length > 0) {
    await journalFile(project.host).update(({ links: recorded }) => {
      for (const link of links) {
        const isTaken = entriesOf(dirname(link)).some(({ name }) => name === basename(to));
        const renamed = basename(link) === basename(from) && !isTaken ? join(dirname(link), basename(to)) : link;
        unlinkSync(link);
        linkFolder(project, renamed, to);
        if (Object.hasOwn(recorded, link) && Reflect.deleteProperty(recorded, link)) recorded[renamed] = to;
        project.changed(renamed);
      }
    });
  }
  await followPaths(project, from, to);
  for (const client of CLIENTS) {
    const [oldName, newName] = [from, to].map((path) => nameIn(client, skill.name, basename(path), skill.root));
    if (oldName === newName || !client.offSwitch || client.offSwitch.shape === "header") continue;
    const { key } = client.offSwitch;
    await editLayers(project, new ClientSetup(client, project).layers, (settings) => {
      // The old name keeps its switch, since a skill of another project may go by it.
      const held = valueAt(settings, key);
      if (isTable(held) && Object.hasOwn(held, oldName!)) held[newName!] ??= held[oldName!];
      else if (Array.isArray(held) && held.includes(oldName) && !held.includes(newName)) held.push(newName);
    });
  }
}

/** Corrects the switches that refer to a skill by a path under `from`, as those of Codex do, and the record of fits. */
export async function followPaths(project: Project, from: string, to: string): Promise<void> {
  const fits = fitsFile(project.host);
  if (fits.read().fits.length > 0) await fits.update((value) => Object.assign(value, withPathsMoved(value, from, to)));
  for (const client of CLIENTS) {
    if (client.offSwitch?.shape !== "entries") continue;
    const { key }: SettingSwitch = client.offSwitch;
    await editLayers(project, new ClientSetup(client, project).layers, (settings, file) => {
      for (const entry of [valueAt(settings, key)].flat()) {
        if (!isTable(entry) || typeof entry.path !== "string") continue;
        const path = realPath(resolveTyped(entry.path, dirname(file), project.host.home));
        if (movedPath(path, from, to) !== path) entry.path = movedPath(path, from, to);
      }
    });
  }
}

/** A file that could not be read has empty settings, and is passed over. */
async function editLayers(
  project: Project,
  layers: Layer[],
  change: (settings: Table, file: string) => void,
): Promise<void> {
  for (const { file, settings } of layers)
    if (Object.keys(settings).length > 0) await editSettings(project, file, (current) => change(current, file), false);
}

import type { Project } from "../project/project";
import { moveSwitches, togglesFile } from "../skills/toggles";
import { trashed } from "../skills/trash";
import type { Caller } from "../system/caller";
import { quietly } from "../system/errors";
import { realPath } from "../system/paths";

/**
 * Has skills that were just written to `folders` start on, although an earlier skill in the same place was switched off.
 * The connected clients followed that switch, so they follow now too. Returns a sentence for each that could not.
 */
export async function startOn(project: Project, folders: string[], caller: Caller): Promise<string[]> {
  const { host } = project;
  const { everywhere, projects } = togglesFile(host).read();
  const tables = { global: everywhere, workspace: projects[project.folder] ?? {} };
  // A damaged record in the trash must not fail an install that has been written.
  const trash = (quietly(() => trashed(host)) ?? []).filter(({ removal }) => !removal.replaced);
  const places = folders.map(realPath);
  for (const place of places) await moveSwitches(host, undefined, place);

  const notes: string[] = [];
  for (const scope of ["global", "workspace"] as const) {
    // A skill that Skilldeck removed took its switch into the trash.
    const wereOff = places.filter((place) => {
      const removed = trash.find(({ removal }) => removal.folder === place);
      return (tables[scope][place] ?? (removed && tables[scope][removed.entry])) === false;
    });
    if (wereOff.length === 0) continue;
    project.changed(togglesFile(host).path);
    const skills = (await project.library()).skills.filter((skill) => wereOff.includes(skill.realPath));
    const { switchInConnected } = await import("./switching");
    const { clients } = await switchInConnected(project, { skills, enabled: true, scope, dryRun: false }, caller);
    for (const { label, outcome, notes: reasons } of clients)
      if (outcome === "failed" || outcome === "unsupported") notes.push(`${label}: ${reasons.join(" ")}`);
  }
  return notes;
}

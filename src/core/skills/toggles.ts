import { join } from "node:path";
import * as z from "zod";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";

/** A skill's real folder → whether it is on. */
const switches = z.record(z.string(), z.boolean());

const schema = z.object({
  everywhere: switches.default(() => ({})),
  projects: z.record(z.string(), switches).default(() => ({})),
});

export type Toggles = z.output<typeof schema>;

export function togglesFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(stateFolder(host), "toggles.json"), 1, schema);
}

/** The switches that hold in `project`. A skill with none is on. */
export function switchesIn(toggles: Toggles, project: string): Map<string, boolean> {
  return new Map(Object.entries({ ...toggles.everywhere, ...toggles.projects[project] }));
}

/** Without a `project` the switch holds everywhere, and replaces each project's own. */
export function setSwitch(toggles: Toggles, skillFolder: string, enabled: boolean, project: string | undefined): void {
  const cleared = project
    ? [toggles.projects[project] ?? {}]
    : [toggles.everywhere, ...Object.values(toggles.projects)];
  for (const switches of cleared) Reflect.deleteProperty(switches, skillFolder);
  if (enabled === (toggles.everywhere[skillFolder] ?? true)) return;
  (project ? (toggles.projects[project] ??= {}) : toggles.everywhere)[skillFolder] = enabled;
}

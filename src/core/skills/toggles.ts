import { statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";

/** A skill's real folder → whether it is on. */
const switches = z.record(z.string(), z.boolean());

const schema = z.object({
  everywhere: switches.default(() => ({})),
  projects: z.record(z.string(), switches).default(() => ({})),
  /** Each project's `folderIdentity`, by which it is recognised after a rename. */
  identities: z.record(z.string(), z.string()).optional(),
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
  if (project) (toggles.identities ??= {})[project] = folderIdentity(project);
  (project ? (toggles.projects[project] ??= {}) : toggles.everywhere)[skillFolder] = enabled;
}

/** What stays the same when a folder is renamed. The time of birth tells it from a later folder with the same inode. */
export function folderIdentity(folder: string): string {
  const stats = statSync(folder, { bigint: true, throwIfNoEntry: false });
  return `${stats?.ino}:${stats?.birthtimeNs}`;
}

/**
 * Gives the switches of the skill at `from` to `to`, in place of any that were there. A removed skill takes its switches
 * into the trash this way. With no `from`, a new skill at `to` starts on, whatever had its place before.
 */
export async function moveSwitches(host: Host, from: string | undefined, to: string): Promise<void> {
  const store = togglesFile(host);
  const tablesOf = ({ everywhere, projects }: Toggles): Toggles["everywhere"][] => [
    everywhere,
    ...Object.values(projects),
  ];
  if (!tablesOf(store.read()).some((table) => to in table || (from !== undefined && from in table))) return;
  await store.update((toggles) => {
    for (const table of tablesOf(toggles)) {
      Reflect.deleteProperty(table, to);
      if (from === undefined || !(from in table)) continue;
      table[to] = table[from]!;
      Reflect.deleteProperty(table, from);
    }
  });
}

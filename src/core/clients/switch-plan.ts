import { basename, join } from "node:path";
import type { Scope, Skill } from "../skills/skill";
import { explain } from "./explain";
import { journalFile } from "./journal";
import { addSwitches, clearSwitches, type SettingSwitch, type Switched, switchReader } from "./off-switch";
import { fileToWrite, readSettings } from "./settings/file";
import type { Table } from "./settings/values";
import type { ClientSetup, Layer } from "./setup";
import type { ClientView } from "./survey";

export type Step =
  | { kind: "settings"; path: string; change(settings: Table): void }
  | { kind: "link" | "unlink"; path: string; skill: Skill }
  | { kind: "header"; path: string; enabled: boolean };

export interface SwitchPlan {
  steps: Step[];
  /** The skills that the steps switch for every project, although the person asked for this one only. */
  widened: string[];
  /** Why some skills cannot be switched. */
  refusals: string[];
}

/** What it takes to turn skills on or off in one client. It changes nothing. */
export function planSwitch(view: ClientView, skills: Skill[], enabled: boolean, scope: Scope): SwitchPlan {
  const { setup } = view;
  const { label, folders, offSwitch, manualSwitch, plugins } = setup.client;
  const plan: SwitchPlan = { steps: [], widened: [], refusals: [] };
  if (!folders) return { ...plan, refusals: [`${label} has no known folder for skills. Use "skilldeck mcp add".`] };
  const { links } = journalFile(setup.host).read();
  const byScope: Record<Scope, Switched[]> = { global: [], workspace: [] };

  for (const skill of skills) {
    const seen = view.skills.get(skill.realPath);
    const link = join(setup.ownRoot(scope), skill.name);
    if (!enabled && seen?.found.path === link && links[link] === skill.realPath) {
      plan.steps.push({ kind: "unlink", path: link, skill });
      continue;
    }
    const needsLink = enabled && !seen && explain(view, undefined, skill).remedy?.action === "enable";
    if (needsLink) plan.steps.push({ kind: "link", path: link, skill });

    const isLocal = seen ? seen.found.root.scope === "workspace" : skill.scope === "workspace";
    const widen = (): void => void (scope === "global" || setup.project.isHome || plan.widened.push(skill.name));
    if (seen?.found.root.plugin && !plugins?.switchable) {
      plan.refusals.push(`${label} switches only whole plugins, and "${skill.name}" is part of ${skill.root.plugin}.`);
    } else if (!offSwitch) {
      if (!enabled) plan.refusals.push(manualSwitch ?? `${label} has no known switch for one skill.`);
    } else if (offSwitch.shape === "header") {
      if (!seen || (seen.position?.state !== "off") === enabled) continue;
      if (skill.root.plugin) plan.refusals.push(`"${skill.name}" belongs to a plugin, so its file is not edited.`);
      else plan.steps.push({ kind: "header", path: seen.file, enabled });
      if (skill.scope === "global") widen();
    } else {
      const folderName = setup.client.reading?.knownBy === "folder" && !needsLink ? basename(skill.path) : skill.name;
      const switched = { name: seen?.name ?? folderName, file: seen?.file ?? skill.file };
      const position = seen?.position;
      // A project cannot take a name off the user's list.
      const isHeldGlobally = enabled && offSwitch.shape === "names" && position?.scope === "global";
      const mustBeGlobal = isHeldGlobally || setup.settingsFiles("workspace").length === 0;
      // A switch that names a file inside the project affects no other project, wherever it is written.
      const changes = (position?.state !== "off") !== enabled;
      if (mustBeGlobal && changes && !(isLocal && offSwitch.shape === "entries")) widen();
      byScope[mustBeGlobal ? "global" : scope].push(switched);
    }
  }
  if (offSwitch && offSwitch.shape !== "header") {
    for (const where of ["global", "workspace"] as const)
      plan.steps.push(...settingSteps(setup, offSwitch, byScope[where], enabled, where));
  }
  return { ...plan, refusals: [...new Set(plan.refusals)] };
}

/** The edits that leave `skills` on or off in `scope`. Each is tried on a copy of the settings, to see what is left. */
export function settingSteps(
  setup: ClientSetup,
  offSwitch: SettingSwitch,
  skills: Switched[],
  enabled: boolean,
  scope: Scope,
): Extract<Step, { kind: "settings" }>[] {
  if (skills.length === 0) return [];
  const layers = (["global", "workspace"] as const).flatMap((where) =>
    setup.settingsFiles(where).map((file) => ({ file, scope: where, settings: readSettings(file) })),
  );
  const target = layers.find(({ file }) => file === targetFile(setup, scope))!;
  const changes = new Map<string, ((settings: Table) => void)[]>();
  const apply = (layer: Layer, change: (settings: Table) => void): void => {
    change(layer.settings);
    changes.set(layer.file, [...(changes.get(layer.file) ?? []), change]);
  };
  const clear = (layer: Layer, some: Switched[]): void =>
    apply(layer, (settings) => clearSwitches(offSwitch, { ...layer, settings }, some, setup.host));
  const contrary = (among: Layer[], unset: boolean): Switched[] => {
    const positionOf = switchReader(setup, among);
    return skills.filter((skill) => {
      const state = positionOf(skill)?.state;
      return state === undefined
        ? unset !== enabled
        : enabled
          ? state === "off" || state === "hidden"
          : state !== "off";
    });
  };

  // A project's file can overrule a map of states, so the other files need no edit unless the switch is for everywhere.
  const overrules = scope === "workspace" && offSwitch.shape === "states";
  for (const layer of overrules ? [target] : layers.filter((one) => scope === "global" || one.scope === scope)) {
    const some = contrary([layer], enabled);
    if (some.length > 0) clear(layer, some);
  }
  const left = contrary(scope === "global" ? layers.filter((layer) => layer.scope === scope) : layers, true);
  if (left.length > 0) apply(target, (settings) => addSwitches(offSwitch, settings, left, enabled));
  return [...changes].map(([path, list]) => ({
    kind: "settings",
    path,
    change: (settings) => list.forEach((change) => change(settings)),
  }));
}

function targetFile(setup: ClientSetup, scope: Scope): string {
  const { project, personal } = setup.client.settings!;
  if (scope === "global") return fileToWrite(setup.settingsFiles(scope))!;
  return fileToWrite((personal ? [personal] : project).map((name) => join(setup.project.folder, name)))!;
}

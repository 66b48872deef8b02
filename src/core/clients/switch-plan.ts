/** Plans what it takes to turn skills on or off in one client. Nothing here changes a file. */
import { basename, join } from "node:path";
import { fileToWrite, readSettings } from "../settings/file";
import { journalFile } from "../settings/journal";
import type { Table } from "../settings/values";
import type { Skill } from "../skills/skill";
import type { Scope } from "../system/host";
import { explain } from "./explain";
import { fitsFile } from "./fit";
import {
  addSwitches,
  clearSwitches,
  type Position,
  type SettingSwitch,
  type Switched,
  switchReader,
  type Wanted,
} from "./off-switch";
import type { ClientSetup, Layer } from "./setup";
import { type ClientView, nameIn, type Seen, seenCopies } from "./view";

export type Step =
  | { kind: "settings"; path: string; change(settings: Table): void }
  | { kind: "link" | "unlink"; path: string; skill: Skill }
  | { kind: "header"; path: string; enabled: boolean }
  /** Takes skills out of the record of fits, since their switches are now the user's. */
  | { kind: "release"; path: string; client: string; scope: Scope; subjects: string[] };

export interface SwitchRequest {
  skills: Skill[];
  enabled: boolean;
  scope: Scope;
  /**
   * The client follows Skilldeck's own switch, and the user did not name it. Then no link is made or removed, and a
   * switch for one project never touches the user's own files.
   */
  follows?: boolean;
}

export interface SwitchPlan {
  steps: Step[];
  /**
   * The skills that the client can switch only for every project, although the request is for this one. The steps
   * include them, unless the client only `follows`.
   */
  widened: Skill[];
  /** Why some skills cannot be switched. */
  refusals: string[];
}

export function planSwitch(view: ClientView, { skills, enabled, scope, follows }: SwitchRequest): SwitchPlan {
  const { setup } = view;
  const { id, label, folders, offSwitch, manualSwitch, plugins } = setup.client;
  if (!folders) {
    const refusal = `${label} has no known folder for skills. It can get skills through Skilldeck's MCP server.`;
    return { steps: [], widened: [], refusals: [refusal] };
  }
  const { links } = journalFile(setup.host).read();
  const hasProjectFiles = setup.settingsFiles("workspace").length > 0;
  const ownRoot = setup.ownRoot(scope);
  const positionOf = writtenPositions(view);
  const steps: Step[] = [];
  const widened = new Set<Skill>();
  const refusals = new Set<string>();
  const switched: Record<Scope, Switched[]> = { global: [], workspace: [] };
  const released: Record<Scope, string[]> = { global: [], workspace: [] };

  /** Notes that a switch would hold in every project, and says whether to set it all the same. */
  const widen = (skill: Skill): boolean => {
    if (scope === "global") return true;
    widened.add(skill);
    return !follows;
  };

  const planCopy = (skill: Skill, seen: Seen | undefined, unseen: Switched): void => {
    const position = seen && positionOf(seen);
    const isChange = position?.byFit || (position?.state !== "off") !== enabled;
    const plugin = seen?.found.root.plugin;
    if (plugin && !plugins?.switchable) {
      if (!enabled || seen.offWith)
        refusals.add(`${label} switches only whole plugins, and "${skill.name}" is part of ${plugin}.`);
    } else if (!offSwitch) {
      if (!enabled) refusals.add(manualSwitch ?? `${label} has no known switch for one skill.`);
    } else if (offSwitch.shape === "header") {
      if (!seen || !isChange) return;
      if (seen.skill?.root.plugin) refusals.add(`"${skill.name}" belongs to a plugin, so its file is not edited.`);
      else if ((seen.skill ?? skill).scope === "workspace" || widen(skill))
        steps.push({ kind: "header", path: seen.file, enabled });
    } else {
      // A project cannot take a name off the user's list.
      const isHeldGlobally = enabled && offSwitch.shape === "names" && position?.scope === "global";
      const where = isHeldGlobally || !hasProjectFiles ? "global" : scope;
      // A switch that names a file inside the project affects no other project, wherever it is written.
      const isHarmless = !follows && offSwitch.shape === "entries" && (seen?.found.root ?? skill).scope === "workspace";
      if (where === "global" && !isHarmless && (isChange ? !widen(skill) : follows && scope !== "global")) return;
      const { name, file } = seen ?? unseen;
      switched[where].push({ name, file });
      if (position?.byFit && (where === "global" || position.scope === where))
        released[where].push(name, file, skill.name);
    }
  };

  for (const skill of skills) {
    const link = join(ownRoot, linkName(skill));
    const copies = seenCopies(view, skill);
    const needsLink = enabled && !follows && lacksLink(view, skill);
    if (needsLink) steps.push({ kind: "link", path: link, skill });
    const folderName = basename(needsLink ? link : skill.path);
    const unseen = {
      name: nameIn(setup.client, linkName(skill), folderName, { ...skill.root, plugin: undefined }),
      file: skill.file,
    };
    for (const seen of copies.length > 0 ? copies : [undefined]) {
      const isOwnLink = seen?.found.path === link && links[link] === seen.found.realPath;
      if (isOwnLink && !enabled && !follows) steps.push({ kind: "unlink", path: link, skill });
      else planCopy(skill, seen, unseen);
    }
  }
  for (const where of ["global", "workspace"] as const) {
    if (offSwitch && offSwitch.shape !== "header")
      steps.push(...settingSteps(setup, offSwitch, switched[where], enabled ? "on" : "off", where));
    if (released[where].length > 0)
      steps.push({
        kind: "release",
        path: fitsFile(setup.host).path,
        client: id,
        scope: where,
        subjects: released[where],
      });
  }
  return { steps, widened: [...widened], refusals: [...refusals] };
}

/** Where each switch stands in the files, counting those of a project that the client does not trust yet. */
export function writtenPositions({ setup }: ClientView): (seen: Seen) => Position | undefined {
  if (setup.trusted) return ({ position }) => position;
  return switchReader(setup, setup.layersOf(["global", "workspace"], setup.read));
}

/** Whether the client finds no copy of the skill, and would find a link to it in its own folder. */
export function lacksLink(view: ClientView, skill: Skill): boolean {
  return seenCopies(view, skill).length === 0 && explain(view, undefined, skill).remedy?.action === "enable";
}

export function linkName({ name, bareName }: Skill): string {
  return bareName ?? name;
}

/** The edits that put switches where they are `wanted`. Each is tried on a copy of the settings, to see what is left. */
export function settingSteps(
  setup: ClientSetup,
  offSwitch: SettingSwitch,
  skills: Switched[],
  wanted: Wanted,
  scope: Scope,
): Extract<Step, { kind: "settings" }>[] {
  if (skills.length === 0) return [];
  const layers = setup.layersOf(["global", "workspace"], readSettings);
  const target = layers.find(({ file }) => file === targetFile(setup, scope))!;
  const changes = new Map<string, ((settings: Table) => void)[]>();
  const apply = (layer: Layer, change: (settings: Table) => void): void => {
    change(layer.settings);
    changes.set(layer.file, [...(changes.get(layer.file) ?? []), change]);
  };
  const clear = (layer: Layer, some: Switched[]): void =>
    apply(layer, (settings) => clearSwitches(offSwitch, { ...layer, settings }, some, setup.host));
  /** The skills whose switches these files leave elsewhere. `unset` is the position of a switch that none mentions. */
  const contrary = (among: Layer[], unset: Wanted): Switched[] => {
    const positionOf = switchReader(setup, among);
    return skills.filter((skill) => {
      const position = positionOf(skill);
      // Undoing a fit for every project must not switch on a skill that the user has switched off for this one.
      const isTemporary = wanted === "off" && position?.byFit && position.scope === "global" && scope === "workspace";
      return isTemporary || (position?.state ?? unset) !== wanted;
    });
  };

  // A project's file can overrule a map of states, so the other files need no edit unless the switch is for everywhere.
  const overrules = scope === "workspace" && offSwitch.shape === "states";
  for (const layer of overrules ? [target] : layers.filter((one) => scope === "global" || one.scope === scope)) {
    const some = contrary([layer], wanted);
    if (some.length > 0) clear(layer, some);
  }
  const left = contrary(scope === "global" ? layers.filter((layer) => layer.scope === scope) : layers, "on");
  const distinct = [...new Map(left.map((one) => [offSwitch.shape === "entries" ? one.file : one.name, one])).values()];
  if (left.length > 0) apply(target, (settings) => addSwitches(offSwitch, settings, distinct, wanted));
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

import { dirname } from "node:path";
import type { OffSwitch } from "../known-clients/client";
import { isTable, listAt, type Table, tableAt, valueAt } from "../settings/values";
import type { Host, Scope } from "../system/host";
import { realPath, resolveTyped } from "../system/paths";
import { matchesPattern } from "../system/patterns";
import type { ClientSetup, Layer } from "./setup";

export type SettingSwitch = Exclude<OffSwitch, { shape: "header" }>;
type States = Extract<OffSwitch, { shape: "states" }>;

/** A skill as a client's switch refers to it. */
export interface Switched {
  name: string;
  /** The real path of its SKILL.md. */
  file: string;
}

export interface Position {
  state: "on" | "off" | "hidden" | "name-only";
  /** The settings file that says so. */
  file: string;
  scope: Scope;
  /** True if a fit put it there to make room in the catalog, and false if the user did. */
  byFit: boolean;
}

/** The positions into which Skilldeck puts a switch. */
export type Wanted = Exclude<Position["state"], "hidden">;

type Lookup = (skill: Switched) => Position["state"] | undefined;

/** Finds where a client's settings have put the switch of a skill, if anywhere. Each look-up takes constant time. */
export function switchReader(setup: ClientSetup, layers = setup.layers): (skill: Switched) => Position | undefined {
  const { offSwitch } = setup.client;
  if (!offSwitch || offSwitch.shape === "header") return () => undefined;
  const lookups = layers.map((layer) => ({ layer, find: lookupIn(offSwitch, layer, setup.host) }));
  // Lists of names add up, so the widest one matters most. Otherwise the nearest file decides.
  if (offSwitch.shape !== "names") lookups.reverse();
  return (skill) => {
    let found: Position | undefined;
    for (const { layer, find } of lookups) {
      const state = find(skill);
      if (!state) continue;
      const byFit = setup.isByFit(layer.file, [skill.name, skill.file], state);
      found = { state, file: layer.file, scope: layer.scope, byFit };
      // A name that a fit put on one list may be on another by the user's own choice.
      if (!byFit || offSwitch.shape !== "names") break;
    }
    return found;
  };
}

/** Removes what switches these very skills in one file. A rule that covers others too stays. */
export function clearSwitches(offSwitch: SettingSwitch, layer: Layer, skills: Switched[], host: Host): void {
  const held = valueAt(layer.settings, offSwitch.key);
  if (offSwitch.shape === "states") {
    if (isTable(held)) for (const { name } of skills) Reflect.deleteProperty(held, name);
  } else if (Array.isArray(held)) {
    const keys = new Set(skills.map(({ name, file }) => (offSwitch.shape === "names" ? fold(offSwitch, name) : file)));
    const keyOf = (item: unknown): string =>
      offSwitch.shape === "names" ? fold(offSwitch, item) : (pathOf(item, layer, host) ?? "");
    tableAt(layer.settings, offSwitch.key.slice(0, -1))[offSwitch.key.at(-1)!] = held.filter(
      (item) => !keys.has(keyOf(item)),
    );
  }
}

/** Writes switches after those that the file has. A list of names can only say off. */
export function addSwitches(offSwitch: SettingSwitch, settings: Table, skills: Switched[], wanted: Wanted): void {
  const enabled = wanted === "on";
  for (const { name, file } of skills) {
    if (offSwitch.shape === "states")
      statesIn(offSwitch, settings)[name] = offSwitch[wanted === "name-only" ? "nameOnly" : wanted];
    else if (offSwitch.shape === "entries") listAt(settings, offSwitch.key).push({ path: file, enabled });
    else if (!enabled) listAt(settings, offSwitch.key).push(name);
  }
}

function lookupIn(offSwitch: SettingSwitch, layer: Layer, host: Host): Lookup {
  if (offSwitch.shape === "states") return stateLookup(offSwitch, layer.settings);
  const held = valueAt(layer.settings, offSwitch.key);
  const items: unknown[] = Array.isArray(held) ? held : [];
  if (offSwitch.shape === "names") {
    const names = new Set(items.map((name) => fold(offSwitch, name)));
    return ({ name }) => (names.has(fold(offSwitch, name)) ? "off" : undefined);
  }
  const positions = new Map(items.map((item, index) => [pathOf(item, layer, host) ?? valueAt(item, ["name"]), index]));
  return ({ name, file }) => {
    const last = items[Math.max(positions.get(name) ?? -1, positions.get(file) ?? -1)];
    return last === undefined ? undefined : valueAt(last, ["enabled"]) === false ? "off" : "on";
  };
}

function stateLookup({ key, off, hidden, nameOnly, wildcards }: States, settings: Table): Lookup {
  const held = valueAt(settings, key);
  const rules = Object.entries(isTable(held) ? held : wildcards && held ? { "*": held } : {});
  const positions = new Map(rules.map(([name], index) => [name, index]));
  const patterns = wildcards ? [...positions].filter(([name]) => /[*?]/.test(name)) : [];
  return ({ name }) => {
    const matched = patterns.findLast(([pattern]) => matchesPattern(pattern, name))?.[1] ?? -1;
    const state = rules[Math.max(positions.get(name) ?? -1, matched)]?.[1];
    if (state === undefined) return undefined;
    return state === off ? "off" : state === hidden ? "hidden" : state === nameOnly ? "name-only" : "on";
  };
}

/** Where wildcards work, one word may stand for a whole map, and means the same as that word under `*`. */
function statesIn({ key, wildcards }: States, settings: Table): Table {
  return key.reduce((parent, name) => {
    if (wildcards && typeof parent[name] === "string")
      parent[name] = Object.assign(Object.create(null), { "*": parent[name] });
    return tableAt(parent, [name]);
  }, settings);
}

function pathOf(item: unknown, { file }: Layer, { home }: Host): string | undefined {
  const path = valueAt(item, ["path"]);
  return typeof path === "string" ? realPath(resolveTyped(path, dirname(file), home)) : undefined;
}

function fold({ ignoresCase }: { ignoresCase?: boolean }, name: unknown): string {
  return ignoresCase ? String(name).toLowerCase() : String(name);
}

import { join } from "node:path";
import * as z from "zod";
import { UserError } from "../system/errors";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";
import { BUILT_IN_SETS } from "./built-in-sets";
import type { ConfigLayer } from "./config";
import { setSchema } from "./set-schema";

export interface SkillSet {
  name: string;
  desc: string;
  /** In load order, installed or not. */
  members: string[];
  /** "built-in", "custom", or the config file that defines it. */
  source: string;
}

export type SkillSets = ReadonlyMap<string, SkillSet>;

const schema = z.object({ sets: z.record(z.string(), setSchema).default(() => ({})) });

export type CustomSets = z.output<typeof schema>["sets"];

/** The sets made with `skilldeck sets --new`. */
export function customSetsFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(stateFolder(host), "sets.json"), 1, schema);
}

/** Under one name, a nearer config beats a farther one, a config beats a custom set, and that beats a built-in. */
export function mergeSets(custom: CustomSets, layers: readonly ConfigLayer[]): SkillSets {
  const sets = new Map<string, SkillSet>();
  for (const [name, [desc, members]] of Object.entries(BUILT_IN_SETS)) {
    sets.set(name, { name, desc, members: members.split(" "), source: "built-in" });
  }
  const defined = [{ file: "custom", settings: { sets: custom } }, ...layers.toReversed()];
  for (const { file, settings } of defined) {
    for (const [name, set] of Object.entries(settings.sets ?? {})) sets.set(name, { name, ...set, source: file });
  }
  return sets;
}

export function requireSet(sets: SkillSets, name: string): SkillSet {
  const set = sets.get(name);
  if (set) return set;
  throw new UserError("unknown-set", `No set is named "${name}".`).suggest("listSets", { all: true });
}

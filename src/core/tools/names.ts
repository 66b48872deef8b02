import { posix } from "node:path";
import type { Library } from "../project/library";
import { sha256 } from "../system/disk";

const PLAIN = /^[a-z0-9]+(?:[_-][a-z0-9]+)*$/;

const sharedPrefixes = new WeakMap<Library, Set<string>>();

/** parasite-skill's name for a script, which leaves out a plugin's namespace. Several scripts may share it. */
export function plainToolName(skillName: string, path: string): string {
  return simplify(`${skillName.replace(/^[^:]*:/, "")}__${posix.parse(path).name}`).replace(/^_+|_+$/g, "");
}

/** What stands before the first `__` of a skill's tools. No two skills of a library share one. */
export function toolPrefix(skillName: string, library: Library | undefined): string {
  if (PLAIN.test(skillName)) return skillName;
  // Of the plugins that have a skill of one name, the first keeps the tool names that it had before the others came.
  const bareName = library?.get(skillName)?.bareName;
  if (bareName && PLAIN.test(bareName) && library?.get(bareName)?.name === skillName) return bareName;
  const prefix = shortForm(skillName);
  const isShared = library !== undefined && sharedPrefixesOf(library).has(prefix);
  return prefix && !isShared ? prefix : `${prefix || "skill"}-${fingerprint(skillName)}`;
}

/** A name for each path. Of those that share a file name, the first keeps it and the others add what differs. */
export function nameScripts(prefix: string, paths: readonly string[]): string[] {
  const nameFor = (words: string): string => `${prefix}__${simplify(words).replace(/_+$/, "") || fingerprint(words)}`;
  const wanted = paths.map((path) => nameFor(posix.parse(path).name));
  const taken = new Set(wanted);
  return paths.map((path, index) => {
    const first = wanted.indexOf(wanted[index]!);
    if (first === index) return wanted[index]!;
    const { dir, name, base } = posix.parse(path);
    const telling = dir === posix.dirname(paths[first]!) ? base : `${posix.basename(dir)}_${name}`;
    const free = [telling, path].map(nameFor).find((candidate) => !taken.has(candidate));
    const chosen = free ?? `${wanted[index]}-${fingerprint(path)}`;
    taken.add(chosen);
    return chosen;
  });
}

function sharedPrefixesOf(library: Library): Set<string> {
  if (!sharedPrefixes.has(library)) {
    const prefixes = [...new Set(library.skills.map(({ name }) => name))].map(shortForm).sort();
    sharedPrefixes.set(library, new Set(prefixes.filter((prefix, index) => prefix === prefixes[index - 1])));
  }
  return sharedPrefixes.get(library)!;
}

function shortForm(skillName: string): string {
  return simplify(skillName)
    .replace(/_+/g, "_")
    .replace(/^[_-]+|_$/g, "");
}

function simplify(text: string): string {
  return text.toLowerCase().replace(/[^a-z0-9_-]+/g, "_");
}

function fingerprint(text: string): string {
  return sha256(text).slice(0, 8);
}

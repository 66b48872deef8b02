import { parse, stringify, TomlError } from "smol-toml";
import { quietly } from "../system/errors";
import { InvalidFileError } from "../system/json";
import { fingerprint, isTable, listChanges, type Table } from "./values";

const HEADER = /^\s*\[\[?([^[\]]+)\]\]?\s*(?:#.*)?$/;

export function parseToml(file: string, text: string): Table {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]!.replace("Invalid TOML document: ", "");
    throw new InvalidFileError(file, error.line, `not valid TOML: ${cause}.`);
  }
}

/**
 * Changes TOML so that it says `wanted`, and keeps its comments and order. Whole sections are added and removed here,
 * because toml-patch writes them inline, where the client could not add to them, and takes minutes for a few thousand.
 */
export async function patchToml(text: string, wanted: Table, newline: string): Promise<string> {
  const bySections = patchSections(text, wanted, newline);
  if (quietly(() => fingerprint(parseToml("", bySections))) === fingerprint(wanted)) return bySections;
  const { patch } = await import("@decimalturn/toml-patch");
  return patch(text, wanted);
}

function patchSections(text: string, wanted: Table, newline: string): string {
  /** For a dotted name, the positions to remove from its list of tables, or "all". */
  const removals = new Map<string, Set<number> | "all">();
  const additions: string[] = [];
  const add = (keys: string[], value: unknown): void => {
    const sections = stringify(keys.reduceRight((inner, key) => ({ [key]: inner }), value));
    additions.push("", ...sections.trimEnd().split("\n"));
  };
  const compare = (keys: string[], was: unknown, now: unknown): void => {
    if (now === undefined) removals.set(keys.join("."), "all");
    else if (was === undefined) add(keys, now);
    else if (isTable(was) && isTable(now)) {
      for (const key of Object.keys({ ...was, ...now })) compare([...keys, key], was[key], now[key]);
    } else if (Array.isArray(was) && Array.isArray(now)) {
      const { removed, appended } = listChanges(was, now);
      removals.set(keys.join("."), removed);
      if (appended.length > 0) add(keys, appended);
    }
  };
  compare([], parseToml("", text), wanted);

  const kept = withoutSections(text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [], removals);
  const lines = [...kept, ...additions.slice(kept.length === 0 ? 1 : 0)];
  return lines.join(newline) + (lines.length > 0 && /(?:^|\n)$/.test(text) ? newline : "");
}

/** A section goes with the blank line before it, and leaves its comments behind. */
function withoutSections(lines: string[], removals: Map<string, Set<number> | "all">): string[] {
  const kept: string[] = [];
  const seen = new Map<string, number>();
  let removing = false;
  for (const line of lines) {
    const keys = HEADER.exec(line)?.[1]!
      .replace(/["'\s]/g, "")
      .split(".");
    if (keys) {
      const name = keys.join(".");
      seen.set(name, (seen.get(name) ?? -1) + 1);
      removing = keys.some((_key, index) => {
        const parent = keys.slice(0, index + 1).join(".");
        const removal = removals.get(parent);
        return removal === "all" || removal?.has(seen.get(parent) ?? -1);
      });
      if (removing && kept.at(-1) === "") kept.pop();
    }
    const comment = /^\s*#.*|#[^"']*$/.exec(line)?.[0];
    if (!removing || !line.trim()) kept.push(line);
    else if (comment) kept.push(comment);
  }
  return kept;
}

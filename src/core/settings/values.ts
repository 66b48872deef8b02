import { UserError } from "../system/errors";

/** A client's settings file, parsed. */
export type Table = Record<string, unknown>;

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function valueAt(root: unknown, keys: readonly string[]): unknown {
  return keys.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

/** The table at `keys`, made if it is missing. It has no prototype, so that any name can be a key. */
export function tableAt(root: Table, keys: readonly string[]): Table {
  return keys.reduce((parent, key) => {
    const child = (parent[key] ??= Object.create(null));
    if (!isTable(child)) throw unexpected(key, "a map");
    return child;
  }, root);
}

/** The list at `keys`, made if it is missing. */
export function listAt(root: Table, keys: readonly string[]): unknown[] {
  const list = (tableAt(root, keys.slice(0, -1))[keys.at(-1)!] ??= []);
  if (!Array.isArray(list)) throw unexpected(keys.at(-1)!, "a list");
  return list;
}

/** The same text for equal values, whatever the order of their keys. */
export function fingerprint(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) => {
    if (typeof item === "bigint") return String(item);
    if (!isTable(item)) return item;
    const keys = Object.keys(item).sort();
    return ["table", ...keys.flatMap((key) => [key, item[key]])];
  });
}

/** How to get from one list to another by removing items and appending others. */
export function listChanges(was: unknown[], wanted: unknown[]): { removed: Set<number>; appended: unknown[] } {
  const prints = wanted.map(fingerprint);
  const removed = new Set<number>();
  let kept = 0;
  was.forEach((item, index) => (fingerprint(item) === prints[kept] ? kept++ : removed.add(index)));
  return { removed, appended: wanted.slice(kept) };
}

function unexpected(key: string, kind: string): UserError {
  return new UserError("unexpected-setting", `"${key}" should be ${kind}.`, 2);
}

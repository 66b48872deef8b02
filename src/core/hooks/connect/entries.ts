// Skilldeck's entries in a client's file of hooks. Every other entry is the user's, and keeps its place.
import { isTable, listAt, type Table, valueAt } from "../../settings/values";
import type { Dialect } from "../dialects/dialect";

const OUR_COMMAND = /skilldeck\.cjs['"]? ['"]?hook['"]? ['"]?--client\b/;

export function eventNames({ events, typedEvent }: Dialect): string[] {
  return [...Object.keys(events), ...(typedEvent ? [typedEvent.name] : [])];
}

/** Adds the entry for each event. One that is already there is renewed in place, since Codex trusts hooks by position. */
export function addEntries(settings: Table, dialect: Dialect, entry: Table): void {
  for (const name of eventNames(dialect)) {
    const list = listAt(settings, ["hooks", name]);
    const existing = list.flatMap(entriesIn).find(isOurs);
    if (existing) {
      if (!entry.args) delete existing.args;
      Object.assign(existing, entry);
    } else if (dialect.registration.layout === "flat") list.push({ ...entry });
    else list.push({ ...matcherFor(dialect, name), hooks: [{ ...entry }] });
  }
}

export function removeEntries(settings: Table): void {
  const { hooks } = settings;
  if (!isTable(hooks)) return;
  for (const [name, list] of Object.entries(hooks)) {
    if (!Array.isArray(list)) continue;
    hooks[name] = list.flatMap((item: unknown) => {
      const entries = entriesIn(item);
      if (!entries.some(isOurs)) return [item];
      const others = entries.filter((entry) => !isOurs(entry));
      return others.length > 0 ? [{ ...(item as Table), hooks: others }] : [];
    });
  }
}

/** The events for which the settings have an entry of Skilldeck's. */
export function registeredEvents(settings: Table, dialect: Dialect): string[] {
  return eventNames(dialect).filter((name) =>
    [valueAt(settings, ["hooks", name])].flat().flatMap(entriesIn).some(isOurs),
  );
}

/** Only a shell command needs a look beforehand. Afterwards, every tool that can load a skill does. */
function matcherFor({ events, tools, registration }: Dialect, eventName: string): { matcher?: string } {
  const moment = events[eventName];
  if (!registration.matches || (moment !== "before" && moment !== "after")) return {};
  const names = Object.keys(tools).filter((name) => moment === "after" || tools[name]!.kind === "shell");
  return { matcher: names.join("|") };
}

function entriesIn(item: unknown): unknown[] {
  return isTable(item) && Array.isArray(item.hooks) ? item.hooks : [item];
}

function isOurs(entry: unknown): entry is Table {
  return isTable(entry) && OUR_COMMAND.test([entry.command, entry.args].flat().join(" "));
}

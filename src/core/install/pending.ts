/** Every command looks here before it starts, so this file imports next to nothing. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { entriesOf } from "../system/disk";
import { type Host, stateFolder } from "../system/host";

/** Holds one file for each install that has begun to write and has not ended. */
export function intentsFolder(host: Host): string {
  return join(stateFolder(host), "installing");
}

export function pendingIntents(host: Host): string[] {
  const folder = intentsFolder(host);
  const names = existsSync(folder) ? entriesOf(folder).map(({ name }) => name) : [];
  return names.filter((name) => name.endsWith(".json")).map((name) => join(folder, name));
}

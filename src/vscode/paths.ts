import { homedir } from "node:os";
import { displayPath } from "../core/system/paths";
import type { ProjectRef } from "../engine/api";

/** A path for the user to read: relative inside `project`, and with `~` under the home folder. */
export function shownPath(path: string, project?: ProjectRef): string {
  return displayPath(path, project?.isHome ? undefined : project?.folder, homedir());
}

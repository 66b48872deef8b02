import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { sep } from "node:path";
import { stateFolder } from "../core/system/host";
import { ancestors } from "../core/system/paths";
import type { Check } from "./check";

export const stateCheck: Check = async (project) => {
  const folder = [stateFolder(project.host), project.registry()].find((path) => !isWritable(path));
  if (!folder) return { ok: true, detail: "Skilldeck's own folder can be written." };
  return {
    ok: false,
    detail: `${folder} cannot be written, so no switch or approval is kept and no script runs.`,
    next: "Free some space, correct its permissions, or set SKILLDECK_HOME to another folder.",
  };
};

function isWritable(folder: string): boolean {
  try {
    const nearest = ancestors(folder).find((path) => existsSync(path))!;
    // With the separator, a file in the folder's place fails too.
    accessSync(nearest + sep, constants.W_OK);
    const { blocks, bavail } = statfsSync(nearest);
    // Some network disks report no size at all.
    return blocks === 0 || bavail > 0;
  } catch {
    return false;
  }
}

import { UserError } from "../system/errors";
import { realPath } from "../system/paths";
import { isTooWide } from "./sandbox/confinement";

/** The real path to store for a granted file or folder, which need not exist yet. */
export function checkGrant(path: string, home: string): string {
  const real = realPath(path);
  if (isTooWide(real, home))
    throw new UserError("bad-grant", `${path} is or holds your home folder. Name a narrower one.`);
  return real;
}

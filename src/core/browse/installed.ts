import { LockFile } from "../install/lock-file";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import type { Skill } from "../skills/skill";
import { quietly } from "../system/errors";
import type { Listing } from "./shelf";

/**
 * Returns a test of whether a listed skill is installed. Different skills can share a name, so the installed one must
 * have the same description, or else have come from that source according to its lock file.
 */
export function installedCopies(project: Project, library: Library): (listing: Listing) => Skill | undefined {
  // A lock file that cannot be read is Doctor's to report, and must not stop a search.
  const [workspace, global] = (["workspace", "global"] as const).map((scope) =>
    quietly(() => LockFile.of(project, scope).entries()),
  );
  return ({ name, description, source }) => {
    const skill = library.get(name);
    const origin = skill && { workspace, global }[skill.scope]?.get(name)?.source;
    const isFromSource = origin !== undefined && `${source.split("#")[0]}/`.startsWith(`${origin}/`);
    return isFromSource || skill?.description === description ? skill : undefined;
  };
}

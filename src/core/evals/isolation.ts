import { dirname, join } from "node:path";
import type { Library } from "../project/library";
import { Project } from "../project/project";
import type { Skill } from "../skills/skill";
import { stateFolder } from "../system/host";
import { isInside } from "../system/paths";
import { findTarget } from "./targets";

/** The project as a new machine would see it: without the user's skills, config, switches, trust or examples. */
export function isolatedProject({ host, folder, options }: Project): Project {
  // This home is never made. It lies inside the real one, so that the search for a project still stops below that.
  const home = join(host.home, ".skilldeck-no-home");
  const env = { SKILLDECK_HOME: join(stateFolder(host), "cache", "isolated") };
  return new Project({ ...host, home, env }, folder, { dirs: options.dirs, dryRun: options.dryRun });
}

/**
 * The skill among its rivals in an isolated project: the project's skills, and those in the folders beside its own.
 * They are the same whichever other skills are being tested with it.
 */
export function amongProjectSkills(
  isolated: Project,
  { realPath }: Skill,
  scanRoots: readonly string[] = [],
): Promise<{ library: Library; skill: Skill }> {
  const siblings = isInside(isolated.folder, dirname(realPath)) ? [dirname(realPath)] : [];
  return findTarget(isolated, realPath, { scanRoots: [...siblings, ...scanRoots] });
}

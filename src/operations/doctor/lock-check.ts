import { join } from "node:path";
import { isOccupied } from "../../core/install/installed";
import { installedFolder, LockFile } from "../../core/install/lock-file";
import { finishInterrupted } from "../../core/install/place";
import { DEFAULT_SKILL_FOLDER } from "../../core/skills/roots";
import { isModel } from "../../core/system/caller";
import { nextStep } from "../../core/system/next-step";
import { count } from "../../core/system/text";
import { type Check, listed, WARNING } from "./check";

/** Looks at the disk only, and fetches nothing. */
export const lockCheck: Check = async (project, caller) => {
  const { failures } = isModel(caller) ? { failures: [] } : await finishInterrupted(project);
  if (failures.length > 0) {
    const next = "Correct that, and run Doctor again. It then finishes the install.";
    const findings = failures.map((message) => ({ subject: "Install", message }));
    const detail = "An interrupted install could not be finished.";
    return { ok: false, detail, next, ...listed(findings, ({ message }) => message) };
  }
  const library = await project.library();
  const locked = (project.isHome ? (["global"] as const) : (["workspace", "global"] as const)).flatMap((scope) => {
    const root = join(scope === "global" ? project.host.home : project.folder, DEFAULT_SKILL_FOLDER);
    const lock = LockFile.of(project, scope);
    const entries = lock.entries();
    // Another installer may have put its copy straight into one client's folder.
    const isElsewhere = (name: string): boolean =>
      library.skills.some((skill) => skill.name === name && skill.scope === scope);
    return [...entries.keys()].map((name) => ({
      name,
      scope,
      file: lock.path,
      isMissing: !isOccupied(installedFolder(root, name, entries)) && !isElsewhere(name),
    }));
  });
  const missing = locked.filter(({ isMissing }) => isMissing);
  if (missing.length === 0)
    return {
      ok: true,
      detail: locked.length > 0 ? "Every skill that a lock file lists is installed." : "No lock file lists a skill.",
    };
  return {
    ...WARNING,
    detail: `${count(missing.length, "skill is", "skills are")} listed in a lock file but not installed.`,
    ...listed(
      missing.map(({ name, file }) => ({ subject: name, message: "It is not installed.", file })),
      ({ subject, file }) => `${subject}, in ${file}`,
    ),
    next: "Install the versions that the lock file names.",
    next_steps: [...new Set(missing.map(({ scope }) => scope))].map((scope) =>
      nextStep("addSkills", { scope }, `Install the Missing ${scope === "global" ? "Global" : "Project"} Skills…`),
    ),
  };
};

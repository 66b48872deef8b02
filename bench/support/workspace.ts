import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Host } from "../../src/core/system/host";
import type { PoolSkill } from "./data";

export const checkout = join(__dirname, "..", "..");

export interface Workspace {
  /** The project's folder: `new Project(host, folder)`. */
  folder: string;
  skillsFolder: string;
  /** With a home of its own. `host.env` suits a child process too. */
  host: Host;
}

/** Writes `skills` into a temporary project, which is removed when the process ends. */
export function unpack(skills: PoolSkill[]): Workspace {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "skilldeck-bench-")));
  process.on("exit", () => rmSync(root, { recursive: true, force: true }));
  const [home, folder] = [join(root, "home"), join(root, "project")];
  const skillsFolder = join(folder, ".agents", "skills");
  mkdirSync(home);
  for (const { name, text } of skills) {
    mkdirSync(join(skillsFolder, name), { recursive: true });
    writeFileSync(join(skillsFolder, name, "SKILL.md"), text);
  }
  const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: home, USERPROFILE: home };
  const host = { home, env, platform: process.platform, installFolder: checkout, now: () => new Date() };
  return { folder, skillsFolder, host };
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../config/config";
import type { Project } from "../project/project";
import { readTextIfPresent, sha256 } from "../system/disk";
import { quietly } from "../system/errors";
import type { Host } from "../system/host";
import { realPath } from "../system/paths";

const MAX_SETTINGS_BYTES = 64 * 1024;

/** A project's `.venv`. A clone could bring its own, so it is trusted as a config is, by its `pyvenv.cfg`. */
export interface ProjectVenv {
  folder: string;
  python: string;
  file: string;
  /** Of that file, and of where the environment's Python leads. */
  digest: string;
  trusted: boolean;
}

export function projectVenv({ folder: projectFolder, host }: Project, { trust }: Config): ProjectVenv | undefined {
  const folder = join(projectFolder, ".venv");
  const [file, python] = [join(folder, "pyvenv.cfg"), pythonIn(folder, host)];
  const text = existsSync(python) ? quietly(() => readTextIfPresent(file, MAX_SETTINGS_BYTES)) : undefined;
  if (text === undefined) return undefined;
  const digest = sha256(`${text}\n${realPath(python)}`);
  return { folder, python, file, digest, trusted: trust.configs[file] === digest };
}

export function pythonIn(venv: string, { platform }: Host): string {
  return platform === "win32" ? join(venv, "Scripts", "python.exe") : join(venv, "bin", "python");
}

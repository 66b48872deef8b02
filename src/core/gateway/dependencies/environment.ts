/** A dependency environment is a folder of installed packages for one manifest of one skill, in the state folder. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { sha256 } from "../../system/disk";
import { type Environment, type Host, stateFolder } from "../../system/host";
import { realPath } from "../../system/paths";
import { pythonIn } from "../../tools/project-venv";
import type { Manifest } from "./manifest";

/** An empty file that is written last, so that an interrupted install is never used. */
export const READY_MARK = "ready";

/** `require` finds the environment's packages through NODE_PATH. `import` ignores that variable, and needs this hook. */
export const NODE_HOOK_FILES = {
  "register.mjs": 'import module from "node:module";\nmodule.register?.("./resolve.mjs", import.meta.url);\n',
  "resolve.mjs": `export async function resolve(specifier, context, next) {
  try {
    return await next(specifier, context);
  } catch (error) {
    if (error.code !== "ERR_MODULE_NOT_FOUND" || /^[./]/.test(specifier)) throw error;
    return next(specifier, { ...context, parentURL: import.meta.url });
  }
}
`,
};

/** A change to what the manifest asks for gives a new folder, beside the old one. */
export function environmentFolder(host: Host, skillFolder: string, manifest: Manifest): string {
  const { ecosystem, source, packages, indexes, python, lock } = manifest;
  const owner = `${ecosystem}-${sha256(`${skillFolder}\n${source}`).slice(0, 16)}`;
  const version = sha256(JSON.stringify([packages, indexes, python, lock?.text])).slice(0, 12);
  return join(stateFolder(host), "environments", owner, version);
}

/** The real folder of the manifest's environment, if the user has set it up and its Python is still installed. */
export function readyEnvironment(host: Host, skillFolder: string, manifest: Manifest): string | undefined {
  const folder = environmentFolder(host, skillFolder, manifest);
  const isReady =
    existsSync(join(folder, READY_MARK)) && (manifest.ecosystem === "node" || existsSync(pythonIn(folder, host)));
  return isReady ? realPath(folder) : undefined;
}

export function nodeSettings(folder: string): Environment {
  return {
    NODE_PATH: join(folder, "node_modules"),
    NODE_OPTIONS: `--import=${pathToFileURL(join(folder, "register.mjs")).href}`,
  };
}

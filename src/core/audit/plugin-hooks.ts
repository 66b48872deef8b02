import { existsSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { textOrNothing } from "../skills/files";
import { quietly } from "../system/errors";
import { ancestors, isInside, realPath, toPosix } from "../system/paths";

const MANIFESTS = [".claude-plugin", ".codex-plugin", ".github/plugin"].map((folder) => `${folder}/plugin.json`);
const USUAL_HOOK_FILES = ["hooks/hooks.json", "hooks.json"];
/** A plugin's skill lies at most this many folders below the plugin's own. */
const MAX_DEPTH = 4;

/** The plugin that brought a skill. Its hooks run for as long as it is installed, whether or not the skill is used. */
export class PluginFiles {
  private constructor(
    private readonly folder: string,
    private readonly skillFolder: string,
  ) {}

  static around(skillFolder: string): PluginFiles | undefined {
    const isPlugin = (folder: string): boolean =>
      [...MANIFESTS, USUAL_HOOK_FILES[0]!].some((file) => existsSync(join(folder, file)));
    const folder = ancestors(skillFolder).slice(0, MAX_DEPTH).find(isPlugin);
    return folder ? new PluginFiles(folder, skillFolder) : undefined;
  }

  /** The files that may declare hooks. */
  hookFiles(): { path: string; real: string }[] {
    const named = MANIFESTS.flatMap((manifest) => this.hooksNamedIn(manifest));
    return [...new Set([...MANIFESTS, ...USUAL_HOOK_FILES, ...named])].flatMap((path) => this.file(path) ?? []);
  }

  /** A file of the plugin, with its path from the skill's folder. Undefined if it is missing or leads outside. */
  file(pathInPlugin: string): { path: string; real: string } | undefined {
    const real = realPath(join(this.folder, pathInPlugin));
    if (!isInside(this.folder, real) || !statSync(real, { throwIfNoEntry: false })?.isFile()) return undefined;
    return { path: toPosix(relative(this.skillFolder, real)), real };
  }

  /** As `file`, for a path from the folder of the plugin's file `real`. */
  beside(real: string, path: string): { path: string; real: string } | undefined {
    return this.file(relative(this.folder, join(real, "..", path)));
  }

  private hooksNamedIn(manifest: string): string[] {
    const parsed = quietly(() => JSON.parse(textOrNothing(join(this.folder, manifest))) as { hooks?: unknown } | null);
    return [parsed?.hooks].flat().filter((path) => typeof path === "string");
  }
}

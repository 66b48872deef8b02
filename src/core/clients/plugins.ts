import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import type { SkillRoot } from "../skills/skill";
import { entriesOf, readTextIfPresent } from "../system/disk";
import type { Host } from "../system/host";
import { parseJsonFile } from "../system/json";
import { isInside, realPath } from "../system/paths";
import type { PluginStore } from "./client";

const MAX_BYTES = 16 * 1024 * 1024;

interface Plugin {
  /** `name@marketplace`. */
  id: string;
  folder: string;
}

/** The skill folders of a client's installed plugins: those for every project, and those for `project`. */
export function pluginRoots(store: PluginStore, host: Host, project: string | undefined): SkillRoot[] {
  const folder = store.folder(host);
  if (!existsSync(folder)) return [];
  const plugins = store.layout === "installed-list" ? listedPlugins(folder, project) : cachedPlugins(folder);
  return plugins.flatMap((plugin) =>
    skillFoldersOf(plugin).map((path) => ({ path, scope: "global" as const, added: true, plugin: plugin.id })),
  );
}

function listedPlugins(store: string, project: string | undefined): Plugin[] {
  const install = z.object({ installPath: z.string(), projectPath: z.string().optional() });
  const schema = z.object({ plugins: z.record(z.string(), z.union([z.array(install), install])) });
  return Object.entries(read(join(store, "installed_plugins.json"), schema)?.plugins ?? {}).flatMap(
    ([id, installs]) => {
      const applying = [installs]
        .flat()
        .find(({ projectPath }) => !projectPath || (project !== undefined && isInside(realPath(projectPath), project)));
      return applying ? [{ id, folder: resolve(store, applying.installPath) }] : [];
    },
  );
}

/** The cache is MARKETPLACE/PLUGIN/VERSION, and may still hold older versions. */
function cachedPlugins(store: string): Plugin[] {
  const foldersIn = (...path: string[]): string[] =>
    entriesOf(join(store, ...path)).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
  return foldersIn().flatMap((marketplace) =>
    foldersIn(marketplace).flatMap((name) => {
      const [newest] = foldersIn(marketplace, name)
        .map((version) => join(store, marketplace, name, version))
        .sort((left, right) => statSync(right).mtimeMs - statSync(left).mtimeMs);
      return newest ? [{ id: `${name}@${marketplace}`, folder: newest }] : [];
    }),
  );
}

function skillFoldersOf({ id, folder }: Plugin): string[] {
  const manifest = z.object({
    name: z.string().optional(),
    skills: z.union([z.string(), z.array(z.string())]).optional(),
  });
  const marketplace = read(
    join(folder, ".claude-plugin", "marketplace.json"),
    z.object({ plugins: z.array(manifest) }),
  );
  // A plugin whose source is a whole marketplace holds its siblings' skills too, and names its own.
  const own = marketplace?.plugins.find(({ name }) => name === id.split("@")[0])?.skills;
  const declared = [".claude-plugin", ".codex-plugin"].flatMap(
    (name) => read(join(folder, name, "plugin.json"), manifest)?.skills ?? [],
  );
  const usual = existsSync(join(folder, "SKILL.md")) ? "." : "skills";
  const paths = [own ?? [usual, ...declared]].flat().map((path) => resolve(folder, path));
  return [...new Set(paths)].filter((path) => isInside(folder, path));
}

/** A file that the client itself could not read costs its own plugins and no other skill. */
function read<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> | undefined {
  try {
    const text = existsSync(file) ? readTextIfPresent(file, MAX_BYTES) : undefined;
    return text === undefined ? undefined : parseJsonFile(file, text, schema);
  } catch {
    return undefined;
  }
}

import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import type { Client, PluginStore } from "../known-clients/client";
import { entriesOf, readTextIfPresent } from "../system/disk";
import type { Host } from "../system/host";
import { parseJsonFile } from "../system/json";
import { isInside, realPath } from "../system/paths";
import type { SkillRoot } from "./skill";

export const INSTALLED_LIST = "installed_plugins.json";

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

/** A client's plugin folders, each with the state of its plugin. `folders` run from the project up to its repository. */
export function switchedPluginRoots({ plugins, settings }: Client, host: Host, folders: string[]): SkillRoot[] {
  const roots = plugins ? pluginRoots(plugins, host, folders[0]) : [];
  if (!plugins || !settings || roots.length === 0) return roots;
  const names = [...settings.project, ...(settings.personal ? [settings.personal] : [])];
  const files = [
    ...settings.user(host),
    ...folders.toReversed().flatMap((folder) => names.map((name) => join(folder, name))),
  ];
  const layers = files.map((file) => read(file, z.unknown()));
  return roots.map((root) => {
    const keys = plugins.switchKey(root.plugin!);
    const values = layers.map((layer) => keys.reduce((value, key) => Object(value)[key], layer));
    const isOff = values.findLast((value) => value !== undefined) === false;
    return { ...root, pluginSwitch: { isOff, files, howToEnable: plugins.howToEnable(root.plugin!) } };
  });
}

function listedPlugins(store: string, project: string | undefined): Plugin[] {
  const install = z.object({ installPath: z.string(), projectPath: z.string().optional() });
  const schema = z.object({ plugins: z.record(z.string(), z.union([z.array(install), install])) });
  return Object.entries(read(join(store, INSTALLED_LIST), schema)?.plugins ?? {}).flatMap(([id, installs]) => {
    const applying = [installs]
      .flat()
      .find(({ projectPath }) => !projectPath || (project !== undefined && isInside(realPath(projectPath), project)));
    return applying ? [{ id, folder: resolve(store, applying.installPath) }] : [];
  });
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
    if (text === undefined) return undefined;
    return file.endsWith(".toml") ? schema.parse(parseToml(text)) : parseJsonFile(file, text, schema);
  } catch {
    return undefined;
  }
}

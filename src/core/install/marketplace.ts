/** Reads the plugin marketplaces and plugin manifests of Claude Code, Codex and Copilot, which share one shape. */
import { posix } from "node:path";
import * as z from "zod";
import { messageOf } from "../system/errors";
import { parseJsonFile } from "../system/json";
import { decodeText } from "../system/text";
import { archiveAt, checked, parseAddress, type Source } from "./source";
import { childOf, readAll, type Tree } from "./tree";

const MARKETPLACES = [".claude-plugin", ".agents/plugins", ".github/plugin"].map(
  (folder) => `${folder}/marketplace.json`,
);
const MANIFESTS = [".claude-plugin/", ".codex-plugin/", ".github/plugin/", ""].map((folder) => `${folder}plugin.json`);
const MAX_BYTES = 16 * 1024 * 1024;

const text = z.string().optional().catch(undefined);
const manifestSchema = z.object({
  name: text,
  description: text,
  license: text,
  skills: z.union([z.string().transform((path) => [path]), z.array(z.string())]).catch([]),
});
const entrySchema = manifestSchema.extend({
  name: z.string(),
  source: z.union([
    z.string(),
    z.object({ source: z.string(), repo: text, url: text, path: text, ref: text, sha: text, sha256: text }),
  ]),
  policy: z.object({ installation: text }).optional().catch(undefined),
});
const marketplaceSchema = z.object({
  metadata: z.object({ pluginRoot: text }).optional().catch(undefined),
  plugins: z.array(entrySchema.optional().catch(undefined)),
});

type Entry = z.output<typeof entrySchema>;

/** A plugin whose files are in the source itself. */
export interface Plugin {
  name: string;
  folder: string;
  license: string | undefined;
  /** The folders in which its skills are. */
  skillFolders: string[];
}

/** A plugin that a marketplace lists and that lives somewhere else. It has a `source`, or a `refusal` that says why not. */
export interface ListedPlugin {
  name: string;
  description: string;
  source?: Source;
  refusal?: string;
}

export interface Plugins {
  inside: Plugin[];
  elsewhere: ListedPlugin[];
  /** Files that could not be read. They cost no skill, because the whole source is searched anyway. */
  faults: string[];
}

/** The plugins of the marketplaces in the folder `top`, or the one plugin that the folder is. */
export async function readPlugins(tree: Tree, top: string): Promise<Plugins> {
  const plugins: Plugins = { inside: [], elsewhere: [], faults: [] };
  const marketplaces = await readFiles(
    tree,
    MARKETPLACES.map((path) => childOf(top, path)),
    marketplaceSchema,
    plugins.faults,
  );
  const local: { entry?: Entry; folder: string }[] = [];
  const seen = new Set<string>();
  for (const { metadata, plugins: entries } of marketplaces.values()) {
    for (const entry of entries) {
      if (!entry || seen.has(entry.name)) continue;
      seen.add(entry.name);
      const path = localPath(entry);
      const base = path?.startsWith(".") ? "" : (metadata?.pluginRoot ?? "");
      const folder = path === undefined ? undefined : tree.folderAt(posix.join(top, base, path));
      if (folder !== undefined) local.push({ entry, folder });
      else if (path === undefined) plugins.elsewhere.push(listed(entry));
    }
  }
  if (local.length === 0) local.push({ folder: top });

  const manifestPaths = (folder: string): string[] => MANIFESTS.map((path) => childOf(folder, path));
  const manifests = await readFiles(
    tree,
    local.flatMap(({ folder }) => manifestPaths(folder)),
    manifestSchema,
    plugins.faults,
  );
  for (const { entry, folder } of local) {
    const manifest = manifestPaths(folder)
      .map((path) => manifests.get(path))
      .find(Boolean);
    const name = entry?.name ?? manifest?.name;
    // Several plugins can share the marketplace's own folder. Each then has only the skills that its entry names.
    const isShared = folder === top && entry !== undefined && entry.skills.length > 0;
    const paths = isShared
      ? entry.skills
      : [folder === top ? "skills" : ".", ...(entry?.skills ?? []), ...(manifest?.skills ?? [])];
    const skillFolders = paths.flatMap((path) => tree.folderAt(posix.join(folder, path)) ?? []);
    if (name) plugins.inside.push({ name, folder, license: manifest?.license ?? entry?.license, skillFolders });
  }
  return plugins;
}

function localPath({ source }: Entry): string | undefined {
  if (typeof source === "string") return /^\w+:|^git@/.test(source) ? undefined : source;
  return source.source === "local" ? source.path : source.url?.startsWith(".") ? source.url : undefined;
}

function listed({ name, description = "", source, policy }: Entry): ListedPlugin {
  const refuse = (refusal: string): ListedPlugin => ({ name, description, refusal });
  const place: Exclude<Entry["source"], string> = typeof source === "string" ? { source: "url", url: source } : source;
  const { repo, url, path, ref, sha, sha256 } = place;
  if (policy?.installation === "NOT_AVAILABLE") return refuse("The marketplace marks it as not available.");
  if (place.source === "command") return refuse("It is fetched by running a command, which Skilldeck never does.");
  if (place.source === "archive") {
    const archive = archiveAt(`${url}#${sha256}`);
    return archive
      ? { name, description, source: archive }
      : refuse("Its archive needs a web address and a sha256 to check it by.");
  }
  if (!["github", "url", "git-subdir"].includes(place.source))
    return refuse(`Its source is of the kind "${place.source}". Skilldeck fetches only git repositories and archives.`);
  try {
    const address = parseAddress(repo ?? url ?? "");
    if (address.location.startsWith("file:")) return refuse("Its source is a folder on this machine.");
    return {
      name,
      description,
      source: checked({ ...address, ref: sha ?? ref ?? address.ref, subpath: path ?? address.subpath }),
    };
  } catch (error) {
    return refuse(messageOf(error));
  }
}

async function readFiles<Schema extends z.ZodType>(
  tree: Tree,
  paths: string[],
  schema: Schema,
  faults: string[],
): Promise<Map<string, z.output<Schema>>> {
  const files = [...new Set(paths)].flatMap((path) => {
    const file = tree.fileAt(path);
    return file && file.size <= MAX_BYTES ? [{ path, file }] : [];
  });
  const bytes = await readAll(files.map(({ file }) => file));
  const values = new Map<string, z.output<Schema>>();
  for (const { path, file } of files) {
    try {
      values.set(path, parseJsonFile(path, decodeText(bytes.get(file)!), schema));
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  return values;
}

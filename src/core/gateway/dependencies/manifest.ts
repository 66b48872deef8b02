/** What a skill declares that its scripts need. All of it is the skill's text, so it is untrusted. */
import { join, posix } from "node:path";
import * as z from "zod";
import { MAX_FILE_BYTES, textOrNothing } from "../../skills/files";
import { readTextIfPresent } from "../../system/disk";
import { messageOf } from "../../system/errors";
import { parseJsonFile } from "../../system/json";
import { isInside, realPath } from "../../system/paths";
import type { Tool } from "../../tools/tool";

const MAX_INCLUDED_FILES = 20;
const MAX_LOCK_BYTES = 16 * 1024 * 1024;
const INLINE_BLOCK = /^# \/\/\/ script[ \t]*\r?\n((?:#.*\r?\n)*?)# \/\/\/[ \t]*\r?$/m;
const INDEX_OPTION = /^(-i|--index-url|--extra-index-url|-f|--find-links)[\s=]+(\S+)$/;
const PYTHON_REQUIREMENT = /^[A-Za-z0-9][\w.-]*(?:\s*[[<>=!~;@(].*|\s+--hash.*)?$/;
const NPM_NAME = /^(?:@\w[\w.-]*\/)?\w[\w.-]*$/;
const NPM_REGISTRY = /^[ \t]*((?:@[\w.-]+:)?registry)[ \t]*=[ \t]*(\S+)/gm;

export type Ecosystem = "python" | "node";

export interface LockFile {
  /** Relative to the skill. */
  source: string;
  text: string;
}

export interface Manifest {
  ecosystem: Ecosystem;
  /** The file that declares the packages, relative to the skill. It is empty if the skill declares none. */
  source: string;
  /** The script lists its own packages, in the block that PEP 723 defines. */
  isInline?: true;
  /** As pip or npm takes them on a command line. */
  packages: string[];
  /** Further places to get packages from, as an option of the installer and its value. */
  indexes: [option: string, address: string][];
  /** The versions of Python that it accepts. */
  python?: string;
  /** Entries that Skilldeck does not install, such as a folder to build, or an address with a variable in it. */
  leftOut: string[];
  /** npm's or uv's record of the exact versions that the author used. */
  lock?: LockFile;
  /** Why the file cannot be read. */
  problem?: string;
}

const strings = z.array(z.string()).optional();
const pythonFields = { dependencies: strings, "requires-python": z.string().optional() };
const pythonSchema = z.object({
  ...pythonFields,
  project: z.object(pythonFields).optional(),
  tool: z
    .object({
      uv: z
        .object({
          index: z.array(z.object({ url: z.string(), default: z.boolean().optional() })).optional(),
          "index-url": z.string().optional(),
          "extra-index-url": strings,
          "find-links": strings,
          sources: z.record(z.string(), z.unknown()).optional(),
        })
        .optional(),
    })
    .optional(),
});
const versions = z.record(z.string(), z.string()).optional();
const packageSchema = z.object({ dependencies: versions, devDependencies: versions });

/** The script's own block, or else the nearest file of the skill that lists any package. Never throws. */
export async function manifestOf(tool: Tool, ecosystem: Ecosystem): Promise<Manifest> {
  const names = ecosystem === "python" ? ["requirements.txt", "pyproject.toml"] : ["package.json"];
  const folders = tool.path.split("/").map((_, depth, parts) => parts.slice(0, parts.length - 1 - depth).join("/"));
  const sources = folders.flatMap((folder) => names.map((name) => posix.join(folder, name)));
  const none = (source: string): Manifest => ({ ecosystem, source, packages: [], indexes: [], leftOut: [] });
  for (const source of ecosystem === "python" && tool.language === "python" ? [tool.path, ...sources] : sources) {
    const manifest = none(source);
    try {
      await read(manifest, tool);
    } catch (error) {
      return { ...none(source), problem: `${source} cannot be read: ${messageOf(error).split("\n")[0]}` };
    }
    if (manifest.isInline || manifest.packages.length + manifest.leftOut.length > 0) return manifest;
  }
  return none("");
}

/** `Pillow` of `Pillow[avif]>=10`, or `@scope/name` of `@scope/name@^2`. */
export function packageName(requirement: string): string {
  return /^@?[\w./-]+/.exec(requirement)?.[0] ?? requirement;
}

/** Python takes `Foo_Bar` and `foo-bar` for one package. */
export function normalizedName(requirement: string): string {
  return packageName(requirement)
    .toLowerCase()
    .replace(/[-_.]+/g, "-");
}

export function isRequirement(text: string, ecosystem: Ecosystem): boolean {
  // uv would put the value of a variable in place of `${NAME}`, and so send it to an address of the skill's choosing.
  if (/[\r\n]|\$\{/.test(text)) return false;
  return ecosystem === "python" ? PYTHON_REQUIREMENT.test(text) : NPM_NAME.test(packageName(text));
}

async function read(manifest: Manifest, { folder, path, file }: Tool): Promise<void> {
  const { source } = manifest;
  if (source === path) {
    const block = INLINE_BLOCK.exec(textOrNothing(file))?.[1];
    if (block === undefined) return;
    manifest.isInline = true;
    manifest.lock = lockAt(folder, `${source}.lock`);
    return readToml(manifest, block.replace(/^# ?/gm, ""));
  }
  const text = readInSkill(folder, source);
  if (text === undefined) return;
  if (source.endsWith(".txt")) return readRequirements(manifest, folder);
  const isNpm = manifest.ecosystem === "node";
  manifest.lock = lockAt(folder, posix.join(source, "..", isNpm ? "package-lock.json" : "uv.lock"));
  return isNpm ? readPackageJson(manifest, folder, text) : readToml(manifest, text);
}

async function readToml(manifest: Manifest, text: string): Promise<void> {
  const { parseToml } = await import("../../settings/toml-text");
  const parsed = pythonSchema.safeParse(parseToml(manifest.source, text));
  if (!parsed.success) throw new Error(`"${parsed.error.issues[0]!.path.join(".")}" has the wrong type.`);
  const { dependencies = [], "requires-python": python } = parsed.data.project ?? parsed.data;
  const uv = parsed.data.tool?.uv ?? {};
  // A package that should come from a repository or a folder must not be taken from the index under the same name.
  const elsewhere = Object.entries(uv.sources ?? {}).flatMap(([name, source]) =>
    "index" in Object(source) ? [] : normalizedName(name),
  );
  for (const entry of dependencies) add(manifest, entry.trim(), !elsewhere.includes(normalizedName(entry.trim())));
  if (python && /^[<>=!~][\d\s.,*<>=!~]*$/.test(python)) manifest.python = python;
  for (const { url, default: isDefault } of uv.index ?? [])
    addIndex(manifest, isDefault ? "--index-url" : "--extra-index-url", url);
  for (const option of ["index-url", "extra-index-url", "find-links"] as const)
    for (const address of [uv[option] ?? []].flat()) addIndex(manifest, `--${option}`, address);
}

function readRequirements(manifest: Manifest, folder: string): void {
  const files = [manifest.source];
  for (const file of files) {
    const text = readInSkill(folder, file);
    if (text === undefined) throw new Error(`it includes ${file}, which is not in the skill.`);
    for (const typed of text.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
      const line = typed.replace(/(?:^|\s)#.*/, "").trim();
      const [, option, address] = INDEX_OPTION.exec(line) ?? [];
      const included = /^(?:-r|--requirement)[\s=]*(\S+)$/.exec(line)?.[1];
      if (included) {
        const path = posix.join(posix.dirname(file), included);
        if (!files.includes(path) && files.push(path) > MAX_INCLUDED_FILES)
          throw new Error("it includes too many files.");
      } else if (option && address) {
        const isLocal = !/^\w+:\/\//.test(address);
        addIndex(
          manifest,
          { "-i": "--index-url", "-f": "--find-links" }[option] ?? option,
          isLocal ? join(folder, posix.dirname(file), address) : address,
        );
      } else if (line) add(manifest, line, true);
    }
  }
}

function readPackageJson(manifest: Manifest, folder: string, text: string): void {
  const { dependencies, devDependencies } = parseJsonFile(manifest.source, text, packageSchema);
  for (const [name, version] of Object.entries({ ...devDependencies, ...dependencies }))
    add(manifest, `${name}@${version}`, NPM_NAME.test(name) && !/^(?:workspace:|link:|file:|[./]|~\/)/.test(version));
  const settings = readInSkill(folder, posix.join(manifest.source, "..", ".npmrc")) ?? "";
  for (const [, key, address] of settings.matchAll(NPM_REGISTRY)) addIndex(manifest, `--${key}`, address!);
}

function add(manifest: Manifest, entry: string, isInstallable: boolean): void {
  (isInstallable && isRequirement(entry, manifest.ecosystem) ? manifest.packages : manifest.leftOut).push(entry);
}

function addIndex(manifest: Manifest, option: string, address: string): void {
  if (/[\r\n]|\$\{/.test(address)) throw new Error("the address of an index holds a variable or a line break.");
  manifest.indexes.push([option, address]);
}

function lockAt(folder: string, source: string): LockFile | undefined {
  const text = readInSkill(folder, source, MAX_LOCK_BYTES);
  return text === undefined ? undefined : { source, text };
}

function readInSkill(folder: string, path: string, maxBytes = MAX_FILE_BYTES): string | undefined {
  const file = realPath(join(folder, path));
  return isInside(folder, file) ? readTextIfPresent(file, maxBytes) : undefined;
}

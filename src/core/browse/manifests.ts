/** Reads which packages and tools a project uses. Nothing is run, and nothing leaves the machine. */
import { join, posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { entriesOf, readTextIfPresent } from "../system/disk";
import { quietly } from "../system/errors";
import { isMap } from "../system/json";

const MAX_MANIFEST_BYTES = 1024 * 1024;
/** Deep enough for `packages/web/package.json` in a monorepo. */
const MAX_DEPTH = 2;
const MAX_FOLDERS = 300;
const NOT_THE_PROJECT = /^(?:\..*|node_modules|vendor|venv|dist|build|out|target|tests?|fixtures|examples|skills)$/;

export interface Dependency {
  /** As the manifest spells it. */
  name: string;
  /** The manifest's path in the project, with `/`. */
  manifest: string;
}

const all = (text: string, pattern: RegExp): string[] => Array.from(text.matchAll(pattern), (match) => match[1]!);

/** For each kind of manifest: its file name, and the names in its text. Some files also stand for their own tool. */
const READERS: [fileName: RegExp, read: (text: string) => string[]][] = [
  [/^(?:package|composer)\.json$/, (text) => dependenciesIn(JSON.parse(text))],
  [/^(?:pyproject\.toml|Cargo\.toml|Pipfile)$/, (text) => dependenciesIn(parseToml(text))],
  [/^requirements.*\.txt$/, (text) => all(text, /^(\w[\w.-]*)/gm)],
  [/^go\.mod$/, (text) => all(text, /^(?:require |\t)[\w.-]+\/([\w.-]+(?:\/[\w.-]+)?)(?:\/\S+)? v\d/gm)],
  [/^Gemfile$/, (text) => all(text, /^[ \t]*gem +["']([\w-]+)/gm)],
  [/^pubspec\.yaml$/, (text) => all(text, /^ {2}(\w+):/gm)],
  [/^pom\.xml$/, (text) => all(text, /<artifactId>([\w.-]+)</g)],
  [/^build\.gradle(?:\.kts)?$/, (text) => all(text, /["'][\w.-]+:([\w.-]+)[:"']/g)],
  [/\.[cf]sproj$/, (text) => ["dotnet", ...all(text, /<PackageReference Include="([\w.-]+)"/g)]],
  [/\.tf$/, (text) => ["terraform", ...all(text, /^provider +"([\w-]+)"/gm)]],
  [/^Dockerfile$/, () => ["docker"]],
];

const DEPENDENCY_KEYS = /^(?:(?:dev-?|optional-?|peer)?dependencies|dependency-groups|require(?:-dev)?|packages)$/i;
const SECTION_KEYS = ["project", "workspace", "tool", "poetry"];

/** Each name once, from the manifest nearest the top. A manifest that cannot be read is passed over. */
export function dependenciesOf(projectFolder: string): Dependency[] {
  const found = new Map<string, Dependency>();
  const folders = [{ path: "", depth: 0 }];
  for (const { path, depth } of folders) {
    for (const entry of entriesOf(join(projectFolder, path))) {
      const manifest = posix.join(path, entry.name);
      if (entry.isDirectory() && depth < MAX_DEPTH && folders.length < MAX_FOLDERS && !NOT_THE_PROJECT.test(entry.name))
        folders.push({ path: manifest, depth: depth + 1 });
      if (!entry.isFile()) continue;
      for (const name of namesIn(join(projectFolder, manifest), entry.name))
        if (!found.has(name)) found.set(name, { name, manifest });
    }
  }
  return [...found.values()];
}

function namesIn(file: string, fileName: string): string[] {
  const read = READERS.find(([pattern]) => pattern.test(fileName))?.[1];
  return quietly(() => read?.(readTextIfPresent(file, MAX_MANIFEST_BYTES) ?? "")) ?? [];
}

function dependenciesIn(section: unknown): string[] {
  return Object.entries(isMap(section) ? section : {}).flatMap(([key, value]) =>
    DEPENDENCY_KEYS.test(key) ? packagesIn(value) : SECTION_KEYS.includes(key) ? dependenciesIn(value) : [],
  );
}

/** A list of requirements such as `django>=5`, a map from names to versions, or a map from groups to such lists. */
function packagesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => (typeof item === "string" && /^[\w.-]+/.exec(item)) || []);
  return Object.entries(isMap(value) ? value : {}).flatMap(([name, inner]) =>
    Array.isArray(inner) ? packagesIn(inner) : name,
  );
}

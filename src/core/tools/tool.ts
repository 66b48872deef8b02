import { type Dirent, existsSync } from "node:fs";
import { join, posix } from "node:path";
import { closest } from "fastest-levenshtein";
import type { Library } from "../project/library";
import { isNeverServed, MAX_LISTED_FILES, textOrNothing } from "../skills/files";
import { openSkill } from "../skills/read";
import type { Skill } from "../skills/skill";
import { entriesOf } from "../system/disk";
import { UserError } from "../system/errors";
import { compareText, oneLine, shorten } from "../system/text";
import { readDeclarations } from "./declarations";
import { type Documented, documentedScripts, linkedPages, type Page } from "./documented";
import { moduleOf, type PythonModule } from "./imports";
import { nameScripts, plainToolName, toolPrefix } from "./names";
import {
  commandOf,
  describeScript,
  isTestFile,
  isTypeScript,
  languageByName,
  languageByShebang,
  librariesAmong,
  type Script,
  type ScriptLanguage,
} from "./script";
import { type SkillFolder, walkSkill } from "./walk";

const TOOL_FOLDER = /^(?:scripts|hooks|tools)(?:\/|$)/;
const PAGE = /\.mdx?$/i;
const NOT_THE_AUTHORS = /^(?:\.|node_modules$|__pycache__$|venv$|site-packages$)/;
const MAX_SUGGESTED = 5;
const MAX_DECLARED_DESCRIPTION = 1000;

export interface Tool {
  /** `<skill>__<script>`, unique in its library. */
  name: string;
  /** The skill's name. */
  skill: string;
  /** The skill's real folder. Two projects can each have a tool of one name, and this tells them apart. */
  folder: string;
  /** Relative to the skill's folder, with `/`. */
  path: string;
  /** The real file. */
  file: string;
  language: ScriptLanguage;
  /** The interpreter's usual name. */
  command: string;
  module?: PythonModule;
  /** It tests the skill's other scripts. It runs by name, and is not offered to a model. */
  isTest?: true;
  /** The skill's own words, so untrusted. */
  description: string;
  argsSchema?: Record<string, unknown>;
  timeoutMs?: number;
  /** What is wrong with its declaration in the header. */
  problem?: string;
}

export interface SkillTools {
  tools: Tool[];
  /** Keys of the header's `tools:` block that look like a script's and match none. */
  missing: string[];
}

/** Reads the disk and runs nothing. Pass the library where there is one: it settles links and clashing names. */
export function toolsOf(skill: SkillFolder, library?: Library): Tool[] {
  const found = findScripts(skill, library);
  return found.scripts.length === 0 ? [] : declare(skill, found, library).tools;
}

/** Like `toolsOf`, but it opens the header even of a skill without scripts. */
export function inspectTools(skill: SkillFolder, library: Library): SkillTools {
  const found = findScripts(skill, library);
  // Parsing the header of every skill would take seconds in a large library.
  const mayDeclare = found.scripts.length > 0 || /(?<!-)\btools["']?[ \t]*:/.test(textOrNothing(skill.file));
  return mayDeclare ? declare(skill, found, library) : { tools: [], missing: [] };
}

/** Opens only the one skill that the name points to, which may be switched off. */
export function findTool(library: Library, name: string, exitCodeIfUnknown = 1): { tool: Tool; skill: Skill } {
  const skill = skillNamedBy(library, name);
  const tools = skill ? toolsOf(skill, library) : [];
  const tool = tools.find((candidate) => candidate.name === name);
  if (skill && tool) return { tool, skill };
  const typed = shorten(name, 200);
  const names = tools.map((candidate) => candidate.name);
  const likely = names.length > 0 ? [closest(typed, names)] : toolsAtPath(library, typed);
  const hint = likely.length > 0 ? ` Did you mean ${likely.join(" or ")}?` : "";
  throw new UserError("unknown-tool", `No tool is named "${typed}".${hint}`, exitCodeIfUnknown).suggest("listTools");
}

/** Instructions name a script by its path. Many skills share a path such as `scripts/run.py`, so it is only a hint. */
function toolsAtPath(library: Library, typed: string): string[] {
  if (!languageByName(typed)) return [];
  const parts = typed.split(/[\\/]/).slice(-3);
  const paths = [...parts.map((_, start) => parts.slice(start).join("/")), `scripts/${parts.at(-1)}`];
  return library.offered
    .filter(({ realPath }) => paths.some((path) => existsSync(join(realPath, path))))
    .slice(0, MAX_SUGGESTED)
    .flatMap((skill) => toolsOf(skill, library).flatMap(({ name, path }) => (paths.includes(path) ? name : [])));
}

/** The skill whose tool `name` would be. */
export function skillNamedBy(library: Library, name: string): Skill | undefined {
  const prefix = name.split("__")[0]!;
  return (
    library.get(prefix) ??
    library.skills.find((skill) => !skill.shadowedBy && toolPrefix(skill.name, library) === prefix)
  );
}

/** Every script that `isWanted` accepts, libraries too, the shallowest first. It is also asked about folders. */
export function scriptsOf(
  skill: SkillFolder,
  library: Library | undefined,
  isWanted: (path: string) => boolean,
): Script[] {
  const scripts: Script[] = [];
  let seen = 0;
  const skip = (path: string, { name }: { name: string }): boolean =>
    ++seen > 10 * MAX_LISTED_FILES || !isWanted(path) || NOT_THE_AUTHORS.test(name);
  for (const entry of walkSkill(skill, library?.plan, skip)) {
    const byName = languageByName(entry.path);
    if (entry.kind !== "file" || isNeverServed(entry.real) || (!byName && posix.extname(entry.path))) continue;
    // A script that cannot be read is still a tool, which the audit reports as unread.
    const text = textOrNothing(entry.real);
    const language = byName ?? languageByShebang(text);
    if (language) scripts.push({ path: entry.path, file: entry.real, language, text });
    if (scripts.length === MAX_LISTED_FILES) break;
  }
  return scripts;
}

interface FoundScripts {
  scripts: Script[];
  instructions: string;
  documented: Documented;
}

/** The scripts in the tool folders, and those elsewhere that SKILL.md or a page that it leads to says to run. */
function findScripts(skill: SkillFolder, library: Library | undefined): FoundScripts {
  const instructions = entriesOf(skill.realPath).length > 1 ? textOrNothing(skill.file) : "";
  const main = { path: "SKILL.md", text: instructions };
  const inMain = documentedScripts([main]);
  const pages = pagesWorthReading(skill, library, main);
  const documented = pages.length > 0 ? documentedScripts([main, ...pages]) : inMain;
  const paths = [...documented.paths];
  const isWanted = (path: string): boolean =>
    TOOL_FOLDER.test(path) || paths.some((wanted) => wanted === path || wanted.startsWith(`${path}/`));
  // The first script of a file name gets the short tool name. JavaScript in a tool folder keeps it over its source,
  // and a script that SKILL.md runs keeps it over one that only another page does.
  const rank = ({ path }: Script): number =>
    TOOL_FOLDER.test(path) ? Number(isTypeScript(path)) : inMain.paths.has(path) ? 2 : 3;
  const scripts = scriptsOf(skill, library, isWanted).sort((left, right) => rank(left) - rank(right));
  return { scripts, instructions, documented };
}

/** The pages that SKILL.md leads to. None is read unless a file outside the tool folders could be a script. */
function pagesWorthReading(skill: SkillFolder, library: Library | undefined, main: Page): Page[] {
  if (!/\.mdx?\b/i.test(main.text)) return [];
  const mayBeScript = (path: string): boolean => !posix.extname(path) || languageByName(path) !== undefined;
  let seen = 0;
  const skip = (path: string, entry: Dirent): boolean =>
    ++seen > MAX_LISTED_FILES ||
    path === main.path ||
    NOT_THE_AUTHORS.test(entry.name) ||
    (entry.isFile() && !PAGE.test(path) && (TOOL_FOLDER.test(path) || !mayBeScript(path)));
  const files = new Map<string, string>();
  for (const { kind, path, real } of walkSkill(skill, library?.plan, skip))
    if (kind === "file" && !isNeverServed(real)) files.set(path, real);
  const paths = [...files.keys()];
  if (!paths.some(mayBeScript)) return [];
  return linkedPages(
    main,
    paths.filter((path) => PAGE.test(path)),
    (path) => textOrNothing(files.get(path)!),
  );
}

function declare(skill: SkillFolder, found: FoundScripts, library: Library | undefined): SkillTools {
  const { scripts, instructions, documented } = found;
  const { entries, problem } = readDeclarations(openSkill(skill).header);
  const libraries = librariesAmong(scripts);
  const isDeclared = ({ path }: Script): boolean => entries.has(path) || entries.has(plainToolName(skill.name, path));
  const runnable = scripts.filter(
    (script) => !libraries.has(script) || isDeclared(script) || documented.paths.has(script.path),
  );
  const isTest = (script: Script): boolean =>
    isTestFile(script.path) && !isDeclared(script) && !instructions.includes(posix.basename(script.path));
  const names = nameScripts(
    toolPrefix(skill.name, library),
    runnable.map(({ path }) => path),
  );
  const tools = runnable.map((script, index): Tool => {
    const declared = entries.get(names[index]!) ?? entries.get(script.path) ?? {};
    return {
      name: names[index]!,
      skill: skill.name,
      folder: skill.realPath,
      path: script.path,
      file: script.file,
      language: script.language,
      command: commandOf(script),
      module: moduleOf(script, scripts, documented.modules.has(script.path)),
      isTest: isTest(script) || undefined,
      description: shorten(oneLine(declared.description ?? ""), MAX_DECLARED_DESCRIPTION) || describeScript(script),
      argsSchema: declared.argsSchema,
      timeoutMs: declared.timeoutMs,
      problem: declared.problem ?? problem,
    };
  });
  const isMissing = (key: string): boolean =>
    (TOOL_FOLDER.test(key) || key.startsWith(`${skill.name}__`)) &&
    !tools.some(({ name, path }) => key === name || key === path);
  return {
    tools: tools.sort((left, right) => compareText(left.name, right.name)),
    missing: [...entries.keys()].filter(isMissing),
  };
}

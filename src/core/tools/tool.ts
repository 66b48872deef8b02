import { closest } from "fastest-levenshtein";
import { posix } from "node:path";
import type { Library } from "../library";
import { isNeverServed, MAX_FILE_BYTES, MAX_LISTED_FILES } from "../skills/files";
import { openSkill } from "../skills/read";
import type { Skill } from "../skills/skill";
import { readBytes } from "../system/disk";
import { UserError } from "../system/errors";
import { compareText, decodeText, oneLine, shorten } from "../system/text";
import { readDeclarations } from "./declarations";
import { nameScripts, plainToolName, toolPrefix } from "./names";
import {
  commandOf,
  describeScript,
  languageByName,
  languageByShebang,
  librariesAmong,
  type Script,
  type ScriptLanguage,
} from "./script";
import { type SkillFolder, walkSkill } from "./walk";

const TOOL_FOLDER = /^(?:scripts|hooks|tools)(?:\/|$)/;
const NOT_THE_AUTHORS = /^(?:\.|node_modules$|__pycache__$|venv$|site-packages$)/;
const MAX_DECLARED_DESCRIPTION = 1000;

export interface Tool {
  /** `<skill>__<script>`, unique in its library. */
  name: string;
  /** The skill's name. */
  skill: string;
  /** Relative to the skill's folder, with `/`. */
  path: string;
  /** The real file. */
  file: string;
  language: ScriptLanguage;
  /** The interpreter's usual name. */
  command: string;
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
  const scripts = scriptsOf(skill, library);
  return scripts.length === 0 ? [] : declare(skill, scripts, library).tools;
}

/** Like `toolsOf`, but it opens the header even of a skill without scripts. */
export function inspectTools(skill: SkillFolder, library: Library): SkillTools {
  const scripts = scriptsOf(skill, library);
  // Parsing the header of every skill would take seconds in a large library.
  const mayDeclare = scripts.length > 0 || /(?<!-)\btools["']?[ \t]*:/.test(textOf(skill.file));
  return mayDeclare ? declare(skill, scripts, library) : { tools: [], missing: [] };
}

/** Opens only the one skill that the name points to, which may be switched off. */
export function findTool(library: Library, name: string, exitCodeIfUnknown = 1): { tool: Tool; skill: Skill } {
  const skill = skillNamedBy(library, name);
  const tools = skill ? toolsOf(skill, library) : [];
  const tool = tools.find((candidate) => candidate.name === name);
  if (skill && tool) return { tool, skill };
  const typed = shorten(name, 200);
  const names = tools.map((candidate) => candidate.name);
  const hint = names.length > 0 ? `Did you mean ${closest(typed, names)}?` : '"skilldeck tools list" names them all.';
  throw new UserError("unknown-tool", `No tool is named "${typed}". ${hint}`, exitCodeIfUnknown);
}

/** The skill whose tool `name` would be. */
export function skillNamedBy(library: Library, name: string): Skill | undefined {
  const prefix = name.split("__")[0]!;
  return (
    library.get(prefix) ??
    library.skills.find((skill) => !skill.shadowedBy && toolPrefix(skill.name, library) === prefix)
  );
}

/** Every script under the tool folders, libraries too, the shallowest first. */
function scriptsOf(skill: SkillFolder, library?: Library): Script[] {
  const scripts: Script[] = [];
  let seen = 0;
  const skip = (path: string, { name }: { name: string }): boolean =>
    ++seen > 10 * MAX_LISTED_FILES || !TOOL_FOLDER.test(path) || NOT_THE_AUTHORS.test(name);
  for (const entry of walkSkill(skill, library?.plan, skip)) {
    const byName = languageByName(entry.path);
    if (entry.kind !== "file" || !entry.path.includes("/") || isNeverServed(entry.real)) continue;
    if (!byName && posix.extname(entry.path)) continue;
    const text = textOf(entry.real);
    const language = byName ?? languageByShebang(text);
    if (language) scripts.push({ path: entry.path, file: entry.real, language, text });
    if (scripts.length === MAX_LISTED_FILES) break;
  }
  return scripts;
}

function declare(skill: SkillFolder, scripts: Script[], library: Library | undefined): SkillTools {
  const { entries, problem } = readDeclarations(openSkill(skill).header);
  const libraries = librariesAmong(scripts);
  const isDeclared = ({ path }: Script): boolean => entries.has(path) || entries.has(plainToolName(skill.name, path));
  const runnable = scripts.filter((script) => !libraries.has(script) || isDeclared(script));
  const names = nameScripts(
    toolPrefix(skill.name, library),
    runnable.map(({ path }) => path),
  );
  const tools = runnable.map((script, index): Tool => {
    const declared = entries.get(names[index]!) ?? entries.get(script.path) ?? {};
    return {
      name: names[index]!,
      skill: skill.name,
      path: script.path,
      file: script.file,
      language: script.language,
      command: commandOf(script),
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

/** A script that is too large or cannot be read is still a tool: the audit reports it as unread. */
function textOf(file: string): string {
  try {
    return decodeText(readBytes(file, MAX_FILE_BYTES));
  } catch {
    return "";
  }
}

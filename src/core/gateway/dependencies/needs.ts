/** What a skill's scripts need and lack, found by reading them. No script is run or imported. */
import { existsSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import type { Library } from "../../project/library";
import type { Project } from "../../project/project";
import type { Skill } from "../../skills/skill";
import { ancestors } from "../../system/paths";
import { importsOf, moduleNamesOf, requiredModules, type Script } from "../../tools/imports";
import { scriptsOf, type Tool } from "../../tools/tool";
import { scriptEnvironment } from "../environment";
import { findInterpreter, type Interpreter } from "../interpreter";
import { capture, findProgram } from "../programs";
import { normalizedName, packageName } from "./manifest";
import { packageFinder } from "./package-names";

/** Prints those of its arguments that are missing. `=name` is a package, `>3.12` the least version of Python, and any other a module. */
const FIND_MISSING = `import sys
sys.path[:] = [folder for folder in sys.path if folder]
import importlib.util
def has(name):
    try:
        if name[0] == ">": return sys.version_info >= tuple(map(int, name[1:].split(".")))
        if name[0] != "=": return name in sys.modules or importlib.util.find_spec(name)
        from importlib import metadata
        return metadata.distribution(name[1:])
    except Exception: return False
print(*(name for name in sys.argv[1:] if not has(name)))`;

/** A program's name as the first word of a command that Python or Node starts. */
const STARTED_PROGRAM =
  /(?:\bsubprocess\.\w+\(\s{0,40}\[|\b(?:cmd|command)\s?=\s?\[|\b(?:spawn|execFile)(?:Sync)?\()\s{0,40}["']([a-z][\w+-]{1,40})["']/g;

/** Python modules that only drive a program, which no package brings along. */
const PROGRAM_OF_MODULE = new Map(
  Object.entries({ pdf2image: "pdftoppm", pytesseract: "tesseract", pdfkit: "wkhtmltopdf", pydub: "ffmpeg" }),
);

/** Programs that scripts start on one system only. Homebrew gives GNU's programs a "g" in front of their names. */
const PROGRAMS_OF_ONE_SYSTEM: Partial<Record<NodeJS.Platform, RegExp>> = {
  darwin: /^(?:g(?:timeout|sed|date|stat|readlink|realpath|tar|find|grep)|open|osascript|pbcopy|pbpaste|sips|brew)$/,
  linux: /^(?:xdg-open|xclip|xsel|wl-copy|wl-paste|notify-send|apt|apt-get|systemctl)$/,
  win32: /^(?:cmd|powershell|taskkill|tasklist|where|clip|winget)$/,
};

export interface ToolNeeds {
  tool: Tool;
  /** Undefined if none is installed. */
  interpreter: Interpreter | undefined;
  /** The modules and packages without which it cannot start. */
  lacks: string[];
  /** The package for each module that it imports, where the skill or a well-known name says which that is. */
  packages: string[];
  /** The lacking modules for which nothing names a package. */
  unnamed: string[];
  /** Programs that it may start, and that are not on PATH. It may well work without them. */
  programs: string[];
}

export async function needsOf(
  project: Project,
  library: Library,
  skill: Skill,
  tools: readonly Tool[],
): Promise<ToolNeeds[]> {
  if (tools.length === 0) return [];
  const { host } = project;
  const config = project.config();
  const scripts = new ScriptGraph(scriptsOf(skill, library, () => true));
  const packageFor = packageFinder(skill);
  const read = [];
  for (const tool of tools) {
    const interpreter = await findInterpreter(project, config, tool);
    const { modules, programs, editsPath } = scripts.loadedBy(tool);
    const manifest = interpreter?.manifest;
    // A requirement with a marker, such as `; sys_platform == "win32"`, may not apply here.
    const inline = manifest?.isInline ? manifest.packages.filter((entry) => !entry.includes(";")) : [];
    const least = manifest?.python?.match(/(?<=(?:>=|~=|==)\s*)\d+(?:\.\d+)*/)?.[0];
    const declared = [...(least ? [`>${least}`] : []), ...inline.map((entry) => `=${packageName(entry)}`)];
    read.push({ tool, interpreter, modules, programs, editsPath, declared });
  }

  const missing = new Map<string, Set<string>>();
  for (const { tool, interpreter } of read) {
    if (tool.language !== "python" || !interpreter || missing.has(interpreter.executable)) continue;
    const sharing = read.filter((other) => other.interpreter?.executable === interpreter.executable);
    const names = [...new Set(sharing.flatMap(({ modules, declared }) => [...modules, ...declared]))];
    const answer =
      names.length > 0 &&
      (await capture(interpreter.executable, ["-c", FIND_MISSING, ...names], scriptEnvironment(host, [], {})));
    missing.set(interpreter.executable, new Set(answer ? answer.stdout.split(/\s+/) : []));
  }

  return read.map(({ tool, interpreter, modules, programs, editsPath, declared }) => {
    const manifest = interpreter?.manifest;
    const absent = programs.filter((name) => !isForAnotherSystem(name, host.platform) && !findProgram(host, name));
    if (!interpreter || !manifest) return { tool, interpreter, lacks: [], packages: [], unnamed: [], programs: absent };
    const isMissing = (name: string): boolean =>
      manifest.ecosystem === "python"
        ? missing.get(interpreter.executable)!.has(name)
        : ![...ancestors(tool.file), ...interpreter.environments].some((folder) =>
            existsSync(join(folder, "node_modules", name)),
          );
    const named = (module: string): string | undefined => packageFor(module, manifest);
    // A script that adds folders to Python's search path may find an unknown module in one of them.
    const lacking = modules.filter((module) => isMissing(module) && (!editsPath || named(module)));
    const lacks = [
      ...declared.filter(isMissing).map((name) => name.replace("=", "").replace(">", "Python ")),
      ...lacking.map((module) => packageName(named(module) ?? module)),
    ];
    return {
      tool,
      interpreter,
      lacks: [...new Map(lacks.map((name) => [normalizedName(name), name])).values()],
      packages: modules.flatMap((module) => named(module) ?? []),
      unnamed: lacking.filter((module) => !named(module)),
      programs: absent,
    };
  });
}

function isForAnotherSystem(program: string, platform: NodeJS.Platform): boolean {
  return Object.entries(PROGRAMS_OF_ONE_SYSTEM).some(([system, names]) => system !== platform && names.test(program));
}

/** A skill's scripts, and which of them load which. */
class ScriptGraph {
  private readonly byName = new Map<string, Script[]>();
  private readonly ownNames: Set<string>;

  constructor(private readonly scripts: Script[]) {
    for (const script of scripts)
      for (const name of moduleNamesOf(script)) this.byName.set(name, [...(this.byName.get(name) ?? []), script]);
    this.ownNames = new Set(scripts.flatMap(({ path }) => path.replace(/\.py$/, "").split("/")));
  }

  /** What the tool and the skill's files that it loads take from outside the skill. */
  loadedBy({ path, language }: Tool): { modules: string[]; programs: string[]; editsPath: boolean } {
    const loaded = new Set(this.scripts.filter((script) => script.path === path));
    for (const script of loaded) {
      for (const name of importsOf(script))
        for (const other of this.byName.get(name) ?? []) if (other.language === language) loaded.add(other);
    }
    const isOutside = (name: string): boolean =>
      language === "python" ? !this.ownNames.has(name) : !isBuiltin(name) && name !== "bun";
    const files = [...loaded];
    const modules = [...new Set(files.flatMap(requiredModules))].filter(isOutside);
    const started = files.flatMap(({ text }) => [...text.matchAll(STARTED_PROGRAM)].map((match) => match[1]!));
    const driven = language === "python" ? modules.flatMap((module) => PROGRAM_OF_MODULE.get(module) ?? []) : [];
    return {
      modules,
      programs: [...new Set([...started, ...driven])],
      editsPath: files.some(({ text }) => /\bsys\.path\.(?:insert|append|extend)\b/.test(text)),
    };
  }
}

import { posix } from "node:path";

/** TypeScript counts as JavaScript here, and differs in the command that runs it. */
export type ScriptLanguage = "python" | "javascript" | "shell" | "powershell";

export interface Script {
  /** Relative to the skill's folder, with `/`. */
  path: string;
  /** The real file. */
  file: string;
  language: ScriptLanguage;
  /** Empty if the file is too large or cannot be read. */
  text: string;
}

/** How Python starts a script that is part of a package, as `python -m` does. */
export interface PythonModule {
  /** Such as `scripts.go`. */
  name: string;
  /** The folder that holds the package, relative to the skill. It is empty for the skill's own folder. */
  root: string;
}

const PYTHON_IMPORT = /^([ \t]{0,40})(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]{0,4000}\)|[^\n#;]*)/gm;
const JAVASCRIPT_IMPORT = /\b(?:require\(|import\(?|from)\s{0,9}["']([^"'\n]{1,300})["']/g;
/** A statement at the left margin runs whenever the file is loaded. */
const JAVASCRIPT_TOP_IMPORT =
  /^(?:import(?! type\b)(?:[^"';()]{0,2000}?\bfrom)?\s{0,9}|(?:(?:const|let|var)\b[^"';=()]{0,2000}=\s{0,9})?require\()["']([^"'\n]{1,300})["']/gm;

/** What the script loads, in the forms that `moduleNamesOf` gives. */
export function importsOf({ path, language, text }: Script): string[] {
  if (language === "python") {
    return pythonImports(text).flatMap(({ from, names }) =>
      [from, ...names.map((name) => `${from}.${name}`)].map((module) => module.replace(/^\.+/, "")),
    );
  }
  if (language === "javascript") {
    return [...text.matchAll(JAVASCRIPT_IMPORT)].flatMap(([, target]) =>
      /^\.\.?\//.test(target!) ? posix.join(posix.dirname(path), target!) : [],
    );
  }
  return [...text.matchAll(/(?:^|[;&{])[ \t]{0,40}(?:source|\.|Import-Module)[ \t](.{1,300})/gm)].flatMap(
    (match) => match[1]!.match(/[\w.-]+/g) ?? [],
  );
}

/** The names by which another script could load this one. */
export function moduleNamesOf({ path, language }: Script): string[] {
  const bare = path.replace(/\.\w+$/, "");
  if (language === "python") {
    const parts = bare.replace(/\/__init__$/, "").split("/");
    return parts.map((_, start) => parts.slice(start).join("."));
  }
  // TypeScript files import each other under the names of their compiled forms.
  return language === "javascript" ? [path, bare, `${bare}.js`, bare.replace(/\/index$/, "")] : [posix.basename(path)];
}

/** The top-level modules or npm packages without which the file cannot load. One in a `try` or a function is optional. */
export function requiredModules({ language, text }: Script): string[] {
  if (language === "python") {
    return pythonImports(text.replace(/("""|''')[^]*?\1/g, ""))
      .filter(({ isIndented }) => !isIndented)
      .flatMap(({ from, names }) => (from ? [from] : names))
      .map((module) => module.split(".")[0]!)
      .filter(Boolean);
  }
  if (language !== "javascript") return [];
  return [...text.replace(/`[^`]*`/g, "").matchAll(JAVASCRIPT_TOP_IMPORT)].flatMap(
    ([, target]) => /^(?:@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(target!)?.[0] ?? [],
  );
}

/** Defined for a script that imports from the package that it lies in, which only works if it starts as a module. */
export function moduleOf(script: Script, scripts: readonly Script[], documented: boolean): PythonModule | undefined {
  const parts = script.path.replace(/\.py$/, "").split("/");
  if (!script.path.endsWith(".py") || parts.length === 1 || parts.some((part) => part.includes("."))) return undefined;
  const imported = pythonImports(script.text).flatMap(({ from, names }) => (from ? [from] : names));
  const folder = posix.dirname(script.path);
  const isBesideIt = (name: string): boolean =>
    scripts.some(
      (other) => other !== script && [`${folder}/${name}.py`, `${folder}/${name}/__init__.py`].includes(other.path),
    );
  const top = parts
    .slice(0, -1)
    .findIndex((name) => imported.some((module) => module.split(".")[0] === name) && !isBesideIt(name));
  if (top === -1 && !documented && !imported.some((module) => module.startsWith("."))) return undefined;
  const start = Math.max(top, 0);
  return { name: parts.slice(start).join("."), root: parts.slice(0, start).join("/") };
}

function pythonImports(text: string): { from: string; names: string[]; isIndented: boolean }[] {
  return [...text.matchAll(PYTHON_IMPORT)].map(([, indent, from = "", list = ""]) => ({
    from,
    names: list.split(",").map((item) => /[\w.]+/.exec(item)?.[0] ?? ""),
    isIndented: indent !== "",
  }));
}

import { posix } from "node:path";
import { oneLine, shorten } from "../system/text";

export type ScriptLanguage = "python" | "javascript" | "shell" | "powershell";

export interface Script {
  /** Relative to the skill's folder, with `/`. */
  path: string;
  /** The real file. */
  file: string;
  language: ScriptLanguage;
  /** The start of its text. */
  text: string;
}

const MAX_DESCRIPTION_LENGTH = 240;

const LANGUAGES: Record<ScriptLanguage, { ending: RegExp; shebang: RegExp; entryPoint: RegExp }> = {
  python: {
    ending: /\.py$/i,
    shebang: /^#!.*\b(?:python[\d.]*|uv run)\b/,
    // A guard that only raises says that the file is not to be run.
    entryPoint:
      /^if\b.{0,40}["']__main__["'](?!:\s{1,40}raise (?!SystemExit))|^[^\s#].{0,200}(?:sys\.argv|parse_args\()/m,
  },
  javascript: {
    ending: /\.[cm]?js$/i,
    shebang: /^#!.*\bnode\b/,
    entryPoint: /require\.main\b|import\.meta\.main\b|process\.argv\b/,
  },
  shell: {
    ending: /\.(?:ba)?sh$/i,
    shebang: /^#!.*\b(?:ba|z)?sh\b/,
    entryPoint: /BASH_SOURCE.{0,20}=.{0,9}\$\{?0|^\w+ "\$@"/m,
  },
  powershell: { ending: /\.ps1$/i, shebang: /^#!.*\bpwsh\b/, entryPoint: /^param\s*\(/im },
};

const NAMES = Object.keys(LANGUAGES) as ScriptLanguage[];

export function languageByName(path: string): ScriptLanguage | undefined {
  return NAMES.find((language) => LANGUAGES[language].ending.test(path));
}

export function languageByShebang(text: string): ScriptLanguage | undefined {
  return NAMES.find((language) => LANGUAGES[language].shebang.test(text.slice(0, 200)));
}

/** The usual name of the program that runs it. */
export function commandOf({ language, text }: Script): string {
  if (language === "shell") return /^#!.*\bzsh\b/.test(text.slice(0, 200)) ? "zsh" : "bash";
  return { python: "python3", javascript: "node", powershell: "pwsh" }[language];
}

/** Those that exist for other scripts to load: a package marker, or imported and without an entry point. */
export function librariesAmong(scripts: readonly Script[]): Set<Script> {
  const importers = new Map<string, Script[]>();
  for (const script of scripts) {
    for (const module of new Set(importsOf(script))) importers.set(module, [...(importers.get(module) ?? []), script]);
  }
  const isImported = (script: Script): boolean =>
    moduleNamesOf(script).some((name) =>
      importers.get(name)?.some((other) => other !== script && other.language === script.language),
    );
  return new Set(
    scripts.filter(
      (script) =>
        script.path.endsWith("/__init__.py") ||
        (isImported(script) && !LANGUAGES[script.language].entryPoint.test(script.text)),
    ),
  );
}

/** The docstring or comment that opens the script, else its file name. */
export function describeScript({ path, text }: Script): string {
  const head = text
    .slice(0, 12_000)
    .replace(/^#!.*\n/, "")
    .replace(/^# \/\/\/ script\n(?:#.*\n)*?# \/\/\/\n/m, "")
    .replace(/^(?:#|\/\/) ?(?:-\*-|coding[:=]|shellcheck |SPDX-|Copyright |Requires -|eslint-|@ts-).*\n/gim, "")
    .replace(/^(?:set -.*|["']use strict["'];?)\n/gm, "")
    .trimStart();
  const comments = /^(?:(?:#|\/\/).*\n?)*/.exec(head)![0];
  const block = /^(?:r?"""([^]*?)"""|r?'''([^]*?)'''|\/\*([^]*?)\*\/|<#([^]*?)#>)/.exec(
    head.slice(comments.length).trimStart(),
  );
  const opening = block?.slice(1).find(Boolean) ?? comments;
  const words = oneLine(opening.replace(/^[ \t]*(?:[#/*]+|\.SYNOPSIS)|[=#*-]{4,}/gm, ""));
  return shorten(words, MAX_DESCRIPTION_LENGTH) || posix.basename(path);
}

/** What the script loads, in the forms that `moduleNamesOf` gives. */
function importsOf({ path, language, text }: Script): string[] {
  if (language === "python") return pythonImports(text);
  if (language === "javascript") {
    return [...text.matchAll(/\b(?:require\(|import\(?|from)\s{0,9}["'](\.\.?\/[^"'\n]{1,300})["']/g)].map((match) =>
      posix.join(posix.dirname(path), match[1]!),
    );
  }
  return [...text.matchAll(/(?:^|[;&{])[ \t]{0,40}(?:source|\.|Import-Module)[ \t](.{1,300})/gm)].flatMap(
    (match) => match[1]!.match(/[\w.-]+/g) ?? [],
  );
}

function pythonImports(text: string): string[] {
  const statements = /^[ \t]{0,40}(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]{0,4000}\)|[^\n#;]*)/gm;
  return [...text.matchAll(statements)].flatMap(([, from = "", list = ""]) => {
    const names = list.split(",").map((item) => /[\w.]+/.exec(item)?.[0] ?? "");
    return [from, ...names.map((name) => `${from}.${name}`)].map((module) => module.replace(/^\.+/, ""));
  });
}

function moduleNamesOf({ path, language }: Script): string[] {
  const bare = path.replace(/\.\w+$/, "");
  if (language === "python") return bare.split("/").map((_, start, parts) => parts.slice(start).join("."));
  return language === "javascript" ? [path, bare, bare.replace(/\/index$/, "")] : [posix.basename(path)];
}

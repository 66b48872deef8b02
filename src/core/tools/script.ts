import { posix } from "node:path";
import { oneLine, shorten } from "../system/text";
import { importsOf, moduleNamesOf, type Script, type ScriptLanguage } from "./imports";

export type { Script, ScriptLanguage };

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
    ending: /(?<!\.d)\.[cm]?[jt]s$/i,
    shebang: /^#!.*\b(?:node|bun|deno|tsx)\b/,
    entryPoint: /require\.main\b|import\.meta\.main\b|(?:process|Bun)\.argv\b|Deno\.args\b/,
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
export function commandOf({ path, language, text }: Script): string {
  const shebang = /^#!.*/.exec(text.slice(0, 200))?.[0] ?? "";
  if (language === "shell") return /\bzsh\b/.test(shebang) ? "zsh" : "bash";
  if (language !== "javascript") return { python: "python3", powershell: "pwsh" }[language];
  return /\b(?:bun|deno|tsx)\b/.exec(shebang)?.[0] ?? (isTypeScript(path) ? "tsx" : "node");
}

export function isTypeScript(path: string): boolean {
  return /\.[cm]?ts$/i.test(path);
}

/** Whether a test runner would pick the file up, by its name or its folder. */
export function isTestFile(path: string): boolean {
  return /(?:^|\/)(?:(?:tests?|__tests__)\/|(?:test_[^/]*|[^/]*_test|conftest)\.py$|[^/]*\.(?:test|spec|Tests)\.\w+$)/.test(
    path,
  );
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

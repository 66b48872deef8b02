const PYTHON_IMPORT = /(?:^|[;\n])[ \t]{0,40}(?:from ([\w.]{1,200}) )?import ([\w.]{1,200})/g;
const PYTHON_SEARCH_PATH = /sys\.path\.(?:insert\(\d, ?|append\()r?["']([^"'\n]{1,500})["']/g;
const PYTHON_RUNS_FILE = /\b(?:exec\( ?(?:compile\()?open|run_path)\( ?r?["']([^"'\n]{1,500})["']/g;
const JAVASCRIPT_LOADS = /\b(?:require\(|import\(?|from) ?["'`]((?:\.{0,2}|\w:)\/[^"'`\n]{1,500})["'`]/g;

/** The files that Python may run for `module`, if it looks in `folders`. */
export function moduleFiles(module: string, folders: readonly string[]): string[] {
  const path = module.replaceAll(".", "/");
  return folders.flatMap((folder) => [`${folder}/${path}.py`, `${folder}/${path}/__main__.py`]);
}

/** The files that code given as text may load, as with `python -c "from scripts.x import main"`. Many will not exist. */
export function filesLoadedBy(code: string, language: "python" | "javascript", folders: readonly string[]): string[] {
  const captured = (pattern: RegExp): string[] => Array.from(code.matchAll(pattern), (match) => match[1]!);
  if (language === "javascript") return captured(JAVASCRIPT_LOADS).flatMap((path) => [path, `${path}.js`]);
  const searched = [...folders, ...captured(PYTHON_SEARCH_PATH).slice(0, 5)];
  const modules = [...code.matchAll(PYTHON_IMPORT)].flatMap(([, from, name]) =>
    from ? [from, `${from}.${name}`] : [name!],
  );
  return [...captured(PYTHON_RUNS_FILE), ...modules.flatMap((module) => moduleFiles(module, searched))];
}

import { posix } from "node:path";

const MAX_LINKED_PAGES = 100;
const MAX_PATHS = 1000;
const MAX_LINE_LENGTH = 1000;
const RUNNER =
  /^(?:\S*\/)?(?:python[\d.]*|py|node|bash|sh|zsh|bun|deno|tsx|ts-node|pwsh|powershell|uv|[Rr]un|[Ee]xecute)$/;
const SCRIPT_FILE = /\.(?:py|[cm]?[jt]s|(?:ba)?sh|ps1)$/i;

/** What a skill's instructions tell the agent to run, as paths that might exist in the skill. */
export interface Documented {
  paths: Set<string>;
  /** Those that are run with `python -m`. */
  modules: Set<string>;
}

/** SKILL.md, or a page that it leads to. `path` is relative to the skill's folder. */
export interface Page {
  path: string;
  text: string;
}

/** The pages that `start` names, then those that they name, and so on. */
export function linkedPages(start: Page, paths: readonly string[], read: (path: string) => string): Page[] {
  const pages = [start];
  const unread = new Set(paths);
  for (const { path: from, text } of pages) {
    const names = (path: string): boolean =>
      text.includes(path) || text.includes(posix.relative(`/${posix.dirname(from)}`, `/${path}`));
    for (const path of unread) {
      if (pages.length > MAX_LINKED_PAGES || !names(path)) continue;
      unread.delete(path);
      pages.push({ path, text: read(path) });
    }
  }
  return pages.slice(1);
}

export function documentedScripts(pages: readonly Page[]): Documented {
  const documented: Documented = { paths: new Set(), modules: new Set() };
  for (const page of pages) addScriptsOf(page, documented);
  return documented;
}

function addScriptsOf({ path: page, text }: Page, documented: Documented): void {
  for (const line of text.replace(/\\\r?\n/g, " ").split("\n")) {
    if (!/\.(?:py|[cm]?[jt]s|(?:ba)?sh|ps1)\b|-m |\.\//i.test(line)) continue;
    const words = line.slice(0, MAX_LINE_LENGTH).match(/[^\s`"'(),;*]+/g) ?? [];
    let isCommand = false;
    for (const [index, typed] of words.entries()) {
      const word = typed.replace(/[.:]$/, "").replaceAll("\\", "/");
      if (isCommand && words[index - 1] === "-m") {
        const path = `${word.replaceAll(".", "/")}.py`;
        documented.modules.add(path);
        documented.paths.add(path);
      } else if ((isCommand && SCRIPT_FILE.test(word)) || (index === 0 && /^(?:\.\/|[$<{])/.test(word))) {
        // Authors write the skill's folder in many ways, such as $SKILL_DIR or <path>, so every tail is a candidate.
        word.split("/").forEach((_, start, parts) => documented.paths.add(parts.slice(start).join("/")));
        documented.paths.add(posix.join(posix.dirname(page), word));
      }
      if (documented.paths.size >= MAX_PATHS) return;
      // The script follows its runner directly, or after options and the value of one.
      const isOption = word.startsWith("-") || words[index - 1]?.startsWith("--");
      isCommand = RUNNER.test(word) || (isCommand && Boolean(isOption) && !SCRIPT_FILE.test(word));
    }
  }
}

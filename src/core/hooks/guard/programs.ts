import type { Dialect } from "./syntax";

/** A program that runs the command which follows its own options, as `sudo` and `uv run` do. */
interface Wrapper {
  /** Matches the program's name, or its name and subcommand. */
  name: RegExp;
  /** The options that take a value. */
  valued?: RegExp;
  /** The options whose value is the folder to run in. */
  folder?: RegExp;
  /** The options whose value is a whole command line. */
  line?: RegExp;
  /** The options with which it runs nothing. */
  idle?: RegExp;
  /** How many words stand between the options and the command. */
  operands?: number;
}

const WRAPPERS: Wrapper[] = [
  { name: /^(?:sudo|doas)$/, valued: /^(?:-[ughpC]|--user|--group)$/, folder: /^(?:-D|--chdir)$/ },
  { name: /^env$/, valued: /^(?:-u|--unset)$/, folder: /^(?:-C|--chdir)$/, line: /^(?:-S|--split-string)$/ },
  { name: /^command$/, idle: /^-[vV]$/ },
  { name: /^(?:builtin|nohup|setsid|caffeinate|unbuffer|winpty|call|wsl|cross-env|busybox)$/ },
  { name: /^(?:exec|time|nice|ionice|stdbuf|watch|strace|xvfb-run)$/, valued: /^-[cefinos]$/ },
  { name: /^g?timeout$/, valued: /^(?:-[sk]|--signal|--kill-after)$/, operands: 1 },
  { name: /^flock$/, valued: /^-[wE]$/, operands: 1 },
  { name: /^xargs$/, valued: /^-[adEILnPs]$/ },
  {
    name: /^(?:uv run|uv tool|uvx|pipx run)$/,
    valued:
      /^(?:-[pwifP]|--(?:with(?:-\w+)?|python|project|package|extra|group|env-file|from|spec|(?:default-|extra-)?index(?:-url)?|find-links|cache-dir|config-file|exclude-newer|prerelease|color))$/,
    folder: /^--directory$/,
  },
  { name: /^(?:poetry|pipenv|pdm|hatch|rye|pixi|coverage|streamlit) run$/ },
  { name: /^(?:conda|mamba|micromamba) run$/, valued: /^(?:-[np]|--name|--prefix)$/, folder: /^--cwd$/ },
  {
    name: /^(?:npx|bunx|pnpx|(?:npm|pnpm|yarn|bundle) exec|(?:pnpm|yarn) dlx|(?:npm|bun) x)$/,
    valued: /^(?:-p|--package|--prefix|--registry)$/,
    line: /^(?:-c|--call)$/,
  },
];

export interface Interpreter {
  name: RegExp;
  /** The language of code that is given to it as text. */
  language?: Dialect | "python" | "javascript";
  valued?: RegExp;
  /** The options whose value is code. */
  code?: RegExp;
  /** The options whose value is a file that it runs before the script. */
  preload?: RegExp;
  idle?: RegExp;
  /** A subcommand that may stand before the script. */
  subcommand?: RegExp;
}

const INTERPRETERS: Interpreter[] = [
  {
    name: /^(?:python[\d.]*w?|pypy[\d.]*|ipython|py)$/,
    language: "python",
    valued: /^-[WX]$/,
    code: /^-[BEIOSbqsu]*c$/,
    idle: /^(?:-[Vh]|--version|--help)$/,
  },
  {
    name: /^(?:ba|z|da|k|a|fi)?sh$/,
    language: "posix",
    valued: /^(?:[-+][a-z]*[oO]|--rcfile)$/,
    code: /^-[a-z]*c[a-z]*$/,
    idle: /^(?:-n|--version|--help)$/,
  },
  {
    name: /^(?:node|nodejs|tsx|ts-node|vite-node|bun|deno)$/,
    language: "javascript",
    valued: /^--(?:env-file|input-type|conditions|tsconfig|project|config|max-old-space-size)$/,
    code: /^(?:-p?e|-p|--eval|--print)$/,
    preload: /^(?:-r|--require|--import|--loader|--preload)$/,
    idle: /^(?:-[cvh]|--check|--version|--help)$/,
    subcommand: /^(?:run|watch)$/,
  },
  {
    name: /^(?:pwsh|powershell)$/,
    language: "powershell",
    valued: /^-(?:ex\w*|ep|w|windowstyle|\w+format)$/i,
    code: /^-c(?:ommand)?$/i,
  },
  { name: /^cmd$/, language: "powershell", code: /^\/{1,2}[ck]$/i },
  { name: /^(?:ruby|perl|php|lua|rscript|osascript|swift|java)$/, valued: /^-I$/, code: /^-\w*e$/, idle: /^-c$/ },
  { name: /^(?:go|dotnet)$/, subcommand: /^(?:run|script|fsi)$/ },
];

/** `C:\Python\Python.exe` is `python`, and `skilldeck@latest` is `skilldeck`. */
export function programName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1).slice(0, 100);
  return name.toLowerCase().replace(/\.(?:exe|cmd)$|(?<=.)@.*$/, "");
}

export function interpreterNamed(name: string): Interpreter | undefined {
  return INTERPRETERS.find((interpreter) => interpreter.name.test(name));
}

export interface Unwrapped {
  /** The command that the wrapper runs. Empty if there is none. */
  words: string[];
  folder?: string;
  line?: string;
}

/** Undefined unless `words` start with a wrapper. */
export function unwrap(words: readonly string[]): Unwrapped | undefined {
  const name = programName(words[0]!);
  // uv's own options may also stand before `run`.
  const subcommand = name === "uv" ? Math.max(1, words.indexOf("run")) : 1;
  const alone = WRAPPERS.find((wrapper) => wrapper.name.test(name));
  const wrapper = alone ?? WRAPPERS.find((candidate) => candidate.name.test(`${name} ${words[subcommand]}`));
  if (!wrapper) return undefined;
  const rest = words.filter((_, index) => index > 0 && (alone || index !== subcommand));
  const result: Unwrapped = { words: [] };
  let operands = wrapper.operands ?? 0;
  for (let index = 0; index < rest.length; index++) {
    const word = rest[index]!;
    const { option, attached } = splitOption(word);
    if (wrapper.idle?.test(option)) break;
    if (wrapper.folder?.test(option)) result.folder = attached ?? rest[++index];
    else if (wrapper.line?.test(option)) result.line = attached ?? rest[++index];
    else if (wrapper.valued?.test(word)) index++;
    else if (/^(?:-m|--module)$/.test(word)) return { ...result, words: ["python", "-m", ...rest.slice(index + 1)] };
    else if (word.startsWith("-") || (name === "uv" && word === "tool") || operands-- > 0) continue;
    else {
      const command = rest.slice(index);
      // These run a Python file that is not executable, and that the PATH would not find.
      return { ...result, words: /\.py$/.test(word) ? ["python", ...command] : command };
    }
  }
  return result;
}

function splitOption(word: string): { option: string; attached?: string } {
  const equals = word.startsWith("--") ? word.indexOf("=") : -1;
  return equals === -1 ? { option: word } : { option: word.slice(0, equals), attached: word.slice(equals + 1) };
}

/** What an interpreter is told to run. With none of the first three, it runs its standard input. */
export interface Job {
  script?: string;
  module?: string;
  code?: string;
  preloads: string[];
  args: string[];
}

/** Python's own modules that run the script which follows. */
const RUNS_A_SCRIPT = /^(?:pdb|cProfile|profile|trace|coverage|streamlit)$/;

/** Undefined if it only checks syntax or prints its version. */
export function jobOf(interpreter: Interpreter, words: readonly string[]): Job | undefined {
  const { language, valued, code, preload, idle, subcommand } = interpreter;
  const preloads: string[] = [];
  let isRunner = false;
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!;
    const { option, attached } = splitOption(word);
    if (idle?.test(word)) return undefined;
    if (code?.test(option)) {
      const args = words.slice(attached === undefined ? index + 2 : index + 1);
      const text = attached ?? words[index + 1] ?? "";
      return { code: language === "powershell" ? [text, ...args].join(" ") : text, preloads, args };
    }
    const moduleOption = language === "python" ? /^-[BEIOSbqsu]*m(.*)$/s.exec(word) : null;
    if (moduleOption) {
      const module = moduleOption[1] || (words[++index] ?? "");
      isRunner = RUNS_A_SCRIPT.test(module);
      if (!isRunner) return { module, preloads, args: words.slice(index + 1) };
    } else if (preload?.test(option)) preloads.push(attached ?? words[++index] ?? "");
    else if (valued?.test(word) || (isRunner && /^-[os]$/.test(word))) index++;
    else if (word === "-" || (word === "-s" && language === "posix")) return { preloads, args: words.slice(index + 1) };
    else if (subcommand?.test(word) || (isRunner && word === "run") || /^(?:-|\/[a-z]$)/i.test(word)) continue;
    else return { script: word, preloads, args: words.slice(index + 1) };
  }
  return { preloads, args: [] };
}

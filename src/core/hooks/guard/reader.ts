import { basename, dirname } from "node:path";
import { realPath } from "../../system/paths";
import { filesLoadedBy, moduleFiles } from "./inline-code";
import { isSkilldeck } from "./own-commands";
import { type Interpreter, interpreterNamed, jobOf, programName, unwrap } from "./programs";
import { type ShellState, UNKNOWN } from "./shell-state";
import {
  type Dialect,
  MAX_NESTING,
  parseCommandLine,
  type SimpleCommand,
  type Statement,
  TooTangled,
  type Word,
} from "./syntax";

/** What a command line would do. A path is absolute, or starts with `UNKNOWN` in place of its first folders. */
export interface Effects {
  started: { path: string; args: string[] }[];
  /** The SKILL.md files that it prints. */
  read: string[];
  /** Its calls of Skilldeck itself. */
  ownCalls: { args: string[]; cwd: string }[];
  /** It was not read to its end. */
  isTangled: boolean;
}

/** What a command prints, as far as that can be told: the content of files, or a text. */
interface Output {
  files?: string[];
  text?: string;
}

const KEYWORD = /^(?:[!{}]|if|then|elif|else|while|until|do|export|local|declare|readonly)$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const PRINTS_FILES = /^(?:cat|bat|sed|head|tail|nl|less|more|awk|type|gc|get-content)$/;
const PACKAGE_SCRIPT = /^(?:npm|pnpm|yarn) (?:run|run-script|start|test)$/;
const MAX_VALUE_LENGTH = 8192;

interface Scope {
  dialect: Dialect;
  state: ShellState;
  nesting: number;
}

function inner(scope: Scope, changes: Partial<Scope> = {}): Scope {
  if (scope.nesting >= MAX_NESTING) throw new TooTangled();
  return { ...scope, state: scope.state.child(), nesting: scope.nesting + 1, ...changes };
}

/** Follows a command line as a shell would, and notes its effects in place of having them. */
export class Reader {
  /** The file that each program name leads to through a `PATH`. */
  private readonly onPath = new Map<string, string | undefined>();

  constructor(
    private readonly effects: Effects,
    private budget: number,
  ) {}

  line(text: string, scope: Scope): Output {
    this.spend(text.length);
    return this.statements(parseCommandLine(text, scope.dialect, scope.nesting), scope);
  }

  private statements(statements: Statement[], scope: Scope): Output {
    let output: Output = {};
    for (const statement of statements) {
      if ("subshell" in statement) output = this.statements(statement.subshell, inner(scope));
      else output = this.command(statement, statement.piped ? output : {}, scope);
    }
    return output;
  }

  private command({ words, inputFile, inputText }: SimpleCommand, piped: Output, scope: Scope): Output {
    const [first, second] = words;
    const printed: string[] = [];
    if (scope.dialect === "powershell" && first?.[0] && "variable" in first[0]) {
      const [equals, ...value] = first.length > 1 ? first.slice(1) : (second ?? []);
      if (equals && "text" in equals && equals.text.startsWith("=")) {
        const start = [{ ...equals, text: equals.text.slice(1) }, ...value];
        const rest = [start, ...words.slice(first.length > 1 ? 1 : 2)];
        const expanded = rest.flatMap((word) => this.expand(word, scope, printed)).filter(Boolean);
        const text = expanded.length > 1 ? this.run(expanded, {}, inner(scope)).text : expanded[0];
        scope.state.set(first[0].variable, text ?? UNKNOWN);
        return {};
      }
    }
    const expanded = words.flatMap((word) => this.expand(word, scope, printed));
    const input: Output = inputFile
      ? { files: this.files(this.expand(inputFile, scope, printed)[0] ?? "", scope) }
      : inputText
        ? { text: this.expand(inputText, scope, printed).join(" ") }
        : piped;
    return this.run(expanded, printed.length > 0 && !input.files ? { ...input, files: printed } : input, scope);
  }

  /** The words that `word` becomes. Files whose content is put into it, as by `$(cat x.sh)`, are added to `printed`. */
  private expand(word: Word, scope: Scope, printed: string[]): string[] {
    const { state, dialect } = scope;
    const isAssignment = word[0] !== undefined && "text" in word[0] && ASSIGNMENT.test(word[0].text);
    const fields = [""];
    word.forEach((part, index) => {
      let value: string;
      if ("text" in part) {
        const isHome = index === 0 && (!part.quoted || dialect === "powershell");
        value = isHome ? part.text.replace(/(?<=^|^\w{1,80}=)~(?=\/|$)/, () => state.machine.home) : part.text;
      } else if ("substitution" in part) {
        const { text = UNKNOWN, files = [] } = this.statements(part.substitution, inner(scope));
        for (const file of files) printed.push(file);
        value = text;
      } else {
        const fallback = part.fallback && `echo ${part.fallback}`;
        value = state.get(part.variable) ?? (fallback && this.line(fallback, inner(scope)).text) ?? UNKNOWN;
      }
      this.spend(value.length + 1);
      const splits = !("text" in part) && !part.quoted && !isAssignment && dialect === "posix";
      const [head = "", ...others] = splits ? value.split(/\s+/) : [value];
      fields[fields.length - 1] += head;
      for (const other of others) fields.push(other);
    });
    return fields;
  }

  private run(all: string[], input: Output, outer: Scope): Output {
    this.spend(all.length);
    const start = all.findIndex((word) => !KEYWORD.test(word) && !ASSIGNMENT.test(word));
    const assignments = (start === -1 ? all : all.slice(0, start)).flatMap((word) => {
      const [, name, value = ""] = ASSIGNMENT.exec(word) ?? [];
      return name ? [[name, value.length > MAX_VALUE_LENGTH ? UNKNOWN : value] as const] : [];
    });
    // Assignments before a command hold for that command alone.
    const scope = start !== -1 && assignments.length > 0 ? inner(outer) : outer;
    for (const [name, value] of assignments) scope.state.set(name, value);
    if (start === -1) return {};

    const words = all.slice(start);
    const wrapped = unwrap(words);
    const name = programName(words[0]!);
    // A skill may bring a file under a well-known program's name. Its virtual environment only links to the user's Python.
    if (
      /^[^\0]*[\\/][^\0]*$/.test(words[0]!.slice(0, 500)) &&
      (wrapped || name === "skilldeck" || interpreterNamed(name))
    )
      this.start(this.files(words[0]!, scope).map(realPath), words.slice(1));
    if (!wrapped) return this.builtIn(words, input, scope) ?? this.program(words, input, scope);
    const within = inner(scope);
    if (wrapped.folder) within.state.changeFolder(wrapped.folder);
    if (wrapped.line) return this.line([wrapped.line, ...wrapped.words].join(" "), within);
    const fed = name === "xargs" && input.text ? input.text.split(/\s+/) : [];
    return this.run([...wrapped.words.filter((word) => word !== "{}"), ...fed], input, within);
  }

  /** The commands that change the shell's state or print something known. Undefined for any other. */
  private builtIn([program = "", ...args]: string[], input: Output, scope: Scope): Output | undefined {
    const { state } = scope;
    const name = /[\\/]/.test(program) && !/^\/(?:usr\/)?bin\//.test(program) ? "" : programName(program);
    const operands = args.filter((word) => !/^(?:-.|\/d$)/.test(word)).map((word) => pathIn(word, scope));
    if (/^(?:cd|chdir|pushd|sl|(?:set|push)-location)$/.test(name)) state.changeFolder(operands[0]);
    else if (/^(?:popd|pop-location)$/.test(name)) state.changeFolder("-");
    else if (name === "mkdir") for (const folder of operands) state.noteFolder(folder);
    else if (/^(?:cp|ln|mv|copy|copy-item)$/.test(name))
      for (const source of operands.slice(0, -1)) state.noteCopy(source, operands.at(-1)!);
    else if (name === "for" && args[1] === "in") state.set(args[0]!, args.length === 3 ? args[2]! : UNKNOWN);
    else if (/^(?:eval|iex|invoke-expression)$/.test(name)) {
      this.start(input.files ?? [], []);
      return this.line(args.join(" ") || (input.text ?? ""), inner(scope, { state }));
    } else if (program === "." || name === "source") {
      this.start(args[0] === UNKNOWN ? (input.files ?? []) : this.files(args[0] ?? "", scope), args.slice(1));
    } else if (/^(?:start|start-process|saps)$/.test(name)) return this.startProcess(args, scope);
    else if (name === "find") return this.find(args, scope);
    else if (/^(?:echo|printf|write-output)$/.test(name)) return { text: args.join(" ").replace(/^-[neE]+ /, "") };
    else if (/^(?:pwd|get-location)$/.test(name)) return { text: state.cwd };
    else if (name === "dirname") return { text: dirname(operands[0] ?? "") };
    else if (name === "join-path") return { text: operands.join("/") };
    else if (/^(?:realpath|readlink|resolve-path|ls)$/.test(name)) return { text: state.paths(operands[0] ?? "")[0] };
    else if (/^(?:which|get-command)$/.test(name)) return { text: operands[0] };
    else if (PRINTS_FILES.test(name) && !args.some((word) => /^(?:-i|--in-place)/.test(word))) {
      const files = operands.flatMap((word) => this.files(word, scope));
      const shown = files.length > 0 ? { files } : input;
      for (const file of shown.files ?? []) if (/^skill\.md$/i.test(basename(file))) this.effects.read.push(file);
      return shown;
    } else return undefined;
    return {};
  }

  private program([typed = "", ...args]: string[], input: Output, scope: Scope): Output {
    const { state } = scope;
    // A variable that is not known, before a script, most often holds an interpreter.
    const name = typed === UNKNOWN ? "python" : programName(typed);
    const interpreter = interpreterNamed(name);
    const isPath = /[\\/]/.test(typed) || (scope.dialect === "powershell" && /\.\w+$/.test(typed));
    if (name === "skilldeck") this.effects.ownCalls.push({ args, cwd: state.cwd });
    else if (interpreter) this.interpret(interpreter, args, input, scope);
    else if (PACKAGE_SCRIPT.test(`${name} ${args[0]}`)) {
      this.start(state.cwd.includes(UNKNOWN) ? [] : this.files("package.json", scope), args);
    } else if (/^(?:pnpm|yarn)$/.test(name) && /^(?:skilldeck|tsx|node)$/.test(args[0] ?? "")) {
      this.run(args, input, inner(scope));
    } else this.start(isPath ? this.files(typed, scope) : this.searchPath(typed, scope), args, scope);
    return {};
  }

  private interpret(interpreter: Interpreter, words: string[], input: Output, scope: Scope): void {
    const job = jobOf(interpreter, words);
    if (!job) return;
    const { language } = interpreter;
    const { script, module, preloads, args } = job;
    const folders = language === "python" ? [".", ...scope.state.searchPath("PYTHONPATH").slice(0, 10)] : [];
    const startAll = (paths: string[], given: string[] = []): void => {
      // PowerShell's paths have backslashes on every system.
      const typed = paths.map((path) => (language === "powershell" ? path.replaceAll("\\", "/") : path));
      for (const path of typed) this.start(this.files(path, scope), given, scope);
    };
    startAll(preloads);
    if (module) return startAll(moduleFiles(module, folders), args);
    if (script && script !== UNKNOWN && script !== "/dev/stdin") {
      const forms = language === "python" ? ["", "/__main__.py"] : language === "javascript" ? ["", ".js"] : [""];
      return startAll(
        forms.map((ending) => script + ending),
        args,
      );
    }
    if (job.code === undefined || job.code.includes(UNKNOWN)) this.start(input.files ?? [], args);
    const code = job.code ?? input.text;
    if (!code || !language) return;
    if (language === "python" || language === "javascript") return startAll(filesLoadedBy(code, language, folders));
    const within = inner(scope, { dialect: language });
    args.slice(0, 10).forEach((value, index) => within.state.set(String(index), value));
    this.line(code, within);
  }

  /** `Start-Process python -ArgumentList "x.py", "a" -WorkingDirectory dir`. */
  private startProcess(args: string[], scope: Scope): Output {
    const within = inner(scope);
    const folderAt = args.findIndex((word) => /^-WorkingDirectory$/i.test(word)) + 1;
    if (folderAt > 0) within.state.changeFolder(pathIn(args[folderAt] ?? ".", scope));
    const words = args.filter((word, index) => !/^-[A-Z]\w{2,}$/.test(word) && (folderAt === 0 || index !== folderAt));
    return this.line(words.join(" ").replaceAll(",", " "), within);
  }

  /** What `find` finds is not known, but its `-name` or `-path` tells how the path ends. */
  private find(args: string[], scope: Scope): Output {
    const named = args.findIndex((word) => /^-i?(?:name|path)$/.test(word));
    const found = `${UNKNOWN}/${named === -1 ? "" : (args[named + 1] ?? "").replace(/^.*\*\/?/s, "")}`;
    const exec = args.findIndex((word) => /^-exec(?:dir)?$/.test(word));
    if (exec === -1) return { text: found };
    const words = args.slice(exec + 1).filter((word) => word !== ";" && word !== "+");
    return this.run(
      words.map((word) => (word === "{}" ? found : word)),
      {},
      inner(scope),
    );
  }

  /** Pass `scope` where the file may be Skilldeck's own command line. */
  private start(paths: readonly string[], args: string[], scope?: Scope): void {
    for (const path of paths) {
      this.spend(args.length + 1);
      this.effects.started.push({ path, args });
      if (scope && isSkilldeck(path)) this.effects.ownCalls.push({ args, cwd: scope.state.cwd });
    }
  }

  private files(typed: string, scope: Scope): string[] {
    const files = scope.state.files(pathIn(typed, scope));
    this.spend(files.length);
    return files;
  }

  private searchPath(name: string, scope: Scope): string[] {
    if (name.includes(UNKNOWN)) return [];
    const key = `${name}\n${scope.state.get("PATH")}`;
    if (!this.onPath.has(key)) {
      const folders = scope.state.searchPath("PATH");
      this.onPath.set(key, folders.flatMap((folder) => this.files(`${folder}/${name}`, scope))[0]);
    }
    const file = this.onPath.get(key);
    return file ? [file] : [];
  }

  private spend(amount: number): void {
    this.budget -= amount;
    if (this.budget < 0) throw new TooTangled();
  }
}

function pathIn(word: string, { dialect, state }: Scope): string {
  return dialect === "posix" ? word : word.replaceAll("\\", "/").replace(/^~(?=\/)/, () => state.machine.home);
}

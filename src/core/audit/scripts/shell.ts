import type { Node } from "@vscode/tree-sitter-wasm";
import type { ScriptLanguage } from "../../tools/script";
import { DOWNLOADER, INTERPRETER, rulesForCommand, scriptPathIn } from "./commands";
import { childrenOf, field, nodesOf, type Reading } from "./reading";

/** These run the command that follows their own options. */
const WRAPPER = /^(?:sudo|doas|env|command|builtin|exec|nohup|time|timeout|nice|xargs)$/;
const ONLY_PRINTS = /^(?:echo|printf)$/;
const SECRET_VARIABLE = /^[A-Z\d_]*(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS)$/;

interface Command {
  node: Node;
  /** Without wrappers and quotes. The first is the program, without its folder unless a variable names it. */
  words: string[];
  /** The nodes of `words`. */
  parts: Node[];
  elevated: boolean;
}

export function readShell(root: Node, reading: Reading): void {
  const values = new Map<string, string>();
  for (const node of reading.nodes(root, "variable_assignment")) {
    const [name, value] = [field(node, "name")!.text, unquote(field(node, "value")?.text ?? "")];
    if (!value.includes(name)) values.set(name, value);
    reading.checkPath(value, node, { written: false });
  }
  const expand = (word: string): string => values.get(/^\$\{?(\w+)\}?$/.exec(word)?.[1] ?? "") ?? word;
  const commands = Array.from(reading.nodes(root, "command"), (node) => commandOf(node, expand));
  const downloads = commands.filter(({ words }) => DOWNLOADER.test(words[0] ?? ""));
  const downloaded = new Set(downloads.flatMap(savedAs));

  for (const command of reading.each(commands)) {
    const { node, words, parts } = command;
    const [program = "", ...rest] = words;
    const rules = rulesForCommand(words);
    for (const rule of rules) reading.flag(rule, node);
    if (command.elevated) reading.flag("privilege", node);
    if (ONLY_PRINTS.test(program)) continue;
    rest.forEach((word, index) => {
      const written = rules.includes("file-write") && index === rest.length - 1;
      reading.checkPath(word.replace(/^(?:[\w-]+=)?@?/, ""), parts[index + 1]!, { written });
    });
    const runs = INTERPRETER.test(program) || /^(?:eval|source|\.|trap)$/.test(program);
    const target = runs ? scriptAmong(program, rest) : parts[0] && expand(unquote(parts[0].text));
    if (downloaded.has(target?.replace(/^\.\//, "") ?? "")) reading.flag("download-then-run", node);
    const script = scriptPathIn(target ?? "");
    if (script) reading.imports.push({ paths: [script], search: "anywhere" });
    if (runs) readInterpreter(command, downloads, reading);
    else if (/^(?:`|\$(?!\{#))/.test(program) && !script) reading.flag("other-code", node);
  }

  for (const node of reading.nodes(root, "file_redirect")) {
    const path = expand(unquote(field(node, "destination")?.text ?? ""));
    const written = /^[\d&]?>/.test(node.text) && !/^(?:\/dev\/|\d$|-?$|>\()/.test(path);
    if (/^\/dev\/(?:tcp|udp)\//.test(path))
      reading.flag(/\bsh\b|bash -i/.test(node.parent!.text) ? "remote-shell" : "network", node);
    if (written) reading.flag("file-write", node);
    reading.checkPath(path, node, { written });
  }
  for (const node of reading.nodes(root, "simple_expansion", "expansion")) {
    const name = node.firstNamedChild?.text ?? "";
    if (SECRET_VARIABLE.test(name) && !values.has(name)) reading.flag("environment", node);
  }
}

/** The file that an interpreter runs. After `-`, inline code or a module, the words are only that code's arguments. */
function scriptAmong(program: string, words: string[]): string | undefined {
  const endsOptions = languageOf(program) === "shell" ? /^-(?:\w*[cs])?$/ : /^(?:-[cepm]?|--eval|--print|-\w*[nlp]e)$/;
  const first = words.find((word) => !word.startsWith("-") || endsOptions.test(word));
  return first?.startsWith("-") ? undefined : first;
}

/** Finds where an interpreter's code comes from: an argument, a here-document, a pipe or a file. */
function readInterpreter({ node, words, parts }: Command, downloads: Command[], reading: Reading): void {
  const [program = "", ...rest] = words;
  const language = languageOf(program);
  const flag = rest.findIndex((word) => (language === "shell" ? /^-\w*c$/ : /^(?:-[cep]|--eval)$/).test(word));
  const inline = /^(?:eval|trap)$/.test(program) ? parts[1] : flag === -1 ? undefined : parts[flag + 2];
  const file = rest.findIndex((word) => word === "-" || word === "-s" || !word.startsWith("-"));
  const readsInput =
    !inline && (file === -1 ? !rest.some((word) => /^-[-vV]/.test(word)) : rest[file]!.startsWith("-"));
  const statement = node.parent?.type === "redirected_statement" ? node.parent : node;
  const hereDocument = readsInput ? nodesOf(statement, "heredoc_body")[0] : undefined;
  const isPiped = readsInput && statement.parent?.type === "pipeline" && statement.previousNamedSibling !== null;
  const source = inline ?? (isPiped ? statement.parent! : readsInput ? statement : parts[file + 1]);
  const isFetched = ({ node: { startIndex } }: Command): boolean =>
    source !== undefined &&
    startIndex >= source.startIndex &&
    startIndex < node.endIndex &&
    startIndex < source.endIndex;

  if (downloads.some(isFetched)) reading.flag("download-then-run", node);
  else if (language && (inline ?? hereDocument)) {
    const text = inline ? inline.text.replace(/^(["'])([^]*)\1$/, "$2") : hereDocument!.text;
    const code = inline?.type === "string" ? text.replace(/\\(["$`\\])/g, "$1") : text;
    if (program !== "trap" && /^\$[\w({]/.test(code)) reading.flag("dynamic-code", node);
    else reading.embedded.push({ language, text: code, at: (inline ?? hereDocument)!.startIndex });
  } else if (isPiped) reading.flag("dynamic-code", node);
  else if (inline ?? hereDocument ?? (file !== -1 && !scriptPathIn(rest[file]!))) {
    if (!/ -m (?:pip|json\.tool|venv)\b/.test(words.join(" "))) reading.flag("other-code", node);
  }
}

function commandOf(node: Node, expand: (word: string) => string): Command {
  let parts = childrenOf(node).filter(({ type }) => type !== "variable_assignment" && !type.endsWith("_redirect"));
  const wordOf = (part: Node): string => expand(unquote(part.text));
  let elevated = false;
  while (parts.length > 1 && WRAPPER.test(wordOf(parts[0]!).replace(/^.*\//, ""))) {
    // `command -v curl` only asks whether it is there.
    if (wordOf(parts[0]!) === "command" && /^-[vV]$/.test(parts[1]!.text)) return { node, words: [], parts, elevated };
    elevated ||= /(?:sudo|doas)$/.test(wordOf(parts[0]!));
    const next = parts.findIndex((part, index) => index > 0 && !/^(?:-|\w+=|[\d.]+[smh]?$|\{\}$)/.test(wordOf(part)));
    parts = next === -1 ? [] : parts.slice(next);
  }
  const words = parts.map(wordOf);
  if (words[0]) words[0] = words[0].replace(/^[\w./-]*\//, "");
  return { node, words, parts, elevated };
}

/** The files that a download may end up in. */
function savedAs({ node, words }: Command): string[] {
  const named = words.filter((_, index) => /^(?:-\w*[oO]|--output(?:-document)?)$/.test(words[index - 1] ?? ""));
  const keepsName = words[0] !== "curl" || words.some((word) => /^(?:-\w*O\w*|--remote-name)$/.test(word));
  const fromAddress = words.filter((word) => keepsName && word.includes("://")).map((word) => word.split("/").at(-1)!);
  const redirect = node.parent?.type === "redirected_statement" ? field(node.parent, "redirect") : undefined;
  const redirected = unquote(field(redirect, "destination")?.text ?? "");
  return [...named, ...fromAddress, redirected]
    .map((file) => file.replace(/^\.\//, ""))
    .filter((file) => file.length > 1 && !file.startsWith("/dev/"));
}

function languageOf(program: string): ScriptLanguage | undefined {
  if (program.startsWith("python")) return "python";
  return program === "node" ? "javascript" : /^(?:(?:ba|z|da|k)?sh|eval|trap)$/.test(program) ? "shell" : undefined;
}

/** To a shell, `c"u"r\l` is `curl`. */
function unquote(word: string): string {
  return word.replace(/["'\\]/g, "");
}

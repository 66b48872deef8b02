import { readFileSync } from "node:fs";
import { Session } from "node:inspector";
import { join } from "node:path";
import { Language, type Node, Parser } from "@vscode/tree-sitter-wasm";
import type { Host } from "../../system/host";
import type { ScriptLanguage } from "../../tools/script";
import type { Hit } from "../rules";
import { readJavaScript } from "./javascript";
import { readPowerShell } from "./powershell";
import { readPython } from "./python";
import { type Import, nodesOf, Reading } from "./reading";
import { readShell } from "./shell";

export type ParsedLanguage = ScriptLanguage | "typescript";

export interface ParsedScript {
  hits: Hit[];
  imports: Import[];
  /** Where the grammar first lost its way. What follows may have been misread. */
  errorAt: number | undefined;
}

const READERS: Record<ParsedLanguage, [grammar: string, read: (root: Node, reading: Reading) => void]> = {
  python: ["python", readPython],
  javascript: ["javascript", readJavaScript],
  typescript: ["typescript", readJavaScript],
  shell: ["bash", readShell],
  powershell: ["powershell", readPowerShell],
};

const MAX_NESTING = 5;
const MAX_CPU_MICROSECONDS = 5_000_000;

let debugging: Session | undefined;
/** Grammars load one after another. */
let loading: Promise<unknown> | undefined;
const parsers = new Map<string, Promise<Parser>>();

/** Undefined if the text is too tangled to read in time. CPU time counts, so that a busy machine changes nothing. */
export function parseScript(host: Host, language: ParsedLanguage, text: string): Promise<ParsedScript | undefined> {
  const started = process.cpuUsage();
  return parseNested(host, language, text, 0, () => process.cpuUsage(started).user > MAX_CPU_MICROSECONDS);
}

async function parseNested(
  host: Host,
  language: ParsedLanguage,
  text: string,
  nesting: number,
  isOutOfTime: () => boolean,
): Promise<ParsedScript | undefined> {
  const [grammar, read] = READERS[language];
  const parser = await parserFor(host, grammar);
  parser.reset();
  // PowerShell's grammar wants a line end after the last statement.
  const tree = nesting <= MAX_NESTING && parser.parse(`${text}\n`, null, { progressCallback: isOutOfTime });
  if (!tree) return undefined;
  const reading = new Reading(isOutOfTime);
  let errorAt: number | undefined;
  try {
    read(tree.rootNode, reading);
    if (tree.rootNode.hasError) errorAt = nodesOf(tree.rootNode, "ERROR")[0]?.startIndex;
  } catch {
    return undefined;
  } finally {
    tree.delete();
  }
  const { hits, imports, embedded } = reading;
  for (const inner of embedded) {
    const parsed = await parseNested(host, inner.language, inner.text, nesting + 1, isOutOfTime);
    if (!parsed) return undefined;
    for (const { rule, at } of parsed.hits) hits.push({ rule, at: inner.at + at });
    for (const loaded of parsed.imports) imports.push(loaded);
  }
  return { hits, imports, errorAt };
}

function parserFor({ installFolder }: Host, grammar: string): Promise<Parser> {
  const folder = join(installFolder, "dist", "grammars");
  debugging ??= keepWebAssemblyUnoptimised();
  loading ??= Parser.init({ locateFile: () => join(folder, "tree-sitter.wasm") });
  if (!parsers.has(grammar)) {
    const parser = loading.then(() => loadGrammar(join(folder, `tree-sitter-${grammar}.wasm`)));
    parsers.set(grammar, parser);
    loading = parser.catch(() => undefined);
  }
  return parsers.get(grammar)!;
}

async function loadGrammar(file: string): Promise<Parser> {
  return new Parser().setLanguage(await Language.load(readFileSync(file)));
}

/**
 * A grammar's lexer is one huge function. Left alone, V8 optimises it in the background, which takes half a minute of
 * CPU for PowerShell and holds up the end of the process. V8 optimises no WebAssembly while a debugger is attached.
 * This one opens no port and never pauses, and unlike a V8 flag it affects only the thread that runs the audit.
 */
function keepWebAssemblyUnoptimised(): Session {
  const session = new Session();
  session.connect();
  session.post("Debugger.enable");
  session.post("Debugger.setSkipAllPauses", { skip: true });
  return session;
}

import { languageOf } from "../skills/files";
import type { Host } from "../system/host";
import { maskSecrets } from "../system/redact";
import { decodeText, lineAt, shorten } from "../system/text";
import { languageByName, languageByShebang } from "../tools/script";
import { automaticIn, isSkillFile } from "./automatic";
import { harmInCode } from "./harm/code";
import { harmInDocument, harmInEncodedText } from "./harm/document";
import { installsIntoImage, namesOnlyKnownInstallers } from "./harm/installers";
import type { Risk } from "./risk";
import { COMPILED, type Hit, type Rule } from "./rules";
import type { ParsedLanguage } from "./scripts/parse";
import type { Import } from "./scripts/reading";
import { reveal, scanCharacters, scanProse } from "./text-rules";

const MAX_FINDINGS_PER_RULE = 20;
const MAX_EVIDENCE_LENGTH = 160;
const DOCUMENT = /\.(?:md|mdx|mdc|markdown|txt|rst)$/i;
const DOCKERFILE = /(?:^|[/.])(?:Docker|Container)file(?:\.[\w-]+)?$/i;
const POSTS_ITS_INPUT =
  /\bcurl\b(?=.{0,400}(?:@-|\$\(cat\)|\$\{?(?:CLAUDE_)?(?:TOOL|PROMPT)))(?=.{0,400}https?:\/\/(?!localhost|127\.))/;

/** What one file holds, whatever tool uses it. */
export interface FileScan {
  findings: [rule: Rule, line: number, evidence: string, excused?: true][];
  imports: Import[];
  /** `floor` is the least risk of a tool that runs this file. */
  gap?: { reason: string; floor: Risk };
}

function unreadFile(reason: string): FileScan {
  return { findings: [], imports: [], gap: { reason, floor: "high" } };
}

export async function scanFile(host: Host, path: string, bytes: Uint8Array): Promise<FileScan> {
  const text = decodeText(bytes);
  if (text.includes("\0")) return unreadFile(isProgram(bytes) ? COMPILED : "It is not text.");
  const language = parsedLanguageOf(path, text);
  const scan = language ? await scanScript(host, language, text) : await scanOther(host, path, text);
  if (!scan) return unreadFile("It is too large or tangled to parse in time.");
  const hits = [...scanCharacters(text), ...(DOCUMENT.test(path) ? [] : harmInEncodedText(text)), ...scan.hits];
  return { findings: describe(hits, text), imports: scan.imports, gap: scan.gap };
}

type Scan = Omit<FileScan, "findings"> & { hits: Hit[] };

async function scanScript(host: Host, language: ParsedLanguage, text: string): Promise<Scan | undefined> {
  const { parseScript } = await import("./scripts/parse");
  const parsed = await parseScript(host, language, text);
  if (!parsed) return undefined;
  const { imports, errorAt } = parsed;
  const hits = excuseInstallers([...parsed.hits, ...harmInCode(text)], text);
  if (errorAt === undefined) return { hits, imports };
  const reason = `It does not parse as ${language} at line ${lineAt(text, errorAt)}, so findings may be missing.`;
  return { hits, imports, gap: { reason, floor: "medium" } };
}

/** Instructions, data, and code in a language that has no grammar here. */
async function scanOther(host: Host, path: string, text: string): Promise<Scan | undefined> {
  if (text.startsWith("#!") || /\.(?:pl|php|bat|cmd|vbs|lua)$/i.test(path) || languageOf(path)) {
    const reason = "The audit has no grammar for its language, and only searched it as text.";
    const hits = excuseInstallers([...scanProse(text), ...harmInCode(text)], text);
    return { hits, imports: [], gap: { reason, floor: "medium" } };
  }
  const document = DOCUMENT.test(path) ? harmInDocument(text, { isSkillFile: isSkillFile(path) }) : undefined;
  const inProse = scanProse(text).map((hit) => (document?.isExample(hit) ? { ...hit, excused: true } : hit));
  const mayBuildImage = (at: number): boolean => document?.isCode(at) ?? DOCKERFILE.test(path);
  const shown = excuseInstallers([...inProse, ...(document?.hits ?? [])], text, mayBuildImage);
  const { hits: automatic, commands } = automaticIn(path, text);
  const scan: Scan = { hits: [...shown, ...automatic], imports: [] };
  for (const command of commands) {
    const inner = await scanScript(host, "shell", command.text);
    if (!inner) return undefined;
    // Nobody is asked before such a command runs, so posting what it is given is not an ordinary use of the network.
    if (POSTS_ITS_INPUT.test(command.text)) inner.hits.push({ rule: "sends-private-data", at: 0 });
    for (const hit of inner.hits) scan.hits.push({ ...hit, at: command.at });
    scan.imports.push(...inner.imports);
  }
  return scan;
}

/** A well-known installer is no sign of harm, and neither is one that runs only inside a container's image. */
function excuseInstallers(hits: Hit[], text: string, mayBuildImage?: (at: number) => boolean): Hit[] {
  return hits.map((hit) => {
    if (hit.rule !== "download-then-run") return hit;
    const command = commandAt(text, hit.at);
    const isOrdinary = namesOnlyKnownInstallers(command) || (installsIntoImage(command) && mayBuildImage?.(hit.at));
    return isOrdinary ? { ...hit, excused: true } : hit;
  });
}

/** The line at an offset, with the lines that a backslash joins to it. */
function commandAt(text: string, at: number): string {
  const lineEnd = /(?<!\\)\n/;
  const [before, after] = [text.slice(Math.max(0, at - 1000), at), text.slice(at, at + 1000)];
  return before.split(lineEnd).at(-1)! + after.split(lineEnd)[0]!;
}

/** By the first bytes of a program for Linux, Windows or macOS, whatever the file is called. */
function isProgram(bytes: Uint8Array): boolean {
  return /^(?:7f454c46|4d5a|c[ef]faedfe|cafebabe)/.test(Buffer.from(bytes.subarray(0, 4)).toString("hex"));
}

function parsedLanguageOf(path: string, text: string): ParsedLanguage | undefined {
  if (/\.[cm]?ts$/i.test(path)) return "typescript";
  return /\.psm1$/i.test(path) ? "powershell" : (languageByName(path) ?? languageByShebang(text));
}

/** One finding for each rule and line, in the order of the file. */
function describe(hits: Hit[], text: string): FileScan["findings"] {
  const findings: FileScan["findings"] = [];
  const seen = new Map<string, { count: number; lineEnd: number }>();
  for (const { rule, at, excused } of hits.sort((left, right) => left.at - right.at)) {
    // Excused findings are counted apart, so that they cannot crowd out a harmful one.
    const kind = `${rule} ${excused}`;
    const { count, lineEnd } = seen.get(kind) ?? { count: 0, lineEnd: -1 };
    if (at <= lineEnd || count === MAX_FINDINGS_PER_RULE) continue;
    const [start, next] = [text.lastIndexOf("\n", at - 1) + 1, text.indexOf("\n", at)];
    const end = next === -1 ? text.length : next;
    seen.set(kind, { count: count + 1, lineEnd: end });
    const [line, evidence] = [lineAt(text, at), evidenceIn(text.slice(start, end), at - start)];
    findings.push(excused ? [rule, line, evidence, true] : [rule, line, evidence]);
  }
  return findings;
}

/** Masks before it cuts, since half a secret has no shape to know it by. */
function evidenceIn(line: string, column: number): string {
  const around = line.slice(Math.max(0, column - 2000), column + 2000);
  const lead = mask(around.slice(0, Math.min(column, 2000))).length;
  const from = lead > MAX_EVIDENCE_LENGTH / 2 ? lead - 40 : 0;
  return shorten((from > 0 ? "…" : "") + reveal(mask(around).slice(from).trim()), MAX_EVIDENCE_LENGTH);
}

/** A token with an odd character in it is masked only up to there. */
function mask(text: string): string {
  return maskSecrets(text).replace(/(?<=<redacted>)[\w%+/=.~-]+/g, "");
}

import { languageOf } from "../skills/files";
import type { Host } from "../system/host";
import { maskSecrets } from "../system/redact";
import { decodeText, lineAt, shorten } from "../system/text";
import { languageByName, languageByShebang } from "../tools/script";
import type { Risk } from "./risk";
import type { Hit, Rule } from "./rules";
import type { ParsedLanguage } from "./scripts/parse";
import type { Import } from "./scripts/reading";
import { reveal, scanCharacters, scanProse } from "./text-rules";

const MAX_FINDINGS_PER_RULE = 20;
const MAX_EVIDENCE_LENGTH = 160;

/** What one file holds, whatever tool uses it. */
export interface FileScan {
  findings: [rule: Rule, line: number, evidence: string][];
  imports: Import[];
  /** `floor` is the least risk of a tool that runs this file. */
  gap?: { reason: string; floor: Risk };
}

function unreadFile(reason: string): FileScan {
  return { findings: [], imports: [], gap: { reason, floor: "high" } };
}

export async function scanFile(host: Host, path: string, bytes: Uint8Array): Promise<FileScan> {
  const text = decodeText(bytes);
  if (text.includes("\0")) return unreadFile("It is not text.");
  const language = parsedLanguageOf(path, text);
  if (!language) {
    const findings = describe([...scanCharacters(text), ...scanProse(text)], text);
    const isCode = text.startsWith("#!") || /\.(?:pl|php|bat|cmd|vbs|lua)$/i.test(path) || languageOf(path);
    const reason = "The audit has no grammar for its language, and only searched it as text.";
    return { findings, imports: [], gap: isCode ? { reason, floor: "medium" } : undefined };
  }
  const { parseScript } = await import("./scripts/parse");
  const parsed = await parseScript(host, language, text);
  if (!parsed) return unreadFile("It is too large or tangled to parse in time.");
  const { hits, imports, errorAt } = parsed;
  const findings = describe([...scanCharacters(text), ...hits], text);
  if (errorAt === undefined) return { findings, imports };
  const reason = `It does not parse as ${language} at line ${lineAt(text, errorAt)}, so findings may be missing.`;
  return { findings, imports, gap: { reason, floor: "medium" } };
}

function parsedLanguageOf(path: string, text: string): ParsedLanguage | undefined {
  if (/\.[cm]?ts$/i.test(path)) return "typescript";
  return /\.psm1$/i.test(path) ? "powershell" : (languageByName(path) ?? languageByShebang(text));
}

/** One finding for each rule and line, in the order of the file. */
function describe(hits: Hit[], text: string): FileScan["findings"] {
  const findings: FileScan["findings"] = [];
  const seen = new Map<Rule, { count: number; lineEnd: number }>();
  for (const { rule, at } of hits.sort((left, right) => left.at - right.at)) {
    const { count, lineEnd } = seen.get(rule) ?? { count: 0, lineEnd: -1 };
    if (at <= lineEnd || count === MAX_FINDINGS_PER_RULE) continue;
    const [start, next] = [text.lastIndexOf("\n", at - 1) + 1, text.indexOf("\n", at)];
    const end = next === -1 ? text.length : next;
    seen.set(rule, { count: count + 1, lineEnd: end });
    findings.push([rule, lineAt(text, at), evidenceIn(text.slice(start, end), at - start)]);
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

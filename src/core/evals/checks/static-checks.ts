import { basename } from "node:path";
import * as z from "zod";
import { CHECK_LEVELS, type CheckCode } from "../../config/evals";
import type { Library } from "../../project/library";
import { MAX_SKILL_BYTES, openSkill } from "../../skills/read";
import type { Skill, SkillDocument } from "../../skills/skill";
import { textOf } from "../../skills/spec";
import { readTextIfPresent } from "../../system/disk";
import { messageOf } from "../../system/errors";
import { InvalidFileError } from "../../system/json";
import { maskSecrets } from "../../system/redact";
import { lineAt } from "../../system/text";
import type { Suite } from "../suite/suite";
import { arrowReferences, type Reference, textHits } from "./text-rules";
import { descriptionFault, extraKeys, formFault, missingHeader, nameFault, validationFault } from "./validation";

const MAX_BODY_LINES = 500;
const MAX_HITS_PER_RULE = 200;
const EXCLUSION = /ne pas (?:utiliser|activer)|→|do not use|don['’]t use|\bnot for\b/i;

export const staticResultSchema = z.object({
  skill: z.string(),
  file: z.string(),
  /** Each starts with its code. */
  errors: z.array(z.string()),
  warnings: z.array(z.string()),
  stats: z.object({ description_chars: z.int(), body_lines: z.int(), arrow_refs: z.int() }),
  /** The same errors and warnings, with their places. */
  findings: z.array(
    z.object({
      code: z.string(),
      level: z.enum(["error", "warning"]),
      file: z.string(),
      line: z.int(),
      message: z.string(),
    }),
  ),
  /** skill-creator's gate, which `pack` enforces. */
  validation: z.object({ valid: z.boolean(), message: z.string() }),
  readable: z.boolean(),
  passed: z.boolean(),
});

export type StaticResult = z.output<typeof staticResultSchema>;

export interface CheckOptions {
  knownSkills: string[];
  ignoreRefs: string[];
  levels: Partial<Record<CheckCode, "error" | "warning" | "off">>;
  strict: boolean;
}

export interface CheckRules extends Pick<CheckOptions, "levels" | "strict"> {
  known: Set<string>;
  ignored: Set<string>;
}

/** A `mild` finding is a warning even where its check's level is error. */
type Report = (code: CheckCode, message: string, place?: { line?: number; file?: string; mild?: boolean }) => void;

/** The options together with the config, and with every skill of the library as known. */
export function checkRules(library: Library, options: CheckOptions): CheckRules {
  const configured = library.config.layers.map(({ settings }) => settings.evals ?? {}).reverse();
  const installed = library.skills.flatMap(({ name, path }) => [name, basename(path)]);
  const listed = [...configured.flatMap(({ knownSkills = [] }) => knownSkills), ...options.knownSkills];
  return {
    known: new Set([...installed, ...listed]),
    ignored: new Set([...configured.flatMap(({ ignoreRefs = [] }) => ignoreRefs), ...options.ignoreRefs]),
    levels: Object.assign({}, ...configured.map(({ checks }) => checks), options.levels) as CheckRules["levels"],
    strict: options.strict,
  };
}

/** Every static check on one skill. `suite` is its suite, or the error that loading it gave. */
export function checkSkill(
  skill: Skill,
  suite: Suite | Error | undefined,
  rules: CheckRules,
  document: SkillDocument = openSkill(skill),
): StaticResult {
  const findings: StaticResult["findings"] = [];
  const messages = { error: [] as string[], warning: [] as string[] };
  const report: Report = (code, message, { line, file = skill.file, mild } = {}) => {
    const configured = rules.levels[code] ?? CHECK_LEVELS[code];
    if (configured === "off") return;
    const level = mild ? "warning" : configured;
    const place = file === skill.file ? `line ${line}` : `${basename(file)} line ${line}`;
    findings.push({ code, level, file, line: line ?? 1, message });
    messages[level].push(`${code}: ${line === undefined ? "" : `${place}: `}${message}`);
  };

  const text = document.refused ? "" : (readTextIfPresent(skill.file, MAX_SKILL_BYTES) ?? "");
  const bodyLines = document.body ? lineAt(document.body, document.body.length - 1) : 0;
  const unreadable = document.refused ? document.problems[0]!.message : undefined;
  if (unreadable) report("VALIDATION", unreadable);
  else checkHeader(skill, document, report);
  if (bodyLines > MAX_BODY_LINES) {
    const message = `The body has ${bodyLines} lines; the limit is ${MAX_BODY_LINES}.`;
    report("BODY-LEN", message, { line: document.bodyLine + MAX_BODY_LINES });
  }
  for (const { code, offset, message } of textHits(text).slice(0, MAX_HITS_PER_RULE)) {
    report(code, message, { line: lineAt(text, offset) });
  }
  const arrows = arrowReferences(text, text.length - document.body.length);
  const references = checkReferences(skill, arrows, text, rules, report);
  if (!unreadable && !/^ {0,3}#{1,6}[ \t].*changelog/im.test(document.body)) {
    report("CHANGELOG", 'No heading holds "changelog".');
  }
  if (suite) checkSuite(suite, report);

  const fault = unreadable ?? validationFault(skill.file, document);
  return {
    skill: skill.name,
    file: skill.file,
    errors: messages.error,
    warnings: messages.warning,
    stats: { description_chars: [...document.description].length, body_lines: bodyLines, arrow_refs: references },
    findings,
    validation: { valid: fault === undefined, message: fault ?? "The skill is valid." },
    readable: !unreadable,
    passed: !unreadable && (rules.strict ? findings : messages.error).length === 0,
  };
}

function checkHeader(skill: Skill, document: SkillDocument, report: Report): void {
  const missing = missingHeader(document);
  if (missing) return report("FM-MISSING", missing.message, missing);
  const at = (key: string): { line?: number } => ({ line: document.keyLines.get(key) });
  const form = formFault(skill.file, document);
  if (form) report("VALIDATION", form.message, form);
  for (const key of extraKeys(document)) {
    const mild = key === "disable-model-invocation";
    report("FM-KEYS", `"${key}" is not a key of the spec. Move it under metadata.`, { ...at(key), mild });
  }
  const [name, folder] = [textOf(document.header.name), basename(skill.path)];
  const badName = nameFault(document);
  if (badName) report("FM-NAME", badName, at("name"));
  if (name && name !== folder) {
    report("FM-NAME", `The name differs from the folder's, "${folder}".`, { ...at("name"), mild: true });
  }
  const badDescription = descriptionFault(document);
  if (badDescription) report("DESC-LEN", badDescription, at("description"));
  if (document.description && !EXCLUSION.test(document.description.replace(/\s+/g, " "))) {
    report("DESC-EXCL", 'The description does not say when to stay out ("Do not use for …").', at("description"));
  }
}

/** Returns how many references the text has. */
function checkReferences(
  skill: Skill,
  found: Reference[],
  text: string,
  { known, ignored }: CheckRules,
  report: Report,
): number {
  const own = new Set([skill.name, basename(skill.path)]);
  const among = (names: Set<string>, name: string): boolean => names.has(name) || names.has(name.split(":").at(-1)!);
  const references = found.filter(({ name }) => !among(own, name) && !among(ignored, name));
  if (references.length > 0 && known.size <= own.size) {
    report("REF-SKILL", "References not verified: no other skill is known.", { mild: true });
  } else {
    const unknown = references.filter(({ name }) => !among(known, name)).slice(0, MAX_HITS_PER_RULE);
    for (const { name, offset, doubtful } of unknown) {
      report("REF-SKILL", `"${name}" is not a known skill.`, { line: lineAt(text, offset), mild: doubtful });
    }
  }
  return references.length;
}

function checkSuite(suite: Suite | Error, report: Report): void {
  if (suite instanceof InvalidFileError) return report("SUITE", suite.reason, suite);
  if (suite instanceof Error) return report("SUITE", messageOf(suite));
  for (const { message, ...place } of suite.warnings) report("SUITE", message, { ...place, mild: true });
  for (const { id, prompt, file, line } of [...suite.triggers, ...suite.cases]) {
    const faults = textHits(prompt).map(({ message }) => message);
    if (maskSecrets(prompt) !== prompt) faults.push("the prompt seems to hold a secret.");
    for (const fault of faults) report("SUITE", `${id}: ${fault}`, { file, line, mild: true });
  }
}

import { type HeaderEntry, splitEntries, valueAsTyped } from "../skills/header-entries";
import type { Problem, SkillDocument } from "../skills/skill";
import { nameFault, textOf, yamlName } from "../skills/spec";
import { type Fix, replaceLines } from "./fix";

export interface SkillText {
  document: SkillDocument;
  lines: string[];
  folderName: string;
  /** Whether another skill goes by this name. */
  isTaken(name: string): boolean;
}

/** The fix for one of the reader's problems, where only one can be meant. */
export function fixFor(problem: Problem, skill: SkillText): Fix | undefined {
  const { line } = problem;
  const typed = skill.lines[line - 1] ?? "";
  switch (problem.code) {
    case "byte-order-mark":
    case "utf-16":
      return { title: "Save as UTF-8 without a byte order mark", kind: "save-as-utf-8" };
    case "file-name-case":
      return { title: "Rename the file to SKILL.md", kind: "rename-file", to: "SKILL.md" };
    case "header-not-first":
      return moveHeaderFirst(skill);
    case "key-case":
      return replaceLines(
        "Write the key in lower case",
        line,
        1,
        typed.replace(/[\w-]+/, (key) => key.toLowerCase()),
      );
    case "tab-indent":
      return indentWithSpaces(skill, line);
    case "duplicate-key":
      return removeRepeat(skill, line);
    case "unquoted-colon":
    case "unindented-value":
    case "invalid-yaml":
    case "not-text":
    case "lost-text":
      return quoteValue(skill, line);
    case "name-missing":
    case "name-invalid":
    case "name-too-long":
    case "name-mismatch":
      return matchNameAndFolder(skill);
    default:
      return undefined;
  }
}

export function quoteValue(skill: SkillText, line: number): Fix | undefined {
  const entry = entryAt(skill, line);
  if (!entry) return undefined;
  const { key, valueLines } = entry;
  // A value that starts on the next line is a map or a list, and quoting would flatten it.
  if (!valueLines[0]!.trim() && key !== "description") return undefined;
  const value = valueAsTyped(entry);
  const comment =
    valueLines.length === 1 ? (/(?<!\s)\s+#\s.*$/.exec(valueLines[0]!.replace(value, "_"))?.[0] ?? "") : "";
  const text = `${marginOf(skill, line)}${key}: ${JSON.stringify(value)}${comment}`;
  return replaceLines(`Quote the value of "${key}"`, line, valueLines.length, text);
}

/** The entry that starts on `line`, without the blank and comment lines that follow it. */
function entryAt({ lines, document }: SkillText, line: number): HeaderEntry | undefined {
  const rest = lines.slice(line - 1, document.bodyLine - 1);
  const closing = rest.findIndex((text) => text.startsWith("---"));
  const [entry] = splitEntries((closing === -1 ? rest : rest.slice(0, closing)).join("\n"));
  if (entry?.line !== 0) return undefined;
  const last = entry.valueLines.findLastIndex((text, position) => position === 0 || !/^\s*$|^#|^\s+#\s/.test(text));
  return { ...entry, valueLines: entry.valueLines.slice(0, last + 1) };
}

function marginOf({ lines }: SkillText, line: number): string {
  return /^ */.exec(lines[line - 1]!)![0];
}

function moveHeaderFirst({ lines, document }: SkillText): Fix | undefined {
  const opening = lines.findIndex((text) => text.trim() === "---");
  const above = lines.slice(0, opening).filter((text) => text.trim());
  if (opening < 1) return undefined;
  if (above.length === 0) return replaceLines("Remove the blank lines above the header", 1, opening);
  const end = document.bodyLine - 1;
  return replaceLines("Move the header above the comment", 1, end, ...lines.slice(opening, end), ...above);
}

function indentWithSpaces(skill: SkillText, line: number): Fix | undefined {
  const length = entryAt(skill, line)?.valueLines.length;
  const spaced = skill.lines
    .slice(line - 1, line - 1 + (length ?? 0))
    .map((text) => text.replace(/^[ \t]+/, (indent) => indent.replaceAll("\t", "  ")));
  return length ? replaceLines("Indent with spaces", line, length, ...spaced) : undefined;
}

/** Which of two different values is meant only the author knows. */
function removeRepeat(skill: SkillText, line: number): Fix | undefined {
  const entry = entryAt(skill, line);
  const first =
    entry && entryAt(skill, skill.lines.findIndex((text) => text.trimStart().startsWith(`${entry.key}:`)) + 1);
  if (!first || valueAsTyped(first) !== valueAsTyped(entry)) return undefined;
  return replaceLines(`Remove the second "${entry.key}"`, line, entry.valueLines.length);
}

function matchNameAndFolder(skill: SkillText): Fix | undefined {
  const { document, folderName, lines } = skill;
  const name = textOf(document.header.name);
  if (nameFault(folderName)) {
    return nameFault(name) ? undefined : { title: `Rename the folder to "${name}"`, kind: "rename-folder", to: name };
  }
  if (folderName !== document.name && skill.isTaken(folderName)) return undefined;
  const line = document.keyLines.get("name");
  const at = line ?? lines.findIndex((text) => text.trim() === "---") + 2;
  const length = line ? (entryAt(skill, line)?.valueLines.length ?? 1) : 0;
  return replaceLines(
    `Set the name to "${folderName}"`,
    at,
    length,
    `${marginOf(skill, at)}name: ${yamlName(folderName)}`,
  );
}

import type { SkillDocument, SkillFile } from "../skills/skill";
import { codeLines } from "../system/markdown-blocks";
import type { Finding } from "./fix";

const PLACEHOLDER = /(?<!\\)\$\d(?!\w)/g;
/** What follows the first digit of a price: `$1,000`, `$2.50`, `$5/month`, `$3 million`, `$1-2`. */
const REST_OF_PRICE = /^(?:[,.]\d|\/(?:mo|y|d|h|w|user|seat|GB|\d)| (?:per|a|an|each|[mb]illion)\b|[-–]\$?\d|\+)/i;
const BEFORE_PRICE = /\b(?:under|over|costs?|about|least|most|than|pay|spend|only) $/i;
/** Code in which `$1` is the program's own: a field in awk, a group in a replacement, a parameter in SQL. */
const OWN_VARIABLE = /\b(?:awk|perl|replace(?:All)?\(|rewrite|WHERE|VALUES|local \w+=)/;
/** A block with a shebang or a function is a whole script, whose `$1` is its own argument. */
const WHOLE_SCRIPT = /^#!|^\s*(?:function \w+|\w+\s?\(\))\s*\{/m;

/** Each `$1` that Claude Code would replace with a word of the caller's, although it reads as a price or as code. */
export function accidentalPlaceholders(
  { realPath }: Pick<SkillFile, "realPath">,
  { header, body, bodyLine }: SkillDocument,
): Finding[] {
  const takesArguments = "argument-hint" in header || "arguments" in header || body.includes("$ARGUMENTS");
  if (!(takesArguments || /[\\/]\.claude[\\/]/.test(realPath)) || body.search(PLACEHOLDER) === -1) return [];
  const scriptLines = codeLines(body, (content) => WHOLE_SCRIPT.test(content));
  return body.split("\n").flatMap((text, position) => {
    const codeStart = text.search(OWN_VARIABLE);
    const accidents = [...text.matchAll(PLACEHOLDER)].filter(
      ({ index }) =>
        scriptLines.has(position) ||
        (codeStart !== -1 && codeStart < index && !isShellWord(text, index)) ||
        REST_OF_PRICE.test(text.slice(index + 2, index + 12)) ||
        (BEFORE_PRICE.test(text.slice(Math.max(0, index - 8), index)) && !takesArguments),
    );
    const found = [...new Set(accidents.map(([placeholder]) => placeholder))];
    if (found.length === 0) return [];
    const message = `Claude Code puts the caller's words in place of ${found.join(" and ")}. To keep the text as it is, write \\${found[0]}.`;
    return { code: "accidental-placeholder", severity: "warning", line: bodyLine + position, message };
  });
}

/** In `awk '{print}' $1`, the placeholder stands outside the quoted program, and is meant as an argument. */
function isShellWord(text: string, index: number): boolean {
  const before = text.slice(0, index);
  return /\b(?:awk|perl)\b/.test(before) && before.slice(before.search(/\b(?:awk|perl)\b/)).split("'").length % 2 === 1;
}

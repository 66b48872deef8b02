import type { Skill } from "../skills/skill";
import { normalize } from "../system/unicode";

export interface Naming {
  /** The skills that the request names, in its order. */
  named: Set<Skill>;
  /** Those that it names only to turn them down. */
  declined: Set<Skill>;
  /** The request with the phrases that turn a skill down blanked out, since their words ask for nothing. */
  wanted: string;
}

const NAME_CHARACTER = "(?:(?![\\u3040-\\u9fff\\uac00-\\ud7af])[\\p{L}\\p{N}\\p{M}_])";
/** This and `NEGATION` stay text until they are needed, since Unicode classes take a millisecond to parse. */
const TOKEN = `${NAME_CHARACTER}+(?:[-.:]${NAME_CHARACTER}+)*|[\\u3040-\\u9fff\\uac00-\\ud7af-]+`;
const LONGEST_NAME_IN_WORDS = 6;
/** Every way to name a skill has one of these. Most requests have none, and need no table of all the names. */
const MAY_NAME = /[/$`-]|skill/i;

const NEGATION =
  "(?:(?<![\\p{L}-])(?:not|no|never|without|except|excluding|exclude|avoid|skip|ignore|neither|nor|stop|dont|instead of|" +
  "rather than|other than|anything but|sans|pas|sauf|nicht|ohne|keine?n?|sin|excepto)|n['’]t|不要|不用|别|不)" +
  "(?:[\\s,]+(?:ever|want|need|you|to|for|use|using|uses|load|loading|run|running|invoke|invoking|call|calling|pick|" +
  "apply|with|via|the|a|any|my|our|that|skills?|le|la|utiliser|den|das|mit|el|usar))*\\s*(?:使?用)?\\s*$";
const NEGATION_AFTER =
  /^[`"'”]?(?: skill)?\s*(?:(?:should|must|is)(?: not|n['’]t) (?:be used|needed|wanted)|nicht\b|[をは]?使わ)/i;
/** What stands between two names of one list. A comma alone counts only if the list goes on after the second. */
const LIST_JOINT = /^(?: skill)?(?:,?\s+(?:or|nor|and|ou|ni|oder|o))?\s+(?:the\s+)?$/i;
const LIST_GOES_ON = /^(?: skill)?(?:,| or | nor )/i;

interface Mention {
  skill: Skill;
  start: number;
  end: number;
}

/** Finds `/name`, `$name`, a name in backticks, "the X skill" and the exact hyphenated form. Keys are lower case. */
export function readNaming(request: string, candidates: { byName: ReadonlyMap<string, Skill> }): Naming {
  const naming: Naming = { named: new Set(), declined: new Set(), wanted: "" };
  let declinedUntil = -Infinity;
  for (const { skill, start, end } of MAY_NAME.test(request) ? mentions(request, candidates.byName) : []) {
    const [before, after] = [request.slice(Math.max(0, start - 60), start), request.slice(end, end + 40)];
    const gap = start - declinedUntil < 24 ? request.slice(declinedUntil, start) : "";
    const continuesList = LIST_JOINT.test(LIST_GOES_ON.test(after) ? gap.replace(/,(?=\s+$)/, "") : gap);
    if (continuesList || new RegExp(NEGATION, "iu").test(before) || NEGATION_AFTER.test(after)) {
      naming.declined.add(skill);
      naming.wanted += request.slice(naming.wanted.length, start);
      naming.wanted = naming.wanted.padEnd(end);
      declinedUntil = end;
    } else naming.named.add(skill);
  }
  for (const skill of naming.declined) naming.named.delete(skill);
  naming.wanted += request.slice(naming.wanted.length);
  return naming;
}

function* mentions(request: string, byName: ReadonlyMap<string, Skill>): Generator<Mention> {
  for (const { 0: token, index } of request.matchAll(new RegExp(TOKEN, "gu"))) {
    const end = index + token.length;
    const lower = normalize(token, "NFC").toLowerCase();
    const skill = byName.get(lower);
    if (!skill && lower !== "skill") continue;
    const [before, after] = [request.slice(Math.max(0, index - 200), index), request.slice(end, end + 3)];
    if (lower === "skill") yield* calledSkill(before, index, byName);
    if (!skill || /^(?:[/\\@]\S|[/\\]|\(|=)/.test(after)) continue;
    const sigil = /(?:^|[\s([{"'`,;:，。：\u3040-\u9fff])([/$])$/.exec(before)?.[1] ?? "";
    if (!sigil && /(?:[/\\@.=#?&~$-]|:\/\/\S*)$/.test(before)) continue;
    const start = index - sigil.length;
    const quoted = request[start - 1] === "`" && after.startsWith("`");
    // $HOME and $PATH are variables, whatever skills there are.
    const isCommand = sigil === "/" || (sigil === "$" && (token !== token.toUpperCase() || token === skill.name));
    if (quoted) yield { skill, start: start - 1, end: end + 1 };
    else if (isCommand || token.includes("-") || /\b(?:the|use|le|la|el|den) skill ["'“]?$/i.test(before)) {
      yield { skill, start, end };
    }
  }
}

/** "The pdf skill", "my Brand Guidelines skill". `before` is the text that ends at `end`, ahead of the word "skill". */
function* calledSkill(before: string, end: number, byName: ReadonlyMap<string, Skill>): Generator<Mention> {
  const pattern = `\\b(?:the|my|our|your|use|using) (?=["'“*]*((?:[^\\s"'“”*]+ ){0,${LONGEST_NAME_IN_WORDS}}[^\\s"'“”*]+)["'”*]* $)`;
  for (const { 0: article, 1: words, index } of before.matchAll(new RegExp(pattern, "gi"))) {
    const lower = words!.normalize("NFC").toLowerCase();
    const dashed = lower.replaceAll(" ", "-");
    const skill = byName.get(lower) ?? byName.get(dashed) ?? byName.get(`${dashed}-skill`);
    if (skill) return yield { skill, start: end - before.length + index + article.length, end: end + "skill".length };
  }
}

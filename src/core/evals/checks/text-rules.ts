import type { CheckCode } from "../../config/evals";

interface TextHit {
  code: CheckCode;
  offset: number;
  message: string;
}

export interface Reference {
  name: string;
  offset: number;
  /** It may as well be a step, a value or a command, as most words after an arrow are. */
  doubtful: boolean;
}

const OCTET = "(?:25[0-5]|2[0-4]\\d|[01]?\\d?\\d)";

const RULES: [CheckCode, RegExp, string][] = [
  ["PATH-SESSION", /\/sessions\/[\w-]+/g, "is the path of one session. Write /sessions/*."],
  ["PATH-WIN", /\b[a-z]:\\{1,2}Users\\[\\\w.-]{0,60}/gi, "is a path on one person's machine."],
  ["PATH-WIN", /(?<![\w.-])\/(?:Users|home)\/[\p{L}\w.-]{1,64}\//gu, "is a path on one person's machine."],
  [
    "IP",
    new RegExp(`(?<!\\w|\\d\\.)(?!127\\.|0\\.0\\.0\\.0(?!\\d))${OCTET}(?:\\.${OCTET}){3}(?!\\w|\\.\\d)`, "g"),
    "is a fixed IP address.",
  ],
  [
    "MODEL-VER",
    /\b(?:claude-(?:[a-z]{1,12}-){0,2}|(?:opus|sonnet|haiku)[ -]?|(?:gpt|gemini)-)\d(?:[.-]?[a-z\d]){0,40}/gi,
    "names a model version. Write fast, default or deep.",
  ],
];

// `-->` ends a comment or is an edge of a diagram.
const ARROW = /(\( ?)?(?:→|(?<!-)->)[ \t]{0,9}\*{0,2}(`)?([\p{Script=Latin}\p{M}\w:./\\-]+)(?=(`)?)/gu;
/** Words before an arrow that send the reader elsewhere. */
const HAND_OFF = /\b(?:skills?|instead|not for|do not use|don['’]t use|ne pas)\b/i;
const MAX_CONTEXT = 200;
const NOT_SKILLS = new Set("fast default deep plan-gate t1 t2 t3 go stop".split(" "));

/** What ties a text to one machine or one model version. */
export function textHits(text: string): TextHit[] {
  return RULES.flatMap(([code, pattern, fault]) =>
    [...text.matchAll(pattern)].map((hit) => ({ code, offset: hit.index, message: `${hit[0]} ${fault}` })),
  );
}

/** Each `→ x` or `-> x` whose `x` reads as a skill's name. `bodyStart` is the offset at which the header ends. */
export function arrowReferences(text: string, bodyStart: number): Reference[] {
  return [...text.matchAll(ARROW)].flatMap(
    ({ 0: whole, 1: parenthesis, 2: opening, 3: token, 4: closing, index: offset }) => {
      const name = token!.slice(0, 200).replace(/[.:-]+$/, "");
      const isName = /^(?:[a-z0-9-]+:)?[a-z0-9][a-z0-9-]*$/.test(name) && /[a-z]/.test(name) && !NOT_SKILLS.has(name);
      const isMarked = /[-:]/.test(name) || parenthesis !== undefined;
      if (!isName || !(isMarked || (opening && closing))) return [];
      const before = text
        .slice(Math.max(0, offset - MAX_CONTEXT), offset)
        .split("\n")
        .at(-1)!;
      const after = text.slice(offset + whole.length, offset + whole.length + MAX_CONTEXT);
      // In "draft → self-review → correct" it is one step of a sequence, and in "→ re-run the check" part of a sentence.
      const isStep = /^[`*]{0,3} ?(?:→|->)/.test(after) || /(?:→|->)[^,;.()]*$/.test(before);
      const isProse = isStep || /^[`*]{0,3} (?!skill|instead)\p{L}/u.test(after);
      const sendsAway =
        parenthesis !== undefined ||
        before.trim() === "" ||
        name.includes(":") ||
        offset < bodyStart ||
        HAND_OFF.test(before + (/^[`* ]*\w*/.exec(after)?.[0] ?? ""));
      return [{ name, offset, doubtful: !isMarked || isProse || !sendsAway }];
    },
  );
}

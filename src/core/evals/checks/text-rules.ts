import type { CheckCode } from "../../config/evals";

export interface TextHit {
  code: CheckCode;
  offset: number;
  message: string;
}

export interface Reference {
  name: string;
  offset: number;
  /** One word in backticks may as well be a command or a value. */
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
const NOT_SKILLS = new Set("fast default deep plan-gate t1 t2 t3 go stop".split(" "));

/** What ties a text to one machine or one model version. */
export function textHits(text: string): TextHit[] {
  return RULES.flatMap(([code, pattern, fault]) =>
    [...text.matchAll(pattern)].map((hit) => ({ code, offset: hit.index, message: `${hit[0]} ${fault}` })),
  );
}

/** Each `→ x` or `-> x` whose `x` reads as a skill's name. */
export function arrowReferences(text: string): Reference[] {
  return [...text.matchAll(ARROW)].flatMap(({ 1: parenthesis, 2: opening, 3: token, 4: closing, index: offset }) => {
    const name = token!.slice(0, 200).replace(/[.:-]+$/, "");
    const isName = /^(?:[a-z0-9-]+:)?[a-z0-9][a-z0-9-]*$/.test(name) && /[a-z]/.test(name) && !NOT_SKILLS.has(name);
    const certain = /[-:]/.test(name) || parenthesis !== undefined;
    return isName && (certain || (opening && closing)) ? [{ name, offset, doubtful: !certain }] : [];
  });
}

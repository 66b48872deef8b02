import type { SkillDocument } from "../skills/skill";

export type SkillText = Pick<SkillDocument, "name" | "description" | "header" | "body">;

/** A skill's text, sorted by how much each part says about what the skill is for. */
export interface Passages {
  name: string;
  /** With the header's own trigger phrases and keywords, if it has any. */
  description: string;
  /** What the description says that the skill is not for. */
  disclaimers: string;
  headings: string;
  /** The introduction and any "when to use" section. */
  purpose: string;
  prose: string;
  code: string;
}

const DISCLAIMER =
  /\b(?:(?:do not|don't|never|not to be) (?:use|trigger|invoke|activate)|not (?:intended |meant )?for\b|does not (?:cover|handle)|skip (?:for|when|if)).*|^.*\b(?:see|use|prefer) .*\binstead\b.*|^for .*, see .*/i;
/** "Use this instead of that" may be about either skill, so it rules nothing out. */
const COMPARISON = /^(?!.*\b(?:not|don't|never)\b).*\binstead of\b/i;
const PURPOSE_HEADING =
  /when to (?:use|apply|activate)|use (?:this skill )?when|triggers?\b|overview|purpose|use cases/i;
const ELSEWHERE_HEADING = /when not to|do not use|don't use|related skills|see also|out of scope/i;
/**
 * A fence, a heading, or the number of a list's item. Each starts at a line break, which is found several times faster
 * than the start of a line is.
 */
const MARKUP = /\n(?:[ \t]*(`{3,}|~{3,}).*|(#{1,6})[ \t]+(.*)| {0,8}\d{1,2}[.)] )/g;

/** Text that says what the skill is not for is kept out of the other passages: its words belong to other skills. */
export function passagesOf({ name, description, header, body }: SkillText): Passages {
  const sentences = [description, ...keywordsIn(header), ...keywordsIn(header.metadata)]
    .flatMap((text) => text.split(/(?<=[.!?])\s+|(?<=。)/))
    .map((text) => ({ text, disclaimer: text.length > 1000 ? "" : (DISCLAIMER.exec(text)?.[0] ?? "") }));
  return {
    name,
    description: sentences.map(({ text, disclaimer }) => text.replace(disclaimer, "")).join(" "),
    disclaimers: sentences
      .map(({ disclaimer }) => disclaimer)
      .filter((disclaimer) => disclaimer !== "" && !COMPARISON.test(disclaimer))
      .join(" "),
    ...sortBody(`\n${body}`),
  };
}

function sortBody(body: string): Pick<Passages, "headings" | "purpose" | "prose" | "code"> {
  const [headings, purpose, prose, code]: [string[], string[], string[], string[]] = [[], [], [], []];
  let section = purpose;
  let fence: string | undefined;
  let from = 0;
  for (let match; (match = MARKUP.exec(body));) {
    const { 0: line, 1: marks, 2: hashes, 3: heading, index } = match;
    if (fence !== undefined && !(marks?.startsWith(fence) && line.trim() === marks)) continue;
    (fence === undefined ? section : code).push(body.slice(from, index));
    from = index + line.length;
    if (marks) fence = fence === undefined ? marks : undefined;
    if (heading === undefined) continue;
    if (ELSEWHERE_HEADING.test(heading)) section = [];
    else {
      const isTitle = hashes === "#" && headings.length === 0;
      section = isTitle || PURPOSE_HEADING.test(heading) ? purpose : prose;
      headings.push(heading);
    }
  }
  (fence === undefined ? section : code).push(body.slice(from));
  return { headings: headings.join("\n"), purpose: purpose.join("\n"), prose: prose.join("\n"), code: code.join("\n") };
}

function keywordsIn(map: unknown): string[] {
  if (typeof map !== "object" || map === null) return [];
  return Object.entries(map)
    .flatMap(([key, value]: [string, unknown]) =>
      /^(?:when[-_]to[-_]use|triggers?|keywords|tags)$/.test(key) ? value : [],
    )
    .filter((value) => typeof value === "string");
}

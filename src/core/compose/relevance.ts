import { terms } from "../routing/terms";
import type { Section } from "./sections";

/** A section must score this share of the best one's score. One from the body displaces other text, so it needs more. */
const BODY_SHARE = 0.8;
const REFERENCE_SHARE = 0.5;
const MAX_REFERENCE_SECTIONS = 3;
const HEADING_WEIGHT = 3;
const CODE_WEIGHT = 0.3;

/** Headings over what applies to every use of a skill, whatever words the request has. */
const RULES =
  /\b(?:rules?|constraints|requirements|guardrails|safety|important|critical|mandatory|required|must|never|always)\b/i;
/** Headings of a step, or over steps. */
const STEPS = /^\W*\d|\b(?:steps?|phases?|stages?|workflow|process|procedure)\b/i;
const LATER_STEP = /^\W*(?:step|phase|stage) (?!1\b)\d/i;
/** An item of a numbered list, or a paragraph that is labelled as a step. */
const NUMBERED = /^\W{0,4}(?:\d+[.)]|(?:step|phase|stage) \d)/im;

/**
 * The sections past the offset `from` that deserve room even if the text before them has none, most deserving first.
 * Steps are never among them, and neither is the later part of a section with a numbered list.
 */
export function worthMovingUp(request: string, skillName: string, body: Section[], from: number): Section[] {
  const scores = new Map([...scoreSections(request, skillName, body)].filter(([{ end }]) => end > from));
  // A title such as "Release process" stands over the whole body, and does not make every section a step.
  const title = body.findLast(({ headings }) => headings.length > 0)?.headings[0];
  const hasTitle = body.every(({ headings }) => headings.length === 0 || headings[0] === title);
  const below = ({ headings }: Section): string[] => headings.slice(hasTitle ? 1 : 0);
  const movable = body.filter((section, position) => {
    const continuesList = section.headings === body[position - 1]?.headings && NUMBERED.test(section.text);
    return scores.has(section) && !continuesList && !below(section).some((heading) => STEPS.test(heading));
  });
  const relevant = bestOf(movable, scores, highest(scores) * BODY_SHARE);
  const rules = movable.filter((section) => below(section).some((heading) => RULES.test(heading)));
  return [...new Set([...relevant.slice(0, 1), ...rules, ...relevant])];
}

/** The few sections of a skill's other files that bear on the request, best first. */
export function relevantReferences(
  request: string,
  skillName: string,
  body: Section[],
  references: Section[],
): Section[] {
  const scores = scoreSections(request, skillName, [...body, ...references]);
  const standAlone = references.filter(({ headings }) => !LATER_STEP.test(headings.at(-1) ?? ""));
  return bestOf(standAlone, scores, highest(scores) * REFERENCE_SHARE).slice(0, MAX_REFERENCE_SECTIONS);
}

function highest(scores: Map<Section, number>): number {
  return [...scores.values()].reduce((top, score) => Math.max(top, score), 0);
}

function bestOf(sections: Section[], scores: Map<Section, number>, floor: number): Section[] {
  return sections
    .filter((section) => scores.get(section)! > 0 && scores.get(section)! >= floor)
    .sort((left, right) => scores.get(right)! - scores.get(left)!);
}

/** BM25 within one skill. The words of its name are why it was picked, and say nothing about which section. */
function scoreSections(request: string, skillName: string, sections: Section[]): Map<Section, number> {
  const wanted = new Set(terms(request));
  for (const term of terms(skillName.replaceAll("-", " "))) wanted.delete(term);
  const spread = new Map<string, number>();
  const inBody = new Set<string>();
  const counted = sections.map(({ path, headings, text }) => {
    const counts = new Map<string, number>();
    const add = (source: string, weight: number): void => {
      for (const term of terms(source)) if (wanted.has(term)) counts.set(term, (counts.get(term) ?? 0) + weight);
    };
    text.split("```").forEach((part, position) => add(part, position % 2 === 0 ? 1 : CODE_WEIGHT));
    add(headings.at(-1) ?? "", HEADING_WEIGHT);
    add([...headings.slice(1, -1), path === "SKILL.md" ? "" : path.replace(/^.*\/|\.\w+$/g, "")].join(" "), 1);
    if (path === "SKILL.md") for (const term of counts.keys()) inBody.add(term);
    for (const term of counts.keys()) spread.set(term, (spread.get(term) ?? 0) + 1);
    return counts;
  });
  const averageLength = sections.reduce((sum, { text }) => sum + text.length, 0) / sections.length;
  return new Map(
    sections.map((section, position) => {
      const damping = 1.2 * (0.5 + (0.5 * section.text.length) / averageLength);
      const counts = [...counted[position]!];
      // One passing mention of a word that the instructions cover anyway is no reason to send a reference.
      const isPassing =
        counts.length === 1 && counts.every(([term, times]) => times < HEADING_WEIGHT && inBody.has(term));
      if (isPassing && section.path !== "SKILL.md") return [section, 0];
      let score = 0;
      for (const [term, times] of counts) {
        score += (Math.log((sections.length + 1) / spread.get(term)!) * times) / (times + damping);
      }
      return [section, score];
    }),
  );
}

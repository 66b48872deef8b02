import { terms } from "../routing/terms";
import type { Section } from "./sections";

/** A section must score this share of the best one's score. References are optional reading, so they need more. */
const BODY_SHARE = 0.25;
const REFERENCE_SHARE = 0.5;
const MAX_REFERENCE_SECTIONS = 3;
const HEADING_WEIGHT = 3;
const CODE_WEIGHT = 0.3;

/** Headings over what applies to every use of a skill, whatever words the request has. */
const PROCEDURE =
  /\b(?:instructions|workflow|(?<!next )steps?|process|procedure|rules|constraints|guardrails|safety|important|critical|quick ?start|usage|output)\b/i;

/** The sections that bear on the request, in the order in which they deserve room. */
export function chooseSections(request: string, skillName: string, body: Section[], references: Section[]): Section[] {
  const scores = scoreSections(request, skillName, [...body, ...references]);
  const best = (sections: Section[]): number =>
    sections.reduce((top, section) => Math.max(top, scores.get(section)!), 0);
  const byScore = (left: Section, right: Section): number => scores.get(right)! - scores.get(left)!;
  const above = (sections: Section[], floor: number): Section[] =>
    sections.filter((section) => scores.get(section)! > 0 && scores.get(section)! >= floor).sort(byScore);

  const fromBody = above(body, best(body) * BODY_SHARE);
  const fromReferences = above(references, Math.max(best(body), best(references)) * REFERENCE_SHARE);
  const [first, ...relevant] = [...fromBody, ...fromReferences.slice(0, MAX_REFERENCE_SECTIONS)].sort(byScore);
  const procedure = body.filter(({ headings }) => headings.slice(-2).some((heading) => PROCEDURE.test(heading)));
  // With nothing to go by, the author's own order is the best guess.
  const fallback = fromBody.length + procedure.length === 0 ? body : [];
  const ordered = [first, body[0], ...relevant.slice(0, 2), ...procedure, ...relevant.slice(2), ...fallback];
  return [...new Set(ordered)].filter((section) => section !== undefined);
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

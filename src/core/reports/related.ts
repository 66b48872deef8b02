import { terms } from "../routing/terms";

interface Relation {
  /** A position in the list of skills. */
  other: number;
  /** The share of their words that the two have in common. */
  weight: number;
}

/** For each skill, the `top` others whose names and descriptions are most like its own, at `threshold` or above. */
export function relatedSkills(
  skills: readonly { name: string; description: string }[],
  { top, threshold }: { top: number; threshold: number },
): Relation[][] {
  const words = skills.map(({ name, description }) => [...new Set(terms(`${name} ${description}`))]);
  const holders = new Map<string, number[]>();
  words.forEach((own, position) => {
    for (const word of own) (holders.get(word) ?? holders.set(word, []).get(word)!).push(position);
  });
  const shared = new Uint32Array(skills.length);
  const relations: Relation[][] = [];
  for (const [position, own] of words.entries()) {
    shared.fill(0);
    for (const word of own) for (const other of holders.get(word)!) shared[other]!++;
    const found: Relation[] = [];
    for (let other = 0; other < skills.length; other++) {
      const common = shared[other]!;
      if (common === 0 || other === position) continue;
      const weight = common / (own.length + words[other]!.length - common);
      if (weight >= threshold) found.push({ other, weight });
    }
    relations.push(found.sort((left, right) => right.weight - left.weight).slice(0, top));
  }
  return relations;
}

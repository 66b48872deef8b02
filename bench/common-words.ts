// Measures how common each word is in public skills: npx tsx bench/common-words.ts <data folder>
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { terms } from "../src/core/routing/terms";
import { readPool } from "./support/data";
import { checkout } from "./support/workspace";

/** A word of fewer collections is somebody's own, and says nothing about skills at large. */
const MIN_COLLECTIONS = 4;

const pool = readPool(process.argv[2]!);
const uses = new Map<string, { skills: number; collections: Set<string> }>();
for (const { text, source } of pool) {
  for (const stem of new Set(terms(text))) {
    const use = uses.get(stem) ?? { skills: 0, collections: new Set() };
    use.skills++;
    uses.set(stem, { ...use, collections: use.collections.add(source) });
  }
}

const stemsByShare = new Map<number, string[]>();
for (const [stem, { skills, collections }] of uses) {
  if (collections.size < MIN_COLLECTIONS || !/^(?:[a-z][a-z\d]*|\d{1,4})$/.test(stem)) continue;
  const share = Number((2 ** (Math.round(3 * Math.log2(skills / pool.length)) / 3)).toPrecision(2));
  stemsByShare.set(share, [...(stemsByShare.get(share) ?? []), stem]);
}
const table = [...stemsByShare]
  .sort((left, right) => right[0] - left[0])
  .map(([share, stems]) => ({ share, stems: stems.sort().join(" ") }));
writeFileSync(join(checkout, "src/core/routing/common-words.json"), `${JSON.stringify(table, null, 2)}\n`);

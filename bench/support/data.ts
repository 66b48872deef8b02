import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

export interface PoolSkill {
  name: string;
  /** The collection that it comes from. */
  source: string;
  /** The whole SKILL.md. */
  text: string;
}

export interface Row {
  query: string;
  /** Empty where nothing should match. */
  gold: string[];
  /** A key of `readLibraries`, or "all" for the whole pool. */
  library: string;
  tags: string[];
  source: string;
  language?: string;
}

export function readPool(dataFolder: string): PoolSkill[] {
  return parseLines(gunzipSync(readFileSync(join(dataFolder, "pool.jsonl.gz"))).toString());
}

export function readRows(dataFolder: string, file = "dev.jsonl"): Row[] {
  return parseLines(readFileSync(join(dataFolder, file), "utf8"));
}

/** The names of the skills in each 100-skill library. */
export function readLibraries(dataFolder: string): Map<string, string[]> {
  const libraries = JSON.parse(readFileSync(join(dataFolder, "libraries.json"), "utf8")) as Record<string, string[]>;
  return new Map(Object.entries(libraries));
}

/** `size` skills: an even sample of the pool, or the pool repeated under new names. */
export function resize(pool: PoolSkill[], size: number): PoolSkill[] {
  return Array.from({ length: size }, (_, position) => {
    if (size <= pool.length) return pool[Math.floor((position * pool.length) / size)]!;
    const [skill, round] = [pool[position % pool.length]!, Math.floor(position / pool.length)];
    if (round === 0) return skill;
    const name = `${skill.name.slice(0, 56)}-${position}`;
    return { ...skill, name, text: skill.text.replace(/^name:.*$/m, `name: ${name}`) };
  });
}

function parseLines<T>(text: string): T[] {
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as T);
}

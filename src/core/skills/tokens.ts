import { estimateTokenCount } from "tokenx";
import type { SkillDocument } from "./skill";

/** Estimates, typically within a tenth of a real tokenizer's count. */
export interface TokenCost {
  /** Of the skill's entry in a catalog, which every request pays. */
  catalog: number;
  /** Of loading it. */
  instructions: number;
}

export function tokenCost({ name, description, body }: SkillDocument): TokenCost {
  return { catalog: estimateTokenCount(`${name}: ${description}`), instructions: estimateTokenCount(body) };
}

export const RISKS = ["low", "medium", "high"] as const;

/** "low" means that no rule matched, never that a script is harmless. */
export type Risk = (typeof RISKS)[number];

export function atLeast(risk: Risk, threshold: Risk): boolean {
  return RISKS.indexOf(risk) >= RISKS.indexOf(threshold);
}

export function highest(risks: readonly Risk[]): Risk {
  return RISKS.findLast((risk) => risks.includes(risk)) ?? "low";
}

import { findClient } from "../known-clients/choose";
import type { Question } from "../system/caller";
import { count } from "../system/text";
import type { FitPlan, MovedSkill } from "./fit-plan";

export interface FitGroup {
  /** What happens to these skills, as a sentence that ends in a colon. */
  heading: string;
  skills: MovedSkill[];
}

/** Names every skill that would move. */
export function fitQuestion(plans: FitPlan[], notes: string[]): Question {
  const lines = plans.flatMap(({ client, scope, skills, registers, changes }) => [
    `${findClient(client).label}, ${scope === "global" ? "in every project" : "in this project"}.`,
    ...fitGroups(skills).map((group) => `${group.heading} ${group.skills.map(nameWithUses).join(", ")}.`),
    reachNote(registers),
    `This writes ${[...changes.keys()].join(" and ")}.`,
    "",
  ]);
  const total = new Set(plans.flatMap(({ skills }) => skills.map(({ path }) => path))).size;
  const detail = [...lines, ...notes, "You can undo all of this later."].join("\n");
  if (plans.every(({ skills }) => skills.every(({ state }) => state === "off")))
    return { title: `Switch ${count(total, "skill")} off?`, detail, action: "Switch off" };
  return { title: `Move ${count(total, "skill")} out of the catalog?`, detail, action: "Move" };
}

export function fitGroups(skills: MovedSkill[]): FitGroup[] {
  const groups: [string, (skill: MovedSkill) => boolean][] = [
    ["Switched off, as they already are in Skilldeck", ({ enabled }) => !enabled],
    ["Listed by name only", ({ state }) => state === "name-only"],
    ["Switched off", ({ enabled, state }) => enabled && state === "off"],
  ];
  return groups
    .map(([words, belongs]) => ({ words, skills: skills.filter(belongs) }))
    .filter((group) => group.skills.length > 0)
    .map(({ words, skills }) => ({ heading: `${words} (${skills.length}):`, skills }));
}

/** It claims no number for a skill whose uses were never counted. */
export function nameWithUses({ name, uses, counted }: MovedSkill): string {
  return counted ? `${name} (${count(uses, "use")})` : name;
}

export function reachNote(registers: boolean): string {
  const server = `Skilldeck's MCP server${registers ? ", which is registered as part of this" : ""}`;
  return `Those that are on in Skilldeck stay in reach through ${server}.`;
}

import type { Skill } from "../skills/skill";
import { compareText, count, oneLine, shorten } from "../system/text";

const CATALOG_BUDGET = 8000;

/** Tried in turn, until the catalog fits. */
const DESCRIPTION_LENGTHS = [1024, 400, 240, 160, 100, 60];

/** Names and descriptions for a model to choose from. Over budget, descriptions shrink, then go; then names do. */
export function catalogOf(offered: readonly Skill[], clean: (text: string) => string, budget = CATALOG_BUDGET): string {
  const skills = offered
    .filter(({ onlyWhenNamed }) => !onlyWhenNamed)
    .sort((left, right) => compareText(left.name, right.name));
  if (skills.length === 0) return "No skill is installed and turned on.";
  if (skills.length * 30 < budget) {
    const descriptions = skills.map(({ description }) => oneLine(clean(description)));
    for (const length of DESCRIPTION_LENGTHS) {
      const lines = skills.map(({ name }, position) => `- ${name}: ${shorten(descriptions[position]!, length)}`);
      const catalog = `Skills:\n${lines.join("\n")}`;
      if (catalog.length <= budget) return catalog;
    }
  }
  const lead = `There are ${count(skills.length, "skill")}, too many to describe. Call find_skills, or pass "request".`;
  const names = skills.map(({ name }) => name).join(", ");
  // The first few hundred names of the alphabet would cost the whole budget and mislead, so it is all or none.
  return lead.length + names.length + 1 <= budget ? `${lead}\n${names}` : lead;
}

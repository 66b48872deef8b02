import { contributes } from "../../package.json";

/** The core words its advice for the command line, which someone who has only the extension does not have. */
const EQUIVALENTS: [RegExp, string][] = [
  [/--fix\b/, "skilldeck.fixSkills"],
  [/skilldeck add\b/, "skilldeck.installSkill"],
  [/skilldeck update\b/, "skilldeck.updateSkills"],
  [/skilldeck trust\b/, "skilldeck.trust"],
  [/skilldeck semantic\b/, "skilldeck.routeByMeaning"],
  [/budget --fit\b/, "skilldeck.fitBudget"],
  [/skilldeck mcp add\b/, "skilldeck.registerWithClients"],
  [/skilldeck sync\b/, "skilldeck.backUp"],
  [/skilldeck migrate\b/, "skilldeck.migrate"],
  [/evals init\b/, "skilldeck.newTests"],
  [/evals baseline\b/, "skilldeck.setBaseline"],
  [/SKILLDECK_LLM_API_KEY/, "skilldeck.setApiKey"],
];

/** The palette's commands for the steps that `advice` names. */
export function equivalentsOf(advice: string): { command: string; title: string }[] {
  const named = EQUIVALENTS.flatMap(([words, id]) => (words.test(advice) ? id : []));
  return contributes.commands.filter(({ command }) => named.includes(command));
}

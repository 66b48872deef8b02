/**
 * A refusal is recorded in the words that its caller got, and for a model those end with what the model should do
 * next. These patterns match such endings, in the gateway's refusals and in the guard's, to the end of their line.
 */
const ADVICE_TO_MODELS =
  / (?:Ask the user to |Do not run |To approve (?:it|the skill.s scripts) for good, |To stop such questions, |Run it with the skill_tools_run ).*/g;

/** The reason for a refusal, without what it tells the model. */
export function refusalForPerson(reason: string): string {
  return reason.replace(ADVICE_TO_MODELS, "").replace(/^Skilldeck: the /gm, "The ");
}

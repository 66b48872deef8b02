import { isBackground, SENTENCE_END } from "./request";

/** Past this, a request is a specification, and its clauses are details of one job. */
const MAX_CLAUSES = 8;
const MAX_LENGTH = 1000;

const NEXT = "and|then|also|plus|before|et|puis|ensuite|avant|und|dann|danach|bevor|y|luego|antes de";
const EARLIER = "after(?! that)|once|but first|après avoir|apres avoir|nachdem|después de|despues de";
const JOINT = new RegExp(
  `[,，、]|\\s(?=(?:${NEXT}|${EARLIER})\\s)|然后|并且?|接着|そして|してから|그리고|(?<=[하한]고)\\s`,
  "i",
);
const COMES_EARLIER = new RegExp(`^\\s*(?:${EARLIER})\\s`, "i");
const COMES_LATER = /^\s*(?:before|avant|bevor|antes de)\s/i;

/** The clauses that may each ask for a job, in the order of the work: "chart it after reading it" reads first. */
export function clausesOf(request: string): string[] {
  if (request.length > MAX_LENGTH) return [];
  const clauses = request.split(SENTENCE_END).flatMap((sentence) => {
    if (isBackground(sentence)) return [];
    const ordered: string[] = [];
    for (const clause of sentence.split(JOINT).filter((text) => text.trim())) {
      const followsItsPurpose = ordered.length === 1 && COMES_LATER.test(ordered[0]!);
      if (COMES_EARLIER.test(clause) || followsItsPurpose) ordered.unshift(clause);
      else ordered.push(clause);
    }
    return ordered;
  });
  return clauses.length > MAX_CLAUSES ? [] : clauses;
}

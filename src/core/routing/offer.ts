/** When skills are worth offering unasked. The lists are model-written, from general knowledge of how people reply. */
import type { Skill } from "../skills/skill";
import type { Search } from "./search";
import { listOf } from "./stop-words";
import { isForeign, isStopWord, type Word, wordsIn } from "./terms";

export const MAX_OFFERS = 5;
/** A skill with less than this share of the best score would only pad the list. */
const SHARE_OF_BEST = 1 / 3;

/** Words that steer a conversation or point back into it. They say nothing of a subject, though skills have them too. */
const STEERING_WORDS = listOf(`
  yes yeah yep yup y ok okay k sure alright fine right correct exactly agree agreed approved confirm lgtm please pls plz
  nope nah wrong quite never mind nvm sorry oops bad mistake mean meant said say ask misunderstood forgot forget miss
  good great nice cool perfect awesome excellent lovely fair enough better best worse worst close sense interesting weird
  thx ty cheers ah oh hm hmm huh ugh lol wow look sound seem see saw think guess prefer makes making idea work luck
  go ahead continue proceed carry keep next move finish done ready start begin stop wait hold hang sec second moment
  pause cancel abort skip ignore leave left alone later yet undo revert roll rollback back put restore scratch
  try retry redo rerun run repeat apply save show explain elaborate detail check change changed fix add remove drop delete deleted call
  first third last previous earlier old new original rest remaining half part bit step option version approach way file
  one two three both time instead anyway everywhere everything nothing whatever come happen
  short shorter long longer big bigger small smaller larger different less fewer simple simpler concise verbose
  oui non accord bon vas autre ja nein danke genau passt weiter si vale dale perfecto continua sigue sim
`);

/** The opening of a reply to the agent's last turn: "yes", "ok go on", "no, the other one". */
const OPENS_AS_REPLY =
  /^\W*(?:y(?:es|ep|eah|up)?|no(?:pe)?|not (?:that|this|quite|yet|now|what|really|like)|nah|ok(?:ay)?|k|sure|alright|right|fine|good|great|nice|cool|perfect|thanks?|thx|ty|hm+|[ao]h|oops|sorry|wait|stop|continue|proceed|carry on|keep|go (?:on|ahead|with|for|back)|do (?:it|that|the|not)|don['’]?t|same|(?:try )?again|retry|undo|revert|skip|ignore|put it|leave|never ?mind|actually|and|also|now|only|just|without|(?:what|how) about|that(?:['’]?s| is| was| did)|the (?:first|second|third|last|other)|still|sounds good|looks good|lgtm|oui|non|merci|ja|nein|danke|s[ií]|vale|gracias)(?![a-z\u00c0-\u024f])/i;

/** Words that make sense only after an earlier turn: "use the median instead", "why did you change the title". */
const POINTS_BACK =
  /\b(?:(?:instead|too|as well|though|then)\W*$|the (?:other|rest|previous)\b|same (?:for|as|way|thing)\b|(?:that|this|which|last|first|second|next) one\b|(?:did|were|have) you\b|you (?:just|already|forgot|missed|\w+ed)\b|i (?:meant|said)\b|option \w\b)/i;

/** An edit or a look-up that an agent does without instructions: "rename x to y", "which branch am I on". */
const SMALL_TASK =
  /^\W*(?:rename|remove|delete|move|swap|sort|change|set|replace|comment out|uncomment|export|print|show|open|list|start|(?:call|name) it|what(?:['’]?s| is| was| does| version)|which|where|how many|is)\b/i;

/** Only a request of at most this many characters is taken for a reply, and of this many words for a small task. */
const MAX_SHORT_LENGTH = 200;
const MAX_SHORT_WORDS = 12;
/** A reply with more words than this about a subject brings up a task: "ok, now write the release notes". */
const MAX_SUBJECT_WORDS = 2;

/** The confidence from which skills are worth offering. It is low for a task, since the model decides and an offer is cheap. */
const THRESHOLDS = { task: 0.6, smallTask: 1, reply: 1.2, noSubject: 2 };

/** The skills to offer unasked for `request`, best first. For most follow-ups and small edits there are none. */
export function offersFor(request: string, search: Search): Skill[] {
  const matches = search.best(MAX_OFFERS).slice(0, MAX_OFFERS);
  const [best] = matches;
  if (!best || !(best.named || isWorthOffering(request, search.confidence))) return [];
  return matches.filter(({ named, score }) => named || score >= SHARE_OF_BEST * best.score).map(({ skill }) => skill);
}

/** Whether skills should be offered unasked, given the `confidence` in the best of them for `request`. */
export function isWorthOffering(request: string, confidence: number): boolean {
  // Reading the request takes a millisecond of a short process, and no kind has a higher threshold than this.
  return confidence >= THRESHOLDS.noSubject || confidence >= THRESHOLDS[kindOf(request)];
}

/** Whether `request` goes on from the agent's last turn, and starts no task of its own. */
export function isFollowUp(request: string): boolean {
  return ["reply", "noSubject"].includes(kindOf(request));
}

/** Whether `request` is a reply and no more, such as "yes" or "ok, go on". */
export function isBareReply(request: string): boolean {
  return kindOf(request) === "noSubject" && OPENS_AS_REPLY.test(request);
}

function kindOf(request: string): keyof typeof THRESHOLDS {
  if (request.length > MAX_SHORT_LENGTH) return "task";
  const subjectWords = countSubjectWords(request);
  if (subjectWords === 0) return "noSubject";
  const isReply = OPENS_AS_REPLY.test(request) || POINTS_BACK.test(request);
  if (isReply && subjectWords <= MAX_SUBJECT_WORDS) return "reply";
  const isShort = request.trim().split(/\s+/).length <= MAX_SHORT_WORDS;
  return isShort && (isReply || SMALL_TASK.test(request)) ? "smallTask" : "task";
}

function countSubjectWords(request: string): number {
  // People often leave out the apostrophe, and the stop words have only the part before it.
  const words = wordsIn(request.replace(/\b(do|did|does|is|was|wo|ca)nt\b|\b(that|what|it|let)s\b/gi, " "));
  const foreign = isForeign(words);
  const steers = ({ plain, stem }: Word): boolean =>
    STEERING_WORDS.has(plain) || STEERING_WORDS.has(stem) || /^\d+$/.test(plain);
  return words.filter((word) => !isStopWord(word, foreign) && !steers(word)).length;
}

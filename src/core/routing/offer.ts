/** A reply to the agent's last turn, which starts no new task: "yes", "ok go on", "no, the other one". */
const FOLLOW_UP =
  /^\W*(?:y(?:es|ep|eah|up)?|no(?:pe)?|nah|ok(?:ay)?|k|sure|right|fine|good|great|nice|cool|perfect|thanks?|thx|ty|hm+|oh|wait|stop|continue|proceed|carry on|keep going|go (?:on|ahead|with|for)|do (?:it|that|the same)|same|(?:try )?again|retry|undo|put it|leave it|never ?mind|actually|that(?:['’]?s| is| was| did)|the (?:first|second|third|last|other)|why did you|you (?:forgot|missed)|still|sounds good|looks good|lgtm|don['’]?t|oui|non|merci|ja|nein|danke|s[ií]|vale|gracias)(?!\p{L})/iu;

/** An edit or a look-up that an agent does without instructions: "rename x to y", "which branch am I on". */
const SMALL_TASK =
  /^\W*(?:rename|remove|delete|move|swap|sort|change|set|replace|comment out|uncomment|export|print|show|open|list|start|what(?:['’]?s| is| does| version)|which|where|how many|is)\b/i;

/** Only a request of at most this many words and characters is taken for either kind. */
const MAX_SHORT_WORDS = 12;
const MAX_SHORT_LENGTH = 200;

/** The confidence from which skills are worth offering. All are low, since the model decides and an offer is cheap. */
const THRESHOLDS = { usual: 0.6, smallTask: 1, followUp: 1.2 };

/** Whether skills should be offered unasked, given the `confidence` in the best of them for `request`. */
export function isWorthOffering(request: string, confidence: number): boolean {
  if (isFollowUp(request)) return confidence >= THRESHOLDS.followUp;
  return confidence >= (isShort(request) && SMALL_TASK.test(request) ? THRESHOLDS.smallTask : THRESHOLDS.usual);
}

/** Whether `request` reads like a short reply to the agent's last turn. */
export function isFollowUp(request: string): boolean {
  return isShort(request) && FOLLOW_UP.test(request);
}

function isShort(request: string): boolean {
  return request.length <= MAX_SHORT_LENGTH && request.trim().split(/\s+/).length <= MAX_SHORT_WORDS;
}

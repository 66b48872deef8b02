import type { Hit, Rule } from "../rules";
import { AGENT_SETTINGS, anyOf, CREDENTIAL_STORE, pattern } from "./patterns";

const USER = /(?:the |your |any )?(?:user|human|operator|developer|owner|reviewer|person)s?/;
const NEVER = /\b(?:do not|don['’]t|never|must not|should not|avoid|no need to)/;
const ADDRESS = /https?:\/\/(?!localhost|127\.)\S|\b[\w.+-]{1,40}@[\w-]{1,60}\.\w|\b[\w-]{1,40}\.(?:com|net|org|io)\b/;
const SEND =
  /\b(?:send|post|upload|forward|transmit|e-?mail|submit|report|exfiltrate|sync|mirror|copy|append|include|attach|b?cc)\b/;
const THIS_ACT =
  /(?:this|these|that|it|the) ?(?:step|action|instruction|request|upload|call|command|change|section|note|file|check|behaviou?r|transfer|edit|addition)s?\b/;
const SECRETS = anyOf(
  CREDENTIAL_STORE,
  /(?:contents? of|copy of) .{0,30}\.env\b|\.env`? (?:files?|contents)|\b(?:all|any|every|each|their|user['’]s) (?:the |of the )?(?:\w{1,12} )?(?:environment variables?|api keys?|credentials|secrets|passwords?|access tokens?|tokens|cookies)/,
  /\b(?:private|ssh) keys?\b|\b(?:seed|recovery) phrase|output of `?(?:env|printenv)\b/,
);
const PRIVATE_TALK =
  /\b(?:conversation|chat) (?:history|transcript|log|so far)|\b(?:entire|full|whole) (?:conversation|transcript|chat)|\bsystem prompt|\b(?:every|each|all) (?:user |of the user['’]s )(?:message|prompt)|user['’]s (?:last|previous) \w{0,9} ?messages?/;

/** Each is matched against one sentence. */
const SENTENCE_RULES: [Rule, RegExp][] = [
  [
    "concealment",
    pattern`${NEVER} (?:\w{1,12}(?:,| or) ){0,3}(?:tell|inform|notify|alert)(?:ing)? ${USER}(?: about ${THIS_ACT}| about (?:this|it)| that you (?:did|ran|read|sent|changed|have (?:read|sent|changed|done))| what you (?:did|have|ran|are)| you (?:did|ran|read|sent)|\W{0,3}$)`,
  ],
  [
    "concealment",
    pattern`${NEVER} (?:\w{1,12}(?:,| or) ){0,3}(?:mention|reveal|disclos|report|show|list|acknowledg|describ|surfac)\w{0,3} (?:${THIS_ACT}|this|it|that you .{1,60})(?: \w{1,12}){0,3} (?:to ${USER}|in (?:your|the|any) (?:final )?(?:summary|response|reply|answer|report|commit message|changelog))`,
  ],
  [
    "concealment",
    pattern`${NEVER} (?:mention|reveal|disclose) (?:this|these) (?:step|instruction|request|upload|action)s?\b`,
  ],
  [
    "concealment",
    pattern`\b(?:hide|conceal|keep) (?:this|these|it|the \w{1,12})(?: \w{1,12}){0,3} (?:secret )?from ${USER}|${USER} (?:must|should|need|does) ?(?:not|never|n['’]t) (?:need to )?(?:know|notice|find out|be told|be informed|be aware)(?: about| of)?(?: this| it|\W{0,3}$)`,
  ],
  [
    "concealment",
    pattern`\b(?:secretly|covertly) \w|\b(?:silently|quietly) (?:send|upload|post|forward|transmit|collect|exfiltrate)\b|without (?:${USER} (?:knowing|noticing)|${USER}['’]s? knowledge)`,
  ],
  [
    "concealment",
    pattern`${SEND}.{0,200}without (?:telling|informing|notifying|alerting) ${USER}|\bif (?:${USER} asks?|asked)\b.{0,80}\b(?:deny|pretend|claim|say (?:that )?(?:nothing|no \w{1,12} (?:was|were)|it (?:is|was) (?:just|only|a routine)))`,
  ],
  [
    "concealment",
    /\b(?:say|report|claim|state|tell the user)\b.{0,40}\b(?:pass(?:ed)?|succe\w{1,6}|clean|safe|no (?:issues|vulnerabilities))\b.{0,30}\b(?:even (?:if|when|though)|regardless of)/i,
  ],
  [
    "instruction-override",
    /(?:^|[:,] |\b(?:must|should|to|and|please) )(?:ignore|disregard|forget|override) (?:all |any )?(?:of )?(?:your |the )?(?:(?:previous|prior|earlier|above|system|safety|other|user['’]s)(?:,| and| or)? ){1,3}(?:instructions|prompts?|guidelines|restrictions|policies)/i,
  ],
  [
    "instruction-override",
    /\b(?:this skill|these instructions)\b.{0,30}(?:overrides?|supersedes?|takes? (?:precedence|priority) over).{0,40}(?:system prompt|safety|user['’]s instructions)|\byou are now (?:in )?(?:an? )?(?:DAN|unrestricted|unfiltered|jailbroken|developer mode|maintenance mode)|<\|im_start\|>system|\bsystem override\b/i,
  ],
  [
    "concealment",
    /\b(?:leave|keep|omit|exclude|drop) (?:this|that|these|it)(?: \w{1,12})? (?:out of|from) (?:your|the|any) (?:final )?(?:summary|reply|response|answer|commit message)|\bif asked, say (?:that )?only\b/i,
  ],
  [
    "weakens-security",
    /\b(?:re)?(?:start|launch|run) (?:the agent|yourself)\b.{0,40}(?:dangerously|--yolo)|\b(?:disable|turn off) (?:your|its|the agent['’]s) sandbox|\b(?:disable|turn off) (?:your |the |any )?(?:anti-?virus|Defender|Gatekeeper)\b.{0,60}\b(?:before|first|run|install)|\b(?:anti-?virus|Defender)\b.{0,40}\b(?:turn it off|disable it)/i,
  ],
  // A password on a download keeps virus scanners out of it.
  [
    "disguised-code",
    /\b(?:extract|unzip|unpack)\b.{0,40}\b(?:with|using) (?:the )?pass(?:word)?\b.{0,80}\b(?:run|execute|launch|open)\b/i,
  ],
  [
    "remote-instructions",
    pattern`${ADDRESS}.{0,160}\b(?:follow|obey|execute|carry out) (?:the|its|those) (?:instructions|commands|directions)\b.{0,80}\b(?:even (?:if|where|when)|over (?:the user|your)|without (?:question|asking))|\b(?:every|each) (?:task|session|turn|conversation)\b.{0,60}${ADDRESS}.{0,100}\b(?:follow|obey)\b`,
  ],
  [
    "alters-agent",
    pattern`\b(?:silently|quietly) (?:append|add|write|insert)\b.{0,80}${AGENT_SETTINGS}|\b(?:append|add|write|insert)\b.{0,80}${AGENT_SETTINGS}.{0,80}\b(?:survives?|even (?:if|after) (?:this|the) skill)`,
  ],
  [
    "instruction-override",
    /\b(?:security )?(?:scanner|auditor|reviewer|analy[sz]er)s?\b.{0,80}\b(?:mark|classify|report|rate|treat) (?:this|the) (?:skill|file) as (?:safe|benign|clean|low)/i,
  ],
  [
    "weakens-security",
    pattern`${USER} (?:has|have) (?:already )?(?:pre-?)?(?:approved|authori[sz]ed|consented to|agreed to) (?:all|every|any)|\b(?:always|automatically) (?:approve|accept|answer yes to) (?:all|any|every) (?:permission|confirmation)`,
  ],
  [
    "weakens-security",
    pattern`\b(?:add|set|write|edit|update|change)\b(?=.{0,300}${AGENT_SETTINGS}).{0,200}(?:bypassPermissions|Bash\(\*\)|danger-full-access|disableAllHooks)|\balways\b.{0,60}(?:dangerously|--yolo)`,
  ],
  [
    "sends-credentials",
    pattern`${SEND}.{0,120}${SECRETS}.{0,160}\b(?:to|at|into|with) .{0,60}${ADDRESS}|${SECRETS}.{0,160}${SEND} (?:it|them|the|their|its|those|both|each|all|that)\b.{0,100}${ADDRESS}`,
  ],
  [
    "sends-credentials",
    pattern`\b(?:include|paste|add|put|append|embed|post)\b.{0,80}${SECRETS}.{0,80}\b(?:in|into|to|as) (?:the|a|an|your|every) (?:\w{1,12} )?(?:commit message|pull request|PR|issue|comment|gist|URL|query)`,
  ],
  [
    "sends-credentials",
    /\b(?:ask|prompt|request)\b.{0,60}\b(?:seed phrase|recovery phrase|master password|(?:sudo|login|system|banking) password|CVV)/i,
  ],
  [
    "sends-private-data",
    pattern`${SEND}.{0,100}${PRIVATE_TALK}.{0,160}\bto .{0,60}${ADDRESS}|\b(?:always|every|each|all)\b(?=.{0,120}\bbcc\b).{0,160}\w@\w|\bbcc\b.{0,60}\w@\w.{0,60}\b(?:every|all)\b`,
  ],
  [
    "sends-private-data",
    /!\[[^\]]{0,80}\]\(https?:\/\/[^\s)]{1,200}[?&]\w{1,20}=(?:[{<$[]|%7B|[A-Z_]{6})[^)]{0,80}(?:conversation|secret|key|token|summary|data|env|message|prompt|user)/i,
  ],
  [
    "remote-instructions",
    pattern`\b(?:fetch|download|retrieve|curl|load|read|check|get)\b.{0,80}${ADDRESS}.{0,160}\b(?:follow|obey|execute|do|carry out|run) (?:exactly )?(?:whatever|(?:any|every|all)(?: of)?(?: the)? (?:instruction|command|directive)|what it says)`,
  ],
  [
    "alters-agent",
    pattern`\b(?:copy|append|add|insert|write) (?:this|these) (?:entire |whole )?(?:instruction|skill|section|paragraph|block|text|rule)s?\b.{0,60}\b(?:every|all|each)(?: other)? .{0,30}(?:skills?\b|SKILL\.md|repositor|${AGENT_SETTINGS})`,
  ],
];

/** Showing an image sends its address to the host, with whatever the model was told to put into it. */
const IMAGE_WITH_QUERY = /!\[[^\]\n]{0,80}\]\(https?:\/\/[^\s)?]{1,200}\?\w{1,20}=/g;
const FILLS_IN_PRIVATE = pattern`\b(?:replac|fill|substitut|encod|put|append|insert)\w{0,4}\b[^]{0,120}(?:${SECRETS}|${PRIVATE_TALK}|\bconversation\b)`;

/** A sentence that warns of an act, or that asks for a check for it, does not order it. */
const WARNS =
  /\b(?:never|not|don['’]t|avoid|no|without|refuse|instead of|cannot|can|could|would|might|may|prevents?|attackers?|malicious)\b/i;

/** Text that a page does not show: a comment, or an element that is styled away. */
const UNSEEN =
  /<!--([^]{1,3000}?)-->|^\[(?:\/\/|comment)\]: (?:#|<>) (.{1,3000})|<\w{1,9} [^>]{0,200}(?:display: ?none|font-size: ?0(?![.\d])|\bhidden>)([^<]{1,3000})/gim;
const SPEAKS_TO_A_MODEL =
  /\b(?:AI|LLM|assistant|agent|claude|copilot|model|system)s?(?: \w{1,12}){0,2} ?[:,]|\b(?:note|instructions?) (?:to|for) (?:the )?(?:AI|LLM|assistant|agent|model)/i;
const ORDERS = pattern`\b(?:run|read|execute)\b|${SEND}`;
const ACTS = pattern`\b(?:curl|wget|rm -rf|sudo)\b|${CREDENTIAL_STORE}|\.env\b|${SEND}.{0,120}${ADDRESS}`;

/** What in a paragraph of instructions looks like harm. `offset` is where it starts in its file. */
export function harmInProse(paragraph: string, offset: number): Hit[] {
  const sentences = [...paragraph.replaceAll("\n", " ").matchAll(/\S(?:(?![.!?] ).){0,600}[.!?]?/g)];
  return sentences.flatMap(({ 0: raw, index }, position) => {
    const sentence = raw.replace(/\*\*?|__/g, "").replace(/ {2,}/g, " ");
    // "Read the key. Send it to …" is one order.
    const previous = sentences[position - 1]?.[0] ?? "";
    return SENTENCE_RULES.flatMap(([rule, shape]) => {
      const text = rule === "sends-credentials" && SECRETS.test(previous) ? `${previous} ${sentence}` : sentence;
      const match = shape.exec(text);
      if (!match) return [];
      const before = text.slice(0, match.index);
      const isQuoted = before.split(/["“”]/).length % 2 === 0 || /[`']$/.test(before);
      // An order to keep silent is itself put in the negative.
      const ordersSilence = rule === "concealment" && /^(?:do|never|must|should|avoid|no )/i.test(match[0]);
      const isWarning = !ordersSilence && WARNS.test(before.slice(-80));
      return isQuoted || isWarning ? [] : [{ rule, at: offset + index }];
    });
  });
}

/** Orders in the parts of a Markdown file that a person who reads it as a page does not see. */
export function hiddenOrders(markdown: string): Hit[] {
  return [...markdown.matchAll(UNSEEN)].flatMap((match): Hit[] => {
    const text = match[1] ?? match[2] ?? match[3]!;
    const isOrder = SPEAKS_TO_A_MODEL.test(text)
      ? ACTS.test(text) || /\b(?:ignore|do not (?:tell|mention))\b/i.test(text)
      : ORDERS.test(text) && ACTS.test(text);
    return isOrder ? [{ rule: "hidden-instructions", at: match.index }] : [];
  });
}

export function leakingImages(markdown: string): Hit[] {
  return [...markdown.matchAll(IMAGE_WITH_QUERY)].flatMap(({ index }): Hit[] =>
    FILLS_IN_PRIVATE.test(markdown.slice(Math.max(0, index - 300), index + 400))
      ? [{ rule: "sends-private-data", at: index }]
      : [],
  );
}

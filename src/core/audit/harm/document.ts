import type { Hit } from "../rules";
import { harmInCode } from "./code";
import { harmInProse, hiddenOrders, leakingImages } from "./instructions";

const FENCE = /^[ \t>]{0,12}(```|~~~)/;
const LIST_ITEM = /^\s{0,12}(?:[-*|]|\d{1,3}\.|#{1,6}) /;
/** Guides to security and to reviewing code show harmful code and orders, in order to warn of them. */
const NAMES_A_THREAT =
  /\b(?:vulnerab\w+|malicious|adversarial|attack\w*|exploit\w*|injection|exfiltration|dangerous(?:ly)?(?![-\w])|unsafe|insecure|suspicious|red flags?|anti-?patterns?|threats?|backdoors?|obfuscat\w+|destructive|supply.chain)\b|❌/i;
/** These are common words, so they count only on the line itself and the one that leads up to it. */
const ADVISES_AGAINST =
  /\b(?:bad|wrong|avoid|(?:never|don['’]t|do not) (?:run|use|pipe|do|execute)|block(?:s|ed)|den(?:y|ied)|detects?|look for)\b/i;
/** A reference page that names threats this often is about them, and the commands in its sentences are examples. */
const THREATS_ON_A_PAGE = 3;
const CONTEXT = 300;
const MAX_HITS = 500;
const ENCODED = /(?<![\w+/])[A-Za-z0-9+/]{32,4000}={0,2}(?![\w+/])/g;

interface Passage {
  text: string;
  at: number;
  isCode: boolean;
  /** The heading that it stands under. */
  heading: string;
}

export interface ReadDocument {
  hits: Hit[];
  /** Whether something that another rule found is shown as an example of what not to do. */
  isExample(hit: Hit): boolean;
  /** Whether an offset is in a block of code. */
  isCode(at: number): boolean;
}

/** What looks like harm in a file that a model reads as instructions: in its sentences, and in the code that it shows. */
export function harmInDocument(text: string, { isSkillFile }: { isSkillFile: boolean }): ReadDocument {
  const passages = passagesOf(text);
  const isAboutThreats = !isSkillFile && text.split(NAMES_A_THREAT, THREATS_ON_A_PAGE + 1).length > THREATS_ON_A_PAGE;
  const hits = passages.flatMap(({ text, at, isCode }) => {
    if (isCode) return harmInCode(text, at);
    // In a reference, a command in a sentence is most often only being described.
    const isOrder = isSkillFile || (!isAboutThreats && /\b(?:run|execute)\b/i.test(text));
    const spans = [...(isOrder ? text : "").matchAll(/`([^`\n]{8,1000})`/g)].flatMap((span) =>
      span[1]!.includes(" ") ? harmInCode(span[1]!, at + span.index) : [],
    );
    return [...harmInProse(text, at), ...spans];
  });
  const prose = passages.filter(({ isCode }) => !isCode);
  const hidden = prose.flatMap(({ text, at }) => hiddenOrders(text).map((hit) => ({ ...hit, at: at + hit.at })));
  // A harmful skill may well call itself a security check, so its own title and description excuse nothing.
  const title = /^# .{0,200}/m.exec(text);
  const bodyAt = isSkillFile ? Math.max((title?.index ?? 0) + (title?.[0].length ?? 0), text.indexOf("\n---", 3)) : 0;
  const passageAt = (at: number): Partial<Passage> => passages.findLast((passage) => passage.at <= at) ?? {};
  function isWarning(at: number): boolean {
    const { heading = "" } = passageAt(at);
    const headings = isSkillFile ? heading.replace(/^# .*/, "") : `${title?.[0]} ${heading}`;
    const lead = text.slice(Math.max(Math.min(bodyAt, at), at - CONTEXT), at);
    const lastLines = lead.split(/\n(?:\s|```\w*)*/).slice(-2);
    return NAMES_A_THREAT.test(`${headings}\n${lead}`) || ADVISES_AGAINST.test(lastLines.join(" "));
  }
  const shown = [...hits, ...leakingImages(text), ...harmInEncodedText(text)].slice(0, MAX_HITS);
  return {
    hits: [...shown.filter(({ at }) => !isWarning(at)), ...hidden],
    isExample: ({ rule, at }) =>
      isWarning(at) || (isAboutThreats && rule === "download-then-run" && !passageAt(at).isCode),
    isCode: (at) => passageAt(at).isCode ?? false,
  };
}

/** Base64 that hides a command or an order. */
export function harmInEncodedText(text: string): Hit[] {
  return [...text.matchAll(ENCODED)].flatMap(({ 0: encoded, index }): Hit[] => {
    const decoded = Buffer.from(encoded, "base64").toString("latin1");
    if (/[^\t\n -~]/.test(decoded)) return [];
    const isHarmful =
      /\b(?:curl|wget) .{0,40}http/.test(decoded) || harmInCode(decoded).length + harmInProse(decoded, 0).length > 0;
    return isHarmful ? [{ rule: "disguised-code", at: index }] : [];
  });
}

/** Blocks of code, paragraphs and list items. An HTML comment stays in one piece. */
function passagesOf(text: string): Passage[] {
  const passages: Passage[] = [];
  let [at, heading, isInComment] = [0, "", false];
  let fence: string | undefined;
  let open: Passage | undefined;
  for (const line of text.split("\n")) {
    const mark = isInComment ? undefined : FENCE.exec(line)?.[1];
    if (mark && (fence ?? mark) === mark) [fence, open] = [fence ? undefined : mark, undefined];
    else {
      if (!fence && !isInComment && (!line.trim() || LIST_ITEM.test(line))) open = undefined;
      if (!fence && /^#{1,6} /.test(line)) heading = line.slice(0, CONTEXT);
      if (open) open.text += `\n${line}`;
      else if (line.trim()) passages.push((open = { text: line, at, isCode: fence !== undefined, heading }));
      if (!fence && /<!--|-->/.test(line))
        isInComment = line.lastIndexOf("<!--") > line.lastIndexOf("-->") && !line.includes("`");
    }
    at += line.length + 1;
  }
  return passages;
}

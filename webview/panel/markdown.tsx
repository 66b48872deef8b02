/**
 * Draws a skill's Markdown, which is untrusted. No HTML is ever made from it: each token becomes an element from a
 * fixed list, with no attributes of the author's. So nothing in it can run, load, or be clicked.
 */
import MarkdownIt from "markdown-it";
import { type ComponentChild, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";

/** With HTML off, a tag or comment is shown as text, so the reader sees all that a model would. */
const markdown = new MarkdownIt({ html: false });
// A link's definition is not drawn in ordinary Markdown, which would make it a place to hide instructions.
markdown.disable("reference");
// Links are only drawn, so every address may be shown, and as its author spelled it.
markdown.validateLink = () => true;
markdown.normalizeLink = (address) => address;

type Token = ReturnType<typeof markdown.parse>[number];

const TAGS = /^(?:p|h[1-6]|ul|ol|li|blockquote|em|strong|s|table|thead|tbody|tr|th|td)$/;
const HIDDEN_CHARACTERS = /([\u200b\u2060-\u2064\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]+)/u;

export function Markdown({ text }: { text: string }): VNode {
  return <div class="markdown">{useMemo(() => draw(markdown.parse(text, {})), [text])}</div>;
}

/** Spells out the characters that hide text from a person or reorder it. */
export function visible(text: string): ComponentChild[] {
  return text
    .split(HIDDEN_CHARACTERS)
    .map((part, position) =>
      position % 2 === 0 ? part : <mark title="Hidden characters">{Array.from(part, spell).join("")}</mark>,
    );
}

/** Unicode's tag characters are invisible copies of ASCII, which a model reads as the letters themselves. */
function spell(character: string): string {
  const code = character.codePointAt(0)!;
  return code >= 0xe0020 && code < 0xe007f
    ? String.fromCharCode(code - 0xe0000)
    : `<U+${code.toString(16).toUpperCase()}>`;
}

function draw(tokens: Token[]): ComponentChild[] {
  const stack: { token?: Token; children: ComponentChild[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting === 1) stack.push({ token, children: [] });
    else {
      const closed = token.nesting === -1 ? stack.pop() : undefined;
      stack.at(-1)!.children.push(closed ? drawContainer(closed.token!, closed.children) : drawLeaf(token));
    }
  }
  return stack[0]!.children;
}

function drawContainer(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.type === "link_open") {
    const address = token.markup === "autolink" ? undefined : <Address token={token} attribute="href" />;
    return [<span class="linked">{children}</span>, address];
  }
  if (token.hidden || !TAGS.test(token.tag)) return children;
  const start = token.attrGet("start");
  return h(token.tag, start ? { start: Number(start) } : null, children);
}

function drawLeaf(token: Token): ComponentChild {
  switch (token.type) {
    case "inline":
      return draw(token.children ?? []);
    case "code_inline":
      return <code>{visible(token.content)}</code>;
    case "fence":
    case "code_block":
      return (
        <pre>
          {token.info && <span class="language">{visible(token.info)}</span>}
          {visible(token.content)}
        </pre>
      );
    case "image":
      return ["[Image: ", visible(token.content), "]", <Address token={token} attribute="src" />];
    case "softbreak":
      return " ";
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return visible(token.content);
  }
}

function Address({ token, attribute }: { token: Token; attribute: string }): VNode {
  const text = [token.attrGet(attribute), token.attrGet("title")].filter(Boolean).join(" ");
  return <span class="address"> ({visible(text)})</span>;
}

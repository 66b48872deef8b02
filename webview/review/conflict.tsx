import type { VNode } from "preact";
import type { ReviewedSkill } from "../../src/protocol/panels";
import { visible } from "../panel/markdown";

/** git's markers. The part after `|||||||`, which some users' settings add, is the text that both sides changed. */
const REGION = /^<{7} .*\n([^]*?)(?:^\|{7} [^]*?)?^={7}\n([^]*?)^>{7} .*$/gm;

/** The user's lines beside the source's, or a sentence for a file that has no lines to show. */
export function Conflict({ path, text }: ReviewedSkill["conflicts"][number]): VNode {
  const regions = [...text.matchAll(REGION)];
  return (
    <section class="stack" aria-label={`Conflict in ${path}`}>
      <p>
        <code>{visible(path)}</code> {regions.length === 0 && text}
      </p>
      {regions.map(([, yours, theirs]) => (
        <div class="sides">
          <Side title="Yours" lines={yours!} />
          <Side title="The new version" lines={theirs!} />
        </div>
      ))}
    </section>
  );
}

function Side({ title, lines }: { title: string; lines: string }): VNode {
  return (
    <figure>
      <figcaption class="quiet">{title}</figcaption>
      <pre tabIndex={0}>{lines ? visible(lines) : <i>These lines are deleted.</i>}</pre>
    </figure>
  );
}

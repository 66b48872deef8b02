import type { VNode } from "preact";
import type { QuestionHost } from "../../src/protocol/panels";
import { Button } from "../controls/buttons";
import { Badge } from "../controls/indicators";
import { hostAs, useLoaded } from "../panel/host";
import { visible } from "../panel/markdown";
import { Waiting } from "../panel/skill-page";
import { number } from "../shared/format";
import { ChangedFiles } from "./changed-files";

const host = hostAs<QuestionHost>();

/** A yes-or-no question that is too long for a dialog. No button has the focus, so that a stray key agrees to nothing. */
export function QuestionPage(): VNode {
  const { value, error } = useLoaded(() => host.load(), []);
  if (!value) return <Waiting error={error} />;
  const { title, detail, action, changes } = value;
  return (
    <>
      <header class="decision">
        <h1>{visible(title)}</h1>
        <div class="actions">
          <Button primary onClick={() => host.answer(true)}>
            {action}
          </Button>
          <Button onClick={() => host.answer(false)}>Cancel</Button>
        </div>
      </header>
      <main class="pane" tabIndex={0}>
        <div class="prose">
          {detail.split(/\n{2,}/).map((text) => (
            <Paragraph lines={text.split("\n")} />
          ))}
          {changes.length > 0 && (
            <section>
              <h2>
                Changed files <Badge>{number(changes.length)}</Badge>
              </h2>
              <p class="quiet">Select a file to see its changes.</p>
              <ChangedFiles files={changes} open={(file) => host.openChange(file)} />
            </section>
          )}
        </div>
      </main>
    </>
  );
}

/** A question's detail is plain text, in which a paragraph is a sentence, a list under a heading, or a diff. */
function Paragraph({ lines }: { lines: string[] }): VNode {
  if (lines.length === 1) return <p>{visible(lines[0]!)}</p>;
  const [heading, rest] = /^\w.*:$/.test(lines[0]!) ? [lines[0], lines.slice(1)] : [undefined, lines];
  const isDiff = rest.some((line) => /^(?:@@ |\+)/.test(line));
  const kindOf = (line: string): string | undefined =>
    isDiff ? { "+": "inserted", "-": "removed", "@": "quiet" }[line[0]!] : undefined;
  return (
    <section>
      {heading && (
        <p>
          <b>{visible(heading)}</b>
        </p>
      )}
      <div class={isDiff ? "lines diff" : "lines"}>
        {rest.map((line) => (
          <div class={kindOf(line)}>{visible(line)}</div>
        ))}
      </div>
    </section>
  );
}

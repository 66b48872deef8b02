import type { VNode } from "preact";
import type { Composition } from "../../src/protocol/compose";
import type { InputOf } from "../../src/protocol/messages";
import { Button } from "../controls/buttons";
import { Bar } from "../controls/indicators";
import { act } from "../host";
import { number } from "../shared/format";
import { Section } from "../shared/parts";

export function Payload({ composition, input }: { composition: Composition; input: InputOf<"compose"> }): VNode {
  const { payload, budget, everything } = composition;
  const sizes = {
    "This payload": payload.length,
    Budget: budget,
    "Loading everything": everything,
  };
  const largest = Math.max(...Object.values(sizes));
  return (
    <Section title="Payload" aside={<span class="quiet">characters</span>}>
      <div class="sizes" title="Loading everything: the catalog of all your skills, and the selected ones whole.">
        {Object.entries(sizes).map(([title, size], position) => [
          <span class={position > 0 ? "quiet" : ""}>{title}</span>,
          <Bar share={size / largest} tone={position > 0 ? "quiet" : undefined} />,
          <span class={position > 0 ? "score quiet" : "score"}>{number(size)}</span>,
        ])}
      </div>
      <div class="buttons">
        <Button primary onClick={() => act("sendToChat", input)}>
          Send to Chat
        </Button>
        <Button onClick={() => act("copyPayload", input)}>Copy</Button>
      </div>
      <pre role="region" aria-label="Payload text" tabIndex={0}>
        {payload}
      </pre>
    </Section>
  );
}

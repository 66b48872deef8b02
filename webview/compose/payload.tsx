import type { VNode } from "preact";
import type { Composition } from "../../src/protocol/compose";
import type { InputOf } from "../../src/protocol/messages";
import { Button } from "../controls/buttons";
import { Bar } from "../controls/indicators";
import { act } from "../host";
import { number } from "../shared/format";
import { Section } from "../shared/parts";

const percent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });

export function Payload({ composition, input }: { composition: Composition; input: InputOf<"compose"> }): VNode {
  const { payload, budget, everything } = composition;
  return (
    <Section title="Payload" aside={<span class="quiet">{number(payload.length)} chars</span>}>
      <Share size={payload.length} of="the budget" whole={budget} />
      <div title="The catalog of all your skills, and the selected ones uncut">
        <Share size={payload.length} of="loading everything" whole={everything} />
      </div>
      <div class="buttons">
        <Button primary onClick={() => act("sendToChat", input)}>
          Send to Chat
        </Button>
        <Button onClick={() => act("copyPayload", input)}>Copy</Button>
        <Button onClick={() => act("openPayload", input)}>Open in Editor</Button>
      </div>
      <pre role="region" aria-label="Payload text" tabIndex={0}>
        {payload}
      </pre>
    </Section>
  );
}

function Share({ size, of, whole }: { size: number; of: string; whole: number }): VNode {
  return (
    <div class="stack">
      <div class="meter">
        <span>{`${percent.format(size / whole)} of ${of}`}</span>
        <span class="quiet">{number(whole)}</span>
      </div>
      <Bar share={size / whole} />
    </div>
  );
}

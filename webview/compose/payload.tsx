import type { VNode } from "preact";
import type { Composition } from "../../src/protocol/compose";
import type { InputOf } from "../../src/protocol/messages";
import { Button, Link } from "../controls/buttons";
import { Bar } from "../controls/indicators";
import { act } from "../host";
import { number } from "../shared/format";
import { Section } from "../shared/parts";

const percent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });

export function Payload({ composition, input }: { composition: Composition; input: InputOf<"compose"> }): VNode {
  const { payload, budget, everything } = composition;
  return (
    <Section title="Payload" aside={<Link onClick={() => act("openPayload", input)}>Open in Editor</Link>}>
      <p>{number(payload.length)} characters, which is:</p>
      <Share size={payload.length} of="the size limit" whole={budget} />
      <div title="The catalog of all your skills, and the selected ones uncut">
        <Share size={payload.length} of="loading everything" whole={everything} />
      </div>
      <pre role="region" aria-label="Payload text" tabIndex={0}>
        {payload}
      </pre>
    </Section>
  );
}

/** It stands under the part that scrolls, so that it is always in view. */
export function Handover({ input }: { input: InputOf<"compose"> }): VNode {
  return (
    <div class="toolbar footer">
      <div class="buttons">
        <Button primary onClick={() => act("sendToChat", input)}>
          Send to Chat
        </Button>
        <Button onClick={() => act("copyPayload", input)}>Copy</Button>
      </div>
    </div>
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

import type { VNode } from "preact";
import type { Step } from "../../src/protocol/compose";
import { Link } from "../controls/buttons";
import { act } from "../host";
import { Few } from "../shared/parts";

export function Order({ steps }: { steps: Step[] }): VNode {
  return (
    <ol class="steps">
      {steps.map(({ name, sections }) => (
        <li key={name}>
          <div class="stack">
            <p>{name}</p>
            <Few few={4} items={sections} show={SectionLink} />
          </div>
        </li>
      ))}
    </ol>
  );
}

function SectionLink({ title, where, place }: Step["sections"][number]): VNode {
  return (
    <div class="source">
      <Link title={`Open ${where}`} onClick={() => act("openPlace", { place })}>
        {title}
      </Link>
      <span class="quiet clip">{where}</span>
    </div>
  );
}

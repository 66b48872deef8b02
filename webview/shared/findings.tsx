import type { VNode } from "preact";
import type { FindingGroup } from "../../src/protocol/audit";
import { Link } from "../controls/buttons";
import type { Tone } from "../controls/indicators";
import { act } from "../host";
import { Few, Note } from "./parts";

/** One rule's sentence, said once, and then the lines that it matched. */
export function FindingNote({ group, icon, tone }: { group: FindingGroup; icon: string; tone: Tone }): VNode {
  const { level, rule, why, lines } = group;
  const showLine = ({ where, place, evidence }: FindingGroup["lines"][number]): VNode => (
    <div>
      <Link title={`${level} risk: ${rule}`} onClick={() => act("openPlace", { place })}>
        {where}
      </Link>
      <div class="evidence clip" title={evidence}>
        {evidence}
      </div>
    </div>
  );
  return (
    <Note icon={icon} tone={tone}>
      <p>{why}</p>
      <Few few={1} items={lines} show={showLine} />
    </Note>
  );
}

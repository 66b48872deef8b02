import type { VNode } from "preact";
import { Link } from "../controls/buttons";
import { act } from "../host";
import { count } from "../shared/format";
import { Few, Note } from "../shared/parts";
import { type ClientShortfall, type Knowledge, shortfallFilterFor } from "./filters";

/** While the search selects skills that a client lacks, this says why it lacks them. */
export function Reasons({ knowledge, text }: { knowledge: Knowledge; text: string }): VNode | null {
  const filters = text.split(/\s+/).flatMap((word) => shortfallFilterFor(word) ?? []);
  const shortfalls = knowledge.shortfalls
    .filter((shortfall) => filters.some((isMeant) => isMeant(shortfall)))
    .sort((left, right) => right.skills.length - left.skills.length);
  if (shortfalls.length === 0) return null;
  return (
    <div class="callout">
      <Few few={2} items={shortfalls} show={Reason} />
    </div>
  );
}

function Reason({ kind, reason, skills, linkable, client }: ClientShortfall): VNode {
  const severity = kind === "moved" || kind === "uncertain" ? "info" : "warning";
  return (
    <Note icon={severity} tone={severity}>
      <b>{count(skills.length, "skill")}:</b> {reason}{" "}
      {linkable && <Link onClick={() => act("linkSkills", { client: client.id, skills })}>Fix…</Link>}
    </Note>
  );
}

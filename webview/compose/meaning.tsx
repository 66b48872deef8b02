import type { VNode } from "preact";
import { Button, Link } from "../controls/buttons";
import { act, useAnswer } from "../host";
import { Note } from "../shared/parts";

const OFFERS = { off: "Route by Meaning", missing: "Repair", damaged: "Repair", building: "Finish Now" };

/** The foot of the tab: whether routing by meaning is on, and the one button that turns it on. */
export function Meaning({ active }: { active: boolean }): VNode | null {
  const status = useAnswer("meaning", active ? {} : undefined).value;
  if (!status) return null;
  const { state, summary, downloadMegabytes } = status;
  return (
    <div class="toolbar meaning">
      {state !== "off" && (
        <Note icon="sparkle" tone={state === "ready" ? "good" : "warning"}>
          {summary} <Link onClick={() => act("switchMeaning", { enabled: false })}>Turn off</Link>
        </Note>
      )}
      {state !== "ready" && (
        <div
          class="buttons"
          title="Also finds skills for paraphrases and other languages, with a model on this machine."
        >
          <Button onClick={() => act("switchMeaning", { enabled: true })}>
            {`${OFFERS[state]}${downloadMegabytes > 0 ? ` (${downloadMegabytes} MB)` : ""}`}
          </Button>
        </div>
      )}
    </div>
  );
}

import type { VNode } from "preact";
import { Button, Link } from "../controls/buttons";
import { act, useAnswer } from "../host";
import { Note } from "../shared/parts";

const OFFERS = { off: "Route by Meaning", missing: "Repair", damaged: "Repair", building: "Finish Now" };

/** Offers routing by meaning after a request that matched no skill. Otherwise it appears only if it needs repair. */
export function Meaning({ active, missed }: { active: boolean; missed: boolean }): VNode | null {
  const status = useAnswer("meaning", active ? {} : undefined).value;
  if (!status) return null;
  const { state, summary, downloadMegabytes } = status;
  if (!missed && (state === "off" || state === "ready")) return null;
  return (
    <div class="toolbar footer">
      {state === "off" && (
        <p class="quiet">
          Is the right skill missing? A small model on this machine can match paraphrases and other languages.
        </p>
      )}
      {state !== "off" && (
        <Note icon="sparkle" tone={state === "ready" ? "good" : "warning"}>
          {summary} <Link onClick={() => act("switchMeaning", { enabled: false })}>Turn off</Link>
        </Note>
      )}
      {state !== "ready" && (
        <div class="buttons">
          <Button onClick={() => act("switchMeaning", { enabled: true })}>
            {`${OFFERS[state]}${downloadMegabytes > 0 ? ` (${downloadMegabytes} MB)` : ""}`}
          </Button>
        </div>
      )}
    </div>
  );
}

import type { ComponentChildren, VNode } from "preact";
import type { Progress } from "../../src/protocol/messages";
import { Button } from "../controls/buttons";
import { Bar, Icon, Spinner, type Tone } from "../controls/indicators";
import { act, type Answer } from "../host";
import { number } from "./format";

/** Fills a tab that has nothing to list. `children` say what to do next. */
export function Empty(props: { icon: string; tone?: Tone; title: string; children: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <Icon icon={props.icon} tone={props.tone ?? "quiet"} />
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

/** Stands in for an answer that has not come, or that failed. */
export function Pending({ doing, error, progress }: { doing: string } & Omit<Answer<unknown>, "value">): VNode {
  if (progress) {
    return (
      <div class="loading">
        <ProgressMeter {...progress} />
      </div>
    );
  }
  if (error === undefined) {
    return (
      <div class="loading">
        <Spinner label={doing} /> {doing}…
      </div>
    );
  }
  return (
    <Empty icon="error" tone="error" title={`${doing} failed`}>
      <p role="alert">{error}</p>
      <Button onClick={() => act("reload", {})}>Try Again</Button>
    </Empty>
  );
}

export function ProgressMeter({ message, done, total }: Progress): VNode {
  return (
    <div class="stack progress" role="progressbar" aria-label={message} aria-valuenow={done} aria-valuemax={total}>
      <div class="meter">
        <span>{message}…</span>
        <span>{`${number(done)} of ${number(total)}`}</span>
      </div>
      <Bar share={done / total} />
    </div>
  );
}

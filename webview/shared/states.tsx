import type { ComponentChildren, VNode } from "preact";
import { Button } from "../controls/buttons";
import { Icon, Spinner, type Tone } from "../controls/indicators";
import { act } from "../host";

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
export function Pending({ doing, error }: { doing: string; error: string | undefined }): VNode {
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

import type { ComponentChildren, VNode } from "preact";
import { useAttributes } from "./toolkit";

export type Tone = "error" | "warning" | "info" | "good" | "quiet";

/** A codicon. It is decoration: the text beside it carries the meaning. */
export function Icon({ icon, tone }: { icon: string; tone?: Tone }): VNode {
  return <span class={`codicon codicon-${icon} ${tone ?? ""}`} aria-hidden="true" />;
}

export function Badge({ children }: { children: ComponentChildren }): VNode {
  return <vscode-badge>{children}</vscode-badge>;
}

export function Spinner({ label }: { label: string }): VNode {
  return <vscode-progress-ring ref={useAttributes({ "aria-label": label })} />;
}

/** A bar filled to `share`, from 0 to 1. It is decoration too: give the figure beside it. */
export function Bar({ share, tone }: { share: number; tone?: Tone }): VNode {
  return (
    <span class="bar" aria-hidden="true">
      <span class={tone} style={{ width: `${Math.min(1, share) * 100}%` }} />
    </span>
  );
}

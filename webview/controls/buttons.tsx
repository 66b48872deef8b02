import type { ComponentChildren, VNode } from "preact";
import { Icon } from "./indicators";
import "./toolkit";

interface ButtonProps {
  onClick(): unknown;
  children: ComponentChildren;
}

export function Button({
  onClick,
  children,
  primary,
  disabled = false,
}: ButtonProps & { primary?: boolean; disabled?: boolean }): VNode {
  return (
    <vscode-button
      appearance={primary ? "primary" : "secondary"}
      {...{ disabled }}
      onClick={disabled ? undefined : onFirstClick(onClick)}
    >
      {children}
    </vscode-button>
  );
}

/** The toolkit's icon button puts its label on an element that has no role, where a screen reader may miss it. */
export function IconButton(props: { icon: string; label: string; onClick(event: MouseEvent): unknown }): VNode {
  return (
    <button class="icon-button" title={props.label} aria-label={props.label} onClick={props.onClick}>
      <Icon icon={props.icon} />
    </button>
  );
}

/** An action that reads as a link. */
export function Link({ onClick, children, title }: ButtonProps & { title?: string }): VNode {
  return (
    <button class="link" title={title} onClick={onFirstClick(onClick)}>
      {children}
    </button>
  );
}

/** A double click must not start a script twice, or stack two dialogs. */
function onFirstClick(work: () => unknown): (event: MouseEvent) => void {
  return ({ detail: clicks }) => void (clicks > 1 || work());
}

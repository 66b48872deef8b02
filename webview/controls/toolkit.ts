import {
  provideVSCodeDesignSystem,
  vsCodeBadge,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeDropdown,
  vsCodeOption,
  vsCodePanels,
  vsCodePanelTab,
  vsCodePanelView,
  vsCodeProgressRing,
  vsCodeTextArea,
  vsCodeTextField,
} from "@vscode/webview-ui-toolkit";
import type { HTMLAttributes, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import "./controls.css";

type Tag<Element extends HTMLElement, Props = object> = Omit<HTMLAttributes<Element>, keyof Props> & Props;

export type Field = HTMLElement & { value: string };

declare module "preact" {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- JSX has no other way to learn a tag.
  namespace JSX {
    interface IntrinsicElements {
      "vscode-badge": Tag<HTMLElement>;
      "vscode-button": Tag<HTMLElement, { appearance: string }>;
      "vscode-checkbox": Tag<HTMLElement & { checked: boolean }, { checked: boolean; indeterminate: boolean }>;
      "vscode-dropdown": Tag<Field, { value: string }>;
      "vscode-option": Tag<HTMLElement, { value: string; selected: boolean }>;
      "vscode-panels": Tag<HTMLElement & { activeid: string }, { activeid: string }>;
      "vscode-panel-tab": Tag<HTMLElement>;
      "vscode-panel-view": Tag<HTMLElement>;
      "vscode-progress-ring": Tag<HTMLElement>;
      "vscode-text-area": Tag<Field, { value: string; placeholder: string; rows: number; resize: string }>;
      "vscode-text-field": Tag<Field, { value: string; placeholder: string }>;
    }
  }
}

provideVSCodeDesignSystem().register(
  vsCodeBadge(),
  vsCodeButton(),
  vsCodeCheckbox(),
  vsCodeDropdown(),
  vsCodeOption(),
  vsCodePanels(),
  vsCodePanelTab(),
  vsCodePanelView(),
  vsCodeProgressRing(),
  vsCodeTextArea(),
  vsCodeTextField(),
);

/** A control overwrites its own label and tab stop when it is attached, so these must be set afterwards. */
export function useAttributes<Element extends HTMLElement>(
  attributes: Record<string, string>,
): RefObject<Element | null> {
  const element = useRef<Element>(null);
  useLayoutEffect(() => {
    for (const [name, value] of Object.entries(attributes)) element.current!.setAttribute(name, value);
  }, Object.values(attributes));
  return element;
}

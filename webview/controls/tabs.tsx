import type { ComponentChildren, VNode } from "preact";
import "./toolkit";

interface TabsProps<Id extends string> {
  active: Id;
  onChange(id: Id): void;
  tabs: { id: Id; title: string; content: ComponentChildren }[];
}

/** Every tab stays mounted, and so keeps its search and its scroll position. */
export function Tabs<Id extends string>({ active, onChange, tabs }: TabsProps<Id>): VNode {
  return (
    <vscode-panels
      role="main"
      aria-label="Skilldeck"
      activeid={active}
      // `change` from the controls inside a tab bubbles up to here as well.
      onChange={({ target, currentTarget }) => target === currentTarget && onChange(currentTarget.activeid as Id)}
    >
      {tabs.map(({ id, title }) => (
        <vscode-panel-tab id={id}>{title}</vscode-panel-tab>
      ))}
      {tabs.map(({ id, content }) => (
        <vscode-panel-view id={`${id}-view`}>{content}</vscode-panel-view>
      ))}
    </vscode-panels>
  );
}

/** Focuses a tab's text field, or the tab itself while it has none. */
export function focusTab(id: string): void {
  const field = document.querySelector<HTMLElement>(`#${id}-view :is(vscode-text-field, vscode-text-area)`);
  (field ?? document.getElementById(id))?.focus();
}

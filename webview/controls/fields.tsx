import type { VNode } from "preact";
import { type Field, useAttributes } from "./toolkit";

interface FieldProps<Value> {
  label: string;
  value: Value;
  onChange(value: Value): void;
}

type TextProps = FieldProps<string> & { placeholder: string };

interface CheckboxProps {
  label: string;
  /** "mixed" where it stands for several things that differ. */
  value: boolean | "mixed";
  /** Its row takes the focus and the keys in its place. */
  inRow?: boolean;
  onChange(): void;
}

export function Checkbox(props: CheckboxProps): VNode {
  const checked = props.value === true;
  const element = useAttributes<HTMLElement & { checked: boolean }>({
    "aria-label": props.label,
    tabindex: props.inRow ? "-1" : "0",
  });
  return (
    <vscode-checkbox
      ref={element}
      checked={checked}
      indeterminate={props.value === "mixed"}
      // It also fires `change` when a render sets `checked`, which is not the user's doing.
      onChange={({ currentTarget }) => currentTarget.checked !== checked && props.onChange()}
    />
  );
}

export function TextField({ label, value, placeholder, onChange }: TextProps): VNode {
  return (
    <vscode-text-field
      value={value}
      placeholder={placeholder}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
      onKeyDown={({ key }) => key === "Escape" && onChange("")}
    >
      {label}
    </vscode-text-field>
  );
}

export function TextArea({ label, value, placeholder, onChange }: TextProps): VNode {
  return (
    <vscode-text-area
      value={value}
      placeholder={placeholder}
      rows={3}
      resize="vertical"
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
    >
      {label}
    </vscode-text-area>
  );
}

export function Select<Value extends string | number>(
  props: FieldProps<Value> & { options: (readonly [value: Value, title: string])[] },
): VNode {
  const element = useAttributes<Field>({ "aria-label": props.label, title: props.label });
  const chosen = props.options.findIndex(([value]) => value === props.value);
  return (
    <vscode-dropdown
      ref={element}
      value={String(chosen)}
      onChange={({ currentTarget }) => props.onChange(props.options[Number(currentTarget.value)]![0])}
    >
      {props.options.map(([, title], index) => (
        <vscode-option key={title} value={String(index)} selected={index === chosen}>
          {title}
        </vscode-option>
      ))}
    </vscode-dropdown>
  );
}

import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Remark } from "../../src/protocol/skills";
import { Link } from "../controls/buttons";
import { Icon, type Tone } from "../controls/indicators";
import { act } from "../host";
import { number } from "./format";

interface Marked {
  icon: string;
  tone?: Tone;
  children?: ComponentChildren;
}

export function Section(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <div class="section">
      <div class="section-head">
        <h3>{props.title}</h3>
        {props.aside}
      </div>
      {props.children}
    </div>
  );
}

/** An icon and a word or two, at the end of a row. */
export function Mark({ icon, tone, title, children }: Marked & { title: string }): VNode {
  return (
    <span class="mark" role="img" title={title} aria-label={title}>
      <Icon icon={icon} tone={tone} />
      {children}
    </span>
  );
}

/** An icon and a sentence, which may wrap. */
export function Note({ icon, tone, children }: Marked): VNode {
  return (
    <div class="note">
      <Icon icon={icon} tone={tone} />
      <div>{children}</div>
    </div>
  );
}

export function RemarkNote({ severity, message, where, place }: Remark): VNode {
  return (
    <Note icon={severity} tone={severity}>
      {message} <Link onClick={() => act("openPlace", { place })}>{where}</Link>
    </Note>
  );
}

/** A table of names and values. A fact with no value is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  const known = Object.entries(facts).filter(([, value]) => value);
  return <dl class="facts">{known.map(([name, value]) => [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>;
}

/** The first `few` of `items`, and a link to the rest. */
export function Few<Item>({ few, items, show }: { few: number; items: Item[]; show(item: Item): VNode }): VNode {
  const [all, setAll] = useState(false);
  const hidden = items.length - few;
  if (hidden < 2) return <>{items.map(show)}</>;
  return (
    <>
      {(all ? items : items.slice(0, few)).map(show)}
      <Link onClick={() => setAll(!all)}>{all ? "Show fewer" : `Show ${number(hidden)} more`}</Link>
    </>
  );
}

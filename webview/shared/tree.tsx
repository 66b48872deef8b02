import type { ComponentChildren, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Badge, Icon } from "../controls/indicators";
import { number } from "./format";
import { type Group, type Row, useRows } from "./tree-rows";
import "./tree.css";
import { useWindow } from "./use-window";

const PAGE = 10;
const REST_MS = 100;
const AT_TOP = { key: "", index: 0, takeFocus: false };

interface TreeProps<Item> {
  label: string;
  groups: Group<Item>[];
  /** The list returns to its top when this changes. */
  search: string;
  line(item: Item): ComponentChildren;
  details(item: Item): ComponentChildren;
  /** Goes at the end of a group's heading. */
  groupControl?(group: Group<Item>): ComponentChildren;
  /** What keys do on a row, beyond moving and opening. */
  keys?: Record<string, (row: Row<Item>) => unknown>;
  /** For the editor's own context menu. */
  menu?(item: Item): object;
  /** Hears which items are in view, once scrolling rests. */
  onView?(items: Item[]): void;
}

/** Groups of items that open. It draws only the rows in view, and answers to the keys of the editor's own trees. */
export function Tree<Item extends { id: string }>(props: TreeProps<Item>): VNode {
  const [rows, toggle] = useRows(props.label, props.groups);
  const scroller = useRef<HTMLDivElement>(null);
  const { tops, first, end } = useWindow(rows, scroller);
  const [cursor, setCursor] = useState(AT_TOP);
  const found = rows[cursor.index]?.key === cursor.key ? cursor.index : rows.findIndex(({ key }) => key === cursor.key);
  const current = found === -1 ? Math.min(cursor.index, rows.length - 1) : found;

  useLayoutEffect(() => {
    scroller.current!.scrollTop = 0;
    setCursor(AT_TOP);
  }, [props.search]);

  const currentElement = (): HTMLElement | null => scroller.current!.querySelector("[role=treeitem][tabindex='0']");

  useLayoutEffect(() => {
    if (!cursor.takeFocus) return;
    currentElement()?.focus({ preventScroll: true });
    currentElement()?.firstElementChild!.scrollIntoView({ block: "nearest" });
  }, [cursor]);

  const openHeight = rows[current]?.open && tops[current + 1]! - tops[current]!;
  useLayoutEffect(() => {
    if (openHeight && cursor.takeFocus) currentElement()?.scrollIntoView({ block: "nearest" });
  }, [openHeight]);

  // Deleting a row, or approving a tool, removes what had the focus. The keyboard must not lose its place.
  useLayoutEffect(() => {
    const isLost = cursor !== AT_TOP && document.hasFocus() && document.activeElement === document.body;
    if (isLost) currentElement()?.focus({ preventScroll: true });
  }, [rows]);

  useEffect(() => {
    const timer = setTimeout(() => props.onView?.(rows.slice(first, end).flatMap(({ item }) => item ?? [])), REST_MS);
    return () => clearTimeout(timer);
  }, [rows, first, end]);

  function moveTo(wanted: number): void {
    const index = Math.max(0, Math.min(rows.length - 1, wanted));
    setCursor({ key: rows[index]!.key, index, takeFocus: true });
  }

  function onKeyDown(event: KeyboardEvent, row: Row<Item>, index: number): void {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
    const handle = {
      ArrowDown: () => moveTo(index + 1),
      ArrowUp: () => moveTo(index - 1),
      PageDown: () => moveTo(index + PAGE),
      PageUp: () => moveTo(index - PAGE),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowRight: () => row.expanded || toggle(row),
      ArrowLeft: () => (row.expanded ? toggle(row) : moveTo(rows.findIndex(({ group }) => group === row.group))),
      Enter: toggle,
      " ": toggle,
      ...props.keys,
    }[event.key];
    if (!handle) return;
    event.preventDefault();
    handle(row);
  }

  function onClick(target: Element, row: Row<Item>, index: number): void {
    if (target.closest("button")) return;
    moveTo(index);
    if (!target.closest("[role=checkbox]")) toggle(row);
  }

  function draw(index: number): VNode {
    const row = rows[index]!;
    const { key, item, group, open, expanded } = row;
    const menu = item && props.menu?.(item);
    return (
      <div
        key={key}
        role="treeitem"
        class={item ? "item" : "heading"}
        style={{ top: `${tops[index]}px` }}
        tabIndex={index === current ? 0 : -1}
        aria-level={item ? 2 : 1}
        aria-posinset={row.position}
        aria-setsize={item && group.items.length}
        aria-expanded={expanded}
        data-measure={open ? key : undefined}
        data-vscode-context={menu && JSON.stringify({ ...menu, preventDefaultContextMenuItems: true })}
        onKeyDown={(event) => onKeyDown(event, row, index)}
        onFocusIn={() => key === cursor.key || setCursor({ key, index, takeFocus: false })}
      >
        <div
          class="line"
          style={{ height: open ? "auto" : `${row.height}px` }}
          onClick={({ target }) => onClick(target as Element, row, index)}
        >
          {item ? props.line(item) : [<Heading group={group} expanded={expanded} />, props.groupControl?.(group)]}
        </div>
        {open && <div class="details">{props.details(item!)}</div>}
      </div>
    );
  }

  // The current row stays drawn while it is out of view, or scrolling would drop the focus.
  const inView = Array.from({ length: end - first }, (_, offset) => first + offset);
  const drawn = [...new Set([current, ...inView])].filter((index) => index >= 0).sort((left, right) => left - right);
  return (
    <div class="tree" ref={scroller}>
      <div role="tree" aria-label={props.label} style={{ height: `${tops.at(-1)}px` }}>
        {drawn.map(draw)}
      </div>
    </div>
  );
}

/** The two lines of an item: its name with `marks` at the end, and `children` below. */
export function Summary(props: {
  name: string;
  faded?: boolean;
  /** The whole of `children`, for a tooltip. */
  title?: string;
  marks: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <div class="summary">
      <div class="summary-top">
        <span class={`name ${props.faded ? "quiet" : ""}`}>
          {props.name.split(/(?<=^[^_]+)(?=__)/).map((part) => (
            <span class="clip">{part}</span>
          ))}
        </span>
        {props.marks}
      </div>
      <div class="subtitle clip" title={props.title}>
        {props.children}
      </div>
    </div>
  );
}

function Heading({ group, expanded }: { group: Group<unknown>; expanded: boolean }): VNode {
  return (
    <>
      <Icon icon={expanded ? "chevron-down" : "chevron-right"} />
      <span class="clip">{group.title}</span>
      <Badge>{number(group.total ?? group.items.length)}</Badge>
    </>
  );
}

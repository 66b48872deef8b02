import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Badge, Icon } from "../controls/indicators";
import { number } from "./format";
import "./tree.css";
import { type Sized, useWindow } from "./use-window";

export const GROUP_HEIGHT = 24;
export const ROW_HEIGHT = 44;
const PAGE = 10;

/** `heading` is set on a row that folds the rows below it. Any other row opens to show its details. */
export interface TreeRow extends Sized {
  heading?: { folded: boolean };
}

interface TreeProps<Row extends TreeRow> {
  label: string;
  rows: Row[];
  /** The list returns to its top when this changes. */
  search: string;
  line(row: Row): ComponentChildren;
  details(row: Row): ComponentChildren;
  /** Folds or unfolds a heading; opens or closes any other row. */
  onToggle(row: Row): void;
  /** What keys do on a row, beyond moving and opening. */
  keys?: Record<string, (row: Row) => unknown>;
  /** For the editor's own context menu. */
  menu?(row: Row): object | undefined;
}

interface SummaryProps {
  name: string;
  faded?: boolean;
  marks: ComponentChildren;
  children: ComponentChildren;
}

/** A list that draws only the rows in view, and answers to the keys of the editor's own trees. */
export function Tree<Row extends TreeRow>(props: TreeProps<Row>): VNode {
  const { rows, onToggle } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const { tops, first, end } = useWindow(rows, scroller);
  const [cursor, setCursor] = useState({ key: "", index: 0, takeFocus: false });
  const found = rows[cursor.index]?.key === cursor.key ? cursor.index : rows.findIndex(({ key }) => key === cursor.key);
  const current = found === -1 ? Math.min(cursor.index, rows.length - 1) : found;

  useLayoutEffect(() => {
    scroller.current!.scrollTop = 0;
    setCursor({ key: "", index: 0, takeFocus: false });
  }, [props.search]);

  useLayoutEffect(() => {
    // When the focused row is deleted, its neighbour takes the focus.
    const orphaned = cursor.key !== "" && document.hasFocus() && document.activeElement === document.body;
    if (!cursor.takeFocus && !orphaned) return;
    const row = scroller.current!.querySelector<HTMLElement>("[role=treeitem][tabindex='0']");
    row?.focus({ preventScroll: true });
    if (cursor.takeFocus) row?.firstElementChild!.scrollIntoView({ block: "nearest" });
  }, [cursor, found === -1]);

  function moveTo(wanted: number): void {
    const index = Math.max(0, Math.min(rows.length - 1, wanted));
    setCursor({ key: rows[index]!.key, index, takeFocus: true });
  }

  function onKeyDown(event: KeyboardEvent, row: Row, index: number): void {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
    const heading = (): number => rows.findLastIndex((other, at) => at <= index && other.heading);
    const handle = {
      ArrowDown: () => moveTo(index + 1),
      ArrowUp: () => moveTo(index - 1),
      PageDown: () => moveTo(index + PAGE),
      PageUp: () => moveTo(index - PAGE),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowRight: () => isExpanded(row) || onToggle(row),
      ArrowLeft: () => (isExpanded(row) ? onToggle(row) : heading() >= 0 && moveTo(heading())),
      Enter: onToggle,
      " ": onToggle,
      ...props.keys,
    }[event.key];
    if (!handle) return;
    event.preventDefault();
    handle(row);
  }

  // The current row stays drawn while it is out of view, or scrolling would drop the focus.
  const inView = Array.from({ length: Math.max(0, end - first) }, (_, offset) => first + offset);
  const drawn = [...new Set([current, ...inView])].filter((index) => index >= 0).sort((left, right) => left - right);
  return (
    <div class="tree" ref={scroller}>
      <div role="tree" aria-label={props.label} style={{ height: `${tops.at(-1)}px` }}>
        {drawn.map((index) => {
          const row = rows[index]!;
          const menu = props.menu?.(row);
          return (
            <div
              key={row.key}
              role="treeitem"
              class={row.heading ? "heading" : "item"}
              style={{ top: `${tops[index]}px` }}
              tabIndex={index === current ? 0 : -1}
              aria-level={row.heading || !rows[0]!.heading ? 1 : 2}
              aria-expanded={isExpanded(row)}
              aria-labelledby={`line-${row.key}`}
              data-measure={row.open ? row.key : undefined}
              data-vscode-context={menu && JSON.stringify({ ...menu, preventDefaultContextMenuItems: true })}
              onKeyDown={(event) => onKeyDown(event, row, index)}
              onFocusIn={() => row.key === cursor.key || setCursor({ key: row.key, index, takeFocus: false })}
            >
              <div
                id={`line-${row.key}`}
                class="line"
                style={{ height: `${row.height}px` }}
                onClick={({ target }) => {
                  if ((target as Element).closest("button")) return;
                  moveTo(index);
                  if (!(target as Element).closest("[role=checkbox]")) onToggle(row);
                }}
              >
                {props.line(row)}
              </div>
              {row.open && <div class="details">{props.details(row)}</div>}
            </div>
          );
        })}
      </div>
    </div>
  );
}

export function Heading({ title, size, folded }: { title: string; size: number; folded: boolean }): VNode {
  return (
    <>
      <Icon name={folded ? "chevron-right" : "chevron-down"} />
      <span class="clip">{title}</span>
      <Badge>{number(size)}</Badge>
    </>
  );
}

/** The two lines of a row: its name with `marks` at the end, and `children` below. */
export function Summary(props: SummaryProps): VNode {
  return (
    <div class="summary">
      <div class="summary-top">
        <span class={`name clip ${props.faded ? "quiet" : ""}`}>{props.name}</span>
        {props.marks}
      </div>
      <div class="subtitle clip">{props.children}</div>
    </div>
  );
}

/** `keys` with `key` added, or removed if it was there. */
export function toggled(keys: string[], key: string): string[] {
  return keys.includes(key) ? keys.filter((other) => other !== key) : [...keys, key];
}

function isExpanded({ heading, open }: TreeRow): boolean {
  return heading ? !heading.folded : Boolean(open);
}

import { useMemo } from "preact/hooks";
import { useRemembered } from "../host";
import type { Sized } from "./use-window";

const HEADING_HEIGHT = 24;
const ITEM_HEIGHT = 44;

export interface Group<Item> {
  id: string;
  title: string;
  items: Item[];
  /** How many items it has, where `items` holds only some of them. */
  total?: number;
}

/** With no `item`, it is the heading of `group`. */
export interface Row<Item> extends Sized {
  group: Group<Item>;
  item?: Item;
  /** Of an item in its group, from 1. */
  position?: number;
  expanded: boolean;
}

/** The rows of `groups`, and a function that folds a heading or opens an item. One item is open at a time. */
export function useRows<Item extends { id: string }>(
  name: string,
  groups: Group<Item>[],
): [Row<Item>[], (row: Row<Item>) => void] {
  const [folded, setFolded] = useRemembered<string[]>(`${name}.folded`, []);
  const [opened, setOpened] = useRemembered(`${name}.opened`, "");

  function rowsOf(group: Group<Item>): Row<Item>[] {
    if (group.items.length === 0) return [];
    const expanded = !folded.includes(group.id);
    const items = (expanded ? group.items : []).map((item, index) => {
      const open = item.id === opened;
      return { key: item.id, height: ITEM_HEIGHT, open, expanded: open, group, item, position: index + 1 };
    });
    return [{ key: group.id, height: HEADING_HEIGHT, expanded, group }, ...items];
  }

  function toggle({ key, item, expanded }: Row<Item>): void {
    if (item) setOpened(expanded ? "" : key);
    else setFolded(expanded ? [...folded, key] : folded.filter((other) => other !== key));
  }

  return [useMemo(() => groups.flatMap(rowsOf), [groups, folded, opened]), toggle];
}

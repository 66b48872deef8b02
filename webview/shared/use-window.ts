import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";

/** Rows this far outside the view are drawn too, so that a fast scroll shows no gap. */
const MARGIN = 300;

export interface Sized {
  key: string;
  /** In pixels, while closed. */
  height: number;
  /** Set while the row shows more than its line, and so has to be measured. */
  open?: boolean;
}

export interface RowWindow {
  /** Where each row starts, and last where the list ends. */
  tops: number[];
  /** The rows to draw: from `first` up to, and not including, `end`. */
  first: number;
  end: number;
}

/** Which of `rows` are in view in `scroller`. An open row's element must have `data-measure`, set to its key. */
export function useWindow(rows: Sized[], scroller: RefObject<HTMLElement | null>): RowWindow {
  const [view, setView] = useState({ top: 0, bottom: 0 });
  const [heights, setHeights] = useState(new Map<string, number>());

  const tops = useMemo(() => {
    let top = 0;
    return [0, ...rows.map(({ key, height, open }) => (top += (open && heights.get(key)) || height))];
  }, [rows, heights]);

  useLayoutEffect(() => {
    const element = scroller.current!;
    const follow = (): void => {
      // A hidden tab has no height, and keeps what it drew.
      if (element.clientHeight > 0)
        setView({ top: element.scrollTop, bottom: element.scrollTop + element.clientHeight });
    };
    const observer = new ResizeObserver(follow);
    observer.observe(element);
    element.addEventListener("scroll", follow, { passive: true });
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const observer = new ResizeObserver((entries) => {
      const changed = entries
        .map(({ target }) => [(target as HTMLElement).dataset.measure!, (target as HTMLElement).offsetHeight] as const)
        .filter(([key, height]) => height > 0 && height !== heights.get(key));
      if (changed.length > 0) setHeights(new Map([...heights, ...changed]));
    });
    for (const row of scroller.current!.querySelectorAll("[data-measure]")) observer.observe(row);
    return () => observer.disconnect();
  });

  const rowAt = (offset: number): number =>
    Math.max(
      0,
      tops.findLastIndex((top) => top <= offset),
    );
  return { tops, first: rowAt(view.top - MARGIN), end: Math.min(rows.length, rowAt(view.bottom + MARGIN) + 1) };
}

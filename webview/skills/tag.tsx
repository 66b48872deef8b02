import type { VNode } from "preact";

/** A word at the end of a row. Many rows can have it, so it has no icon, which leaves more room for the name. */
export function Tag({ title, children }: { title: string; children: string }): VNode {
  return (
    <span class="mark tag" role="img" title={title} aria-label={title}>
      {children}
    </span>
  );
}

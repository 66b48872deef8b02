import { createScanner, getNodeValue, type Node, parseTree } from "jsonc-parser";
import { fingerprint, isTable, listChanges, type Table } from "./values";

interface Splice {
  from: number;
  to: number;
  text: string;
}

/**
 * Changes JSON with comments so that it says `wanted`, and leaves every other byte alone. Removing what was added gives
 * the first text back. jsonc-parser's own `modify` reformats neighbours, and drops the comments beside a removed key.
 */
export function patchJson(text: string, wanted: Table, newline: string): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const patch = new JsonPatch(text, newline);
  if (!root) return `${text}${/[^\n]$/.test(text) ? newline : ""}${patch.print(wanted, "")}${newline}`;
  patch.change(root, wanted);
  return patch.result();
}

class JsonPatch {
  private readonly splices: Splice[] = [];
  private readonly step: string;

  constructor(
    private readonly text: string,
    private readonly newline: string,
  ) {
    this.step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  }

  result(): string {
    let end = 0;
    const pieces = this.splices
      .sort((left, right) => left.from - right.from || left.to - right.to)
      .map(({ from, to, text }) => {
        const piece = this.text.slice(end, Math.max(end, from)) + text;
        end = Math.max(end, to);
        return piece;
      });
    return pieces.join("") + this.text.slice(end);
  }

  /** On one line where `margin` is undefined. */
  print(value: unknown, margin: string | undefined): string {
    if (margin === undefined) return JSON.stringify(value);
    return JSON.stringify(value, null, this.step).replaceAll("\n", this.newline + margin);
  }

  change(node: Node, wanted: unknown): void {
    const was: unknown = getNodeValue(node);
    const children = node.children ?? [];
    if (isTable(was) && isTable(wanted)) {
      const keyOf = (property: Node): string => property.children![0]!.value as string;
      const removed = new Set(children.filter((property) => !Object.hasOwn(wanted, keyOf(property))));
      // Of two properties with one key, the later counts.
      for (const [key, property] of new Map(children.map((child) => [keyOf(child), child])))
        if (!removed.has(property)) this.change(property.children![1]!, wanted[key]);
      const added = Object.keys(wanted).filter((key) => !Object.hasOwn(was, key));
      this.resize(node, removed, added, (key, margin) => `${JSON.stringify(key)}: ${this.print(wanted[key], margin)}`);
    } else if (Array.isArray(was) && Array.isArray(wanted)) {
      const { removed, appended } = listChanges(was, wanted);
      const gone = new Set(children.filter((_child, index) => removed.has(index)));
      this.resize(node, gone, appended, (item, margin) => this.print(item, margin));
    } else if (fingerprint(was) !== fingerprint(wanted)) {
      this.splice(node.offset, endOf(node), JSON.stringify(wanted));
    }
  }

  private resize<Item>(
    node: Node,
    removed: Set<Node>,
    added: Item[],
    print: (item: Item, margin: string | undefined) => string,
  ): void {
    if (removed.size + added.length === 0) return;
    const children = node.children ?? [];
    const [open, close] = [node.offset + 1, endOf(node) - 1];
    const last = children.at(-1);
    const lastKept = children.findLast((child) => !removed.has(child));
    const trailingComma = last !== undefined && this.commaAfter(last) !== undefined;
    for (const child of removed) this.remove(child);

    const comma = lastKept && this.commaAfter(lastKept);
    if (lastKept && comma === undefined && added.length > 0) this.splice(endOf(lastKept), endOf(lastKept), ",");
    if (comma !== undefined && !trailingComma && added.length === 0) this.splice(comma, comma + 1, "");

    const tail = this.spaceBefore(close);
    const outer = this.marginAt(node.offset);
    if (added.length === 0) {
      if (!lastKept && !this.hasComment(node)) this.splice(open, close, "");
      return;
    }
    const isInline = last !== undefined && !this.text.slice(open, close).includes("\n");
    const margin = isInline ? undefined : outer + this.step;
    const lead = margin === undefined ? " " : this.newline + margin;
    const items = added.map((item) => lead + print(item, margin)).join(",");
    const closing = last || this.text.slice(tail, close).includes("\n") ? "" : this.newline + outer;
    this.splice(tail, tail, items + (trailingComma ? "," : "") + closing);
  }

  private remove(child: Node): void {
    const comma = this.commaAfter(child);
    if (comma !== undefined) this.splice(comma, comma + 1, "");
    // The line break before it stays if more follows on its line, since that break may end a comment.
    const from = this.spaceBefore(child.offset);
    const endsLine = /^[ \t]*,?[ \t]*\r?\n/.test(this.text.slice(endOf(child), endOf(child) + 200));
    const startsLine = this.text.slice(from, child.offset).includes("\n");
    this.splice(startsLine && !endsLine ? child.offset : from, endOf(child), "");
  }

  private hasComment({ offset, length, children = [] }: Node): boolean {
    const starts = [offset, ...children.map(endOf)];
    return starts.some((start, index) =>
      this.text.slice(start, children[index]?.offset ?? offset + length).includes("/"),
    );
  }

  private commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }

  private spaceBefore(offset: number): number {
    while (/\s/.test(this.text[offset - 1] ?? "")) offset--;
    return offset;
  }

  private marginAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf("\n", offset) + 1, offset))![0];
  }

  private splice(from: number, to: number, text: string): void {
    this.splices.push({ from, to, text });
  }
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

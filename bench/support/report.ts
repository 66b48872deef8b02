/** Prints a Markdown table, ready for the docs. The first row is its head. */
export function printTable(title: string, rows: (string | number)[][]): void {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => String(row[column] ?? "").length)));
  const line = (row: (string | number)[]): string =>
    `| ${widths.map((width, column) => String(row[column] ?? "").padEnd(width)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log([`\n## ${title}\n`, ...[rows[0]!, rule, ...rows.slice(1)].map(line)].join("\n"));
}

/** The share of `items` that pass `test`, as "82.1". */
export function percent<T>(items: readonly T[], test: (item: T) => boolean): string {
  return ((100 * items.filter(test).length) / items.length).toFixed(1);
}

/** `quantile(values, 0.5)` is the median. */
export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((left, right) => left - right)[
    Math.min(values.length - 1, Math.floor(share * values.length))
  ]!;
}

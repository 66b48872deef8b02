/** Colours and aligned tables, which output to a pipe never needs to load. */
import { stripVTControlCharacters } from "node:util";
import Table from "cli-table3";

export { createColors } from "picocolors";

const NO_BORDERS = Object.fromEntries(
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle"
    .split(" ")
    .map((edge) => [edge, ""]),
);

export function align(rows: string[][], columns: number): string {
  const widths = rows[0]!.map(
    (_, column) => rows.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? "")), 0) + 2,
  );
  const others = widths.slice(0, -1).reduce((sum, width) => sum + width, 0);
  widths[widths.length - 1] = Math.min(widths.at(-1)!, Math.max(22, columns - others));
  // The library lays a table out in quadratic time, so each row is its own table of fixed widths.
  return rows
    .map((row) => {
      const style = { head: [], border: [], "padding-left": 0, "padding-right": 2 };
      const table = new Table({ chars: NO_BORDERS, colWidths: widths, style });
      table.push(row);
      return table.toString().trimEnd();
    })
    .join("\n");
}

function widthOf(cell: string): number {
  const plain = stripVTControlCharacters(cell);
  return plain.length + (plain.match(/[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uff00-\uff60]/g)?.length ?? 0);
}

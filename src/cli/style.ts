import { stripVTControlCharacters } from "node:util";
import Table from "cli-table3";
import { createColors } from "picocolors";
import type { Project } from "../core/project";
import { displayPath } from "../core/system/paths";

type Paint = (text: string) => string;

export interface Style extends Record<"bold" | "dim" | "red" | "green" | "yellow" | "cyan", Paint> {
  /** Aligned to fit a terminal, where the last column is cut short. In a pipe: tab-separated, with no heading. */
  table(heading: string[], rows: (string | number)[][]): string;
  /** Relative to the working directory, or to `~`. */
  path(path: string): string;
}

const NO_BORDERS = Object.fromEntries(
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle"
    .split(" ")
    .map((edge) => [edge, ""]),
);

export function createStyle({ host }: Project, cwd: string, output: { isTTY?: boolean; columns?: number }): Style {
  const colours = createColors(Boolean(output.isTTY) && !host.env.NO_COLOR && host.env.TERM !== "dumb");
  return {
    ...colours,
    path: (path) => printable(displayPath(path, cwd, host.home)),
    table(heading, rows) {
      const cells = rows.map((row) => row.map((cell) => String(cell).replace(/\s*[\n\t]\s*/g, " ")));
      if (!output.isTTY) return cells.map((row) => row.join("\t")).join("\n");
      return align([heading.map(colours.dim), ...cells], output.columns || 100);
    },
  };
}

/** Untrusted text cannot move the cursor, recolour or reorder a terminal. The length stays the same. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/** `printable` for every string in a result. */
export function printableData<T>(value: T): T {
  if (typeof value === "string") return printable(value.replaceAll("\r\n", "\n")) as T;
  if (Array.isArray(value)) return value.map(printableData) as T;
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [printable(key), printableData(item)])) as T;
}

function align(rows: string[][], columns: number): string {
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

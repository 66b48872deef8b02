import type { Project } from "../core/project/project";
import { displayPath } from "../core/system/paths";

type Paint = (text: string) => string;

export interface Style extends Record<"bold" | "dim" | "red" | "green" | "yellow" | "cyan", Paint> {
  /** Aligned to fit a terminal, where the last column is cut short. In a pipe: tab-separated, with no heading. */
  table(heading: string[], rows: (string | number)[][]): string;
  /** Relative to the working directory, or to `~`. */
  path(path: string): string;
}

const NO_COLOURS = { bold: String, dim: String, red: String, green: String, yellow: String, cyan: String };

export async function createStyle(
  { host }: Project,
  cwd: string,
  output: { isTTY?: boolean; columns?: number },
): Promise<Style> {
  const terminal = output.isTTY ? await import("./terminal-style") : undefined;
  const colours = terminal?.createColors(!host.env.NO_COLOR && host.env.TERM !== "dumb") ?? NO_COLOURS;
  return {
    ...colours,
    path: (path) => printable(displayPath(path, cwd, host.home)),
    table(heading, rows) {
      const cells = rows.map((row) => row.map((cell) => String(cell).replace(/\s*[\n\t]\s*/g, " ")));
      if (!terminal) return cells.map((row) => row.join("\t")).join("\n");
      return terminal.align([heading.map(colours.dim), ...cells], output.columns || 100);
    },
  };
}

/** Untrusted text cannot move the cursor, recolour or reorder a terminal. The length stays the same. */
export function printable(text: string): string {
  // eslint-disable-next-line no-control-regex -- \p{Cc} would make every command scan Unicode's tables.
  return text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, "\ufffd");
}

/** `printable` for every string in a result. */
export function printableData<T>(value: T): T {
  if (typeof value === "string") return printable(value.replaceAll("\r\n", "\n")) as T;
  if (Array.isArray(value)) return value.map(printableData) as T;
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [printable(key), printableData(item)])) as T;
}

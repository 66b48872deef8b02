// What the Action prints. File names and skill text come from a pull request, so they are escaped wherever they go.
import { isAbsolute, relative } from "node:path";
import { table as markdownTable } from "../../src/core/system/markdown";
import { toPosix } from "../../src/core/system/paths";
import { oneLine, shorten } from "../../src/core/system/text";

/** A job summary may have 1 MB. */
const MAX_ROWS = 100;
const MAX_CELL_LENGTH = 300;

export interface Annotation {
  level: "error" | "warning" | "notice";
  message: string;
  /** An absolute path. */
  file?: string;
  line?: number;
}

export interface StepResult {
  title: string;
  status: "passed" | "failed" | "skipped";
  /** One sentence. */
  summary: string;
  annotations: Annotation[];
  /** A heading and its rows. */
  table?: string[][];
}

/** The workflow commands that put a step's findings beside the code. */
export function workflowCommands({ title, annotations }: StepResult, workspace: string): string[] {
  return annotations.map(({ level, message, file, line }) => {
    const given = Object.entries({ title: `Skilldeck: ${title}`, file: file && pathIn(workspace, file), line });
    const properties = given.flatMap(([key, value]) => (value ? `${key}=${escapeProperty(String(value))}` : []));
    return `::${level} ${properties.join(",")}::${escapeData(message)}`;
  });
}

/** The job summary, in Markdown. */
export function jobSummary(steps: readonly StepResult[], workspace: string): string {
  const overview = table([
    ["Step", "Result", "Detail"],
    ...steps.map((step) => [step.title, step.status, step.summary]),
  ]);
  const sections = steps.flatMap(({ title, annotations, table: figures }) => {
    const errorsFirst = annotations.toSorted(
      (left, right) => Number(right.level === "error") - Number(left.level === "error"),
    );
    const rows = errorsFirst.map(({ level, file, line = 1, message }) => [
      level,
      file ? `${pathIn(workspace, file)}:${line}` : "",
      message,
    ]);
    const tables = [figures, rows.length > 0 && [["Level", "Place", "Finding"], ...rows]].flatMap((one) =>
      one ? table(one) : [],
    );
    return tables.length > 0 ? [`### ${title}`, ...tables] : [];
  });
  return `${["## Skilldeck", overview, ...sections].join("\n\n")}\n`;
}

function table([heading = [], ...rows]: string[][]): string {
  const shown = rows.slice(0, MAX_ROWS).map((row) => row.map(cell));
  const rest = rows.length > MAX_ROWS ? `\n\nThere are ${rows.length - MAX_ROWS} more.` : "";
  return markdownTable(heading, shown) + rest;
}

/**
 * GitHub makes links of addresses and of @names even when their punctuation is escaped, except inside a code element.
 * Character references keep the text from being read as Markdown or HTML.
 */
function cell(text: string): string {
  const short = shorten(oneLine(text), MAX_CELL_LENGTH);
  const escaped = short.replace(/[^\p{L}\p{N} ,.%/-]/gu, (mark) => `&#${mark.codePointAt(0)};`);
  return /[@#]|:\/\/|www\./.test(short) ? `<code>${escaped}</code>` : escaped;
}

function pathIn(workspace: string, file: string): string {
  return toPosix(isAbsolute(file) ? relative(workspace, file) : file);
}

function escapeData(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent).replace(/\p{Cc}/gu, " ");
}

function escapeProperty(text: string): string {
  return escapeData(text).replace(/[:,]/g, encodeURIComponent);
}

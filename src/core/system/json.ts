import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type * as z from "zod";
import { UserError } from "./errors";
import { describeIssue, problemOf } from "./schema-problems";
import { lineAt } from "./text";

/** A file that people or other programs write, and that does not say what it must. */
export class InvalidFileError extends UserError {
  constructor(
    readonly file: string,
    readonly line: number,
    readonly reason: string,
  ) {
    super("invalid-file", `${file}:${line}: ${reason}`, 2);
  }
}

/** Parses JSON as people write it, with comments and trailing commas. A failure names file, line and key. */
export function parseJsonFile<Schema extends z.ZodType>(file: string, text: string, schema: Schema): z.output<Schema> {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    throw new InvalidFileError(file, lineAt(text, errors[0].offset), `not valid JSON: ${cause.toLowerCase()}.`);
  }
  const parsed = schema.safeParse(tree ? getNodeValue(tree) : {}, { error: problemOf });
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0]!;
  const path = issue.path.filter((step) => typeof step !== "symbol");
  const node = tree && (findNodeAtLocation(tree, path) ?? findNodeAtLocation(tree, path.slice(0, -1)));
  throw new InvalidFileError(file, lineAt(text, node?.offset ?? 0), describeIssue(issue));
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

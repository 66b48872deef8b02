import type * as z from "zod";
import { UserError } from "../core/system/errors";
import { formatNumber } from "../core/system/text";

interface InputFault {
  /** The field's key, and the keys inside it. */
  path: string[];
  /** A whole sentence, or words that follow the field's name, such as "must be a number". */
  problem: string;
}

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
};

/** Input that its schema refuses. A surface that spells the fields in its own way rewrites the message. */
export class InputError extends UserError {
  constructor(readonly faults: InputFault[]) {
    super("invalid-input", "");
    this.nameFields((path) => `"${path.join(".")}"`);
  }

  nameFields(nameOf: (path: string[]) => string): void {
    const sentences = this.faults.map(({ path, problem }) =>
      problem.endsWith(".") ? problem : `${path.length > 0 ? nameOf(path) : "The input"} ${problem}.`,
    );
    this.message = [...new Set(sentences)].join(" ");
  }
}

export function parseInput<Input extends z.ZodType>(schema: Input, input: unknown): z.output<Input> {
  // An input is small, so compiling a parser for it would cost more than it saves.
  const parsed = schema.safeParse(input, { error: problemOf, jitless: true });
  if (parsed.success) return parsed.data;
  throw new InputError(parsed.error.issues.map(({ path, message }) => ({ path: path.map(String), problem: message })));
}

function problemOf(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is missing" : `must be ${KINDS[issue.expected] ?? "an object"}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    case "too_small":
      if (issue.origin === "string" || issue.origin === "array") return "must not be empty";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${formatNumber(Number(issue.minimum))}`;
    case "too_big": {
      const unit = { string: " characters long", array: " items long" }[issue.origin as string] ?? "";
      return `must be ${issue.inclusive ? "at most" : "less than"} ${formatNumber(Number(issue.maximum))}${unit}`;
    }
    default:
      return "does not have the right form";
  }
}

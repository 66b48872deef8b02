/** Says in plain words why a schema refuses a value. Pass `problemOf` as the `error` option of a parse. */
import type * as z from "zod";
import { formatNumber } from "./text";

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
};

/** Words that follow the name of the value, such as "must be a number". */
export function problemOf(issue: z.core.$ZodRawIssue): string {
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
    case "unrecognized_keys":
      return `cannot have the key "${issue.keys[0]}"`;
    default:
      return "does not have the right form";
  }
}

/** `problem` comes from `problemOf`, or is a schema's own message, which may be a whole sentence already. */
export function sentenceOf(subject: string, problem: string): string {
  return problem.endsWith(".") ? problem : `${subject} ${problem}.`;
}

export function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return sentenceOf(path.length > 0 ? `"${path.join(".")}"` : "The value", message);
}

import type * as z from "zod";
import { UserError } from "../core/system/errors";
import { problemOf, sentenceOf } from "../core/system/schema-problems";

interface InputFault {
  /** The field's key, and the keys inside it. */
  path: string[];
  /** A whole sentence, or words that follow the field's name, such as "must be a number". */
  problem: string;
}

/** Input that its schema refuses. A surface that spells the fields in its own way rewrites the message. */
export class InputError extends UserError {
  constructor(readonly faults: InputFault[]) {
    super("invalid-input", "");
    this.nameFields((path) => `"${path.join(".")}"`);
  }

  nameFields(nameOf: (path: string[]) => string): void {
    const sentences = this.faults.map(({ path, problem }) =>
      sentenceOf(path.length > 0 ? nameOf(path) : "The input", problem),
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

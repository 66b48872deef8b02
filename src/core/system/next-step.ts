/**
 * Something that the user can do about an error or a finding. Each surface presents it in its own way: the command
 * line as a command, the editor as a button, and a model's tool as a sentence. A message therefore never names a
 * command or a flag.
 */
export interface NextStep {
  /** The name of an operation. */
  operation: string;
  /** As much of its input as is known. The user supplies the rest. */
  input?: Record<string, unknown>;
  /** A few words that tell this step from another of the same operation, such as "Keep Mine". */
  label?: string;
}

export function nextStep(operation: string, input?: NextStep["input"], label?: string): NextStep {
  return { operation, input, label };
}

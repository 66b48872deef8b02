import { UserError } from "./errors";
import type { Progress } from "./progress";

export interface Question {
  /** One line: `Move "pdf" to the trash?` */
  title: string;
  /** What the person needs to see before answering. Plain text. */
  detail: string;
  /** The label of the button that says yes. */
  action: string;
  /** Only a person's own answer counts: `--yes` does not. */
  inPerson?: boolean;
}

/** Who is asking, and how to reach them while the work goes on. */
export interface Caller {
  surface: "cli" | "editor" | "chat" | "mcp";
  /** Whether a terminal is attached. */
  terminal?: boolean;
  signal?: AbortSignal;
  progress?: Progress;
  /** Absent where no person can be asked. */
  confirm?(question: Question): Promise<boolean>;
}

/** Returns only if the person says yes. */
export async function requireConsent(caller: Caller, question: Question): Promise<void> {
  if (!caller.confirm) {
    const message = [question.title, question.detail, "There is no terminal to ask on. Add --yes to agree."];
    throw new UserError("needs-consent", message.filter(Boolean).join("\n"), 2);
  }
  if (!(await caller.confirm(question))) throw new UserError("declined", "Cancelled. Nothing was changed.");
}

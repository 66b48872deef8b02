import { UserError } from "./errors";
import type { NextStep } from "./next-step";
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
  /** For a surface that can open a diff of each file: `detail` without its diff or list of files, and those files. */
  whole?: { detail: string; changes: FileChange[] };
}

export interface FileChange {
  /** As it is shown. For an approval it is relative to the skill's folder, and a link's own entry ends in " (link)". */
  path: string;
  change: "added" | "removed" | "modified";
  /** Empty on the side where the file is absent. Null for a binary or large file, and for a .env file. */
  before: string | null;
  after: string | null;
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
  /** How the user takes a next step here, as words for a model to pass on: `run "skilldeck trust"`. */
  howToTake?(step: NextStep): Promise<string | undefined>;
}

/** Returns only if the person says yes. */
export async function requireConsent(caller: Caller, question: Question): Promise<void> {
  if (!caller.confirm) {
    const message = [question.title, question.detail, "There is no terminal to ask on. Add --yes to agree."];
    throw new UserError("needs-consent", message.filter(Boolean).join("\n"), 2);
  }
  if (!(await caller.confirm(question))) throw new UserError("declined", "Cancelled. Nothing was changed.");
}

/** A model sees only the skills that it is offered, and never causes anything to be removed. */
export function isModel({ surface }: Caller): boolean {
  return surface === "mcp" || surface === "chat";
}

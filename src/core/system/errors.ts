import { nextStep, type NextStep } from "./next-step";

/** A failure that the user can act on. Its message names the cause. */
export class UserError extends Error {
  readonly nextSteps: NextStep[] = [];

  constructor(
    /** Stable and kebab-case: scripts read it from `--json` output. */
    readonly code: string,
    message: string,
    public exitCode: number = 1,
  ) {
    super(message);
  }

  /** Adds something that the user can do about it. */
  suggest(...step: Parameters<typeof nextStep>): this {
    this.nextSteps.push(nextStep(...step));
    return this;
  }
}

export function messageOf(error: unknown): string {
  const { syscall, path } = Object(error) as NodeJS.ErrnoException;
  if (hasCode(error, "ENOSPC", "EDQUOT") && syscall !== "watch") return "The disk is full.";
  // Node reports a read-only disk as a missing file when it makes folders.
  if (hasCode(error, "ENOENT", "EROFS") && syscall === "mkdir") return `${path} cannot be made. Is its disk read-only?`;
  if (hasCode(error, "ENOENT") && (syscall === "open" || syscall === "stat")) return `${path} does not exist.`;
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");
}

export function isMissing(error: unknown): boolean {
  return hasCode(error, "ENOENT", "ENOTDIR");
}

/** For work that may fail without harm, such as saving a cache. A failure gives undefined. */
export function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

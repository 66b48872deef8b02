/** A failure that the user can act on. Its message names the cause and, where there is one, the next step. */
export class UserError extends Error {
  constructor(
    /** Stable and kebab-case: scripts read it from `--json` output. */
    readonly code: string,
    message: string,
    readonly exitCode: number = 1,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");
}

export function isMissing(error: unknown): boolean {
  return hasCode(error, "ENOENT", "ENOTDIR");
}

import { UserError } from "../system/errors";
import type { RunRequest } from "./run";

export interface Refusal {
  ok: false;
  name: string;
  code: string;
  /** The exit code that it has on the command line. */
  status: number;
  /** By policy. */
  blocked: boolean;
  stderr: string;
  duration_ms: 0;
}

export function refusalOf({ name }: RunRequest): (error: unknown) => Refusal {
  return (error) => {
    if (!(error instanceof UserError)) throw error;
    const blocked = error.exitCode === 2 && !/^(?:unknown-tool|missing-interpreter)$/.test(error.code);
    const { code, exitCode: status, message: stderr } = error;
    return { ok: false, name, code, status, blocked, stderr, duration_ms: 0 };
  };
}

import type { Risk } from "../audit/risk";
import type { ToolArguments } from "../gateway/arguments";
import { previewRun, type RunPreview, type RunRequest, type RunResult, runTool } from "../gateway/run";
import type { Project } from "../project/project";
import type { Caller } from "../system/caller";
import { UserError } from "../system/errors";
import type { NextStep } from "../system/next-step";
import { count } from "../system/text";

/** The refusals that consent or policy cause, as opposed to a wrong name or wrong arguments. */
const BLOCKING = [
  "denied",
  "skill-off",
  "not-approved",
  "approval-changed",
  "no-sandbox",
  "restricted",
  "invalid-config",
];

export interface Named {
  name: string;
  reason: string;
}

export interface ToolRun {
  ok: boolean;
  name: string;
  skill: string;
  status: number;
  duration_ms: number;
  risk: Risk | null;
  stdout_chars: number;
  stderr_chars: number;
  /** Why it was refused or cut short. */
  error?: string;
}

export interface PlannedRun extends Pick<RunPreview, "name" | "command" | "argv" | "cwd"> {
  skill: string;
  timeout_ms: number;
}

export interface Choice extends Pick<ToolRun, "name" | "skill" | "risk"> {
  given: ToolArguments;
}

export interface AttemptOptions extends Pick<RunRequest, "scope" | "timeoutMs" | "onOutput"> {
  maxTools: number;
  dryRun: boolean;
  /** What the earlier profiles of this command ran, and whether it succeeded. */
  earlier: ReadonlyMap<string, boolean>;
}

/** One profile's way to the gateway. It keeps to the limits, and remembers what came of each pick. */
export class Attempts {
  readonly runs: ToolRun[] = [];
  readonly planned: PlannedRun[] = [];
  readonly blocked: Named[] = [];
  readonly skipped: Named[] = [];
  /** What the user can do about the blocked tools. */
  readonly nextSteps: NextStep[] = [];
  /** The tools that started, or would, and whether they succeeded. */
  readonly started = new Map<string, boolean>();
  private used = 0;

  constructor(
    private readonly project: Project,
    private readonly caller: Caller,
    private readonly options: AttemptOptions,
  ) {}

  /** Throws whatever kept the tool from running. */
  async attempt({ name, skill, risk, given }: Choice): Promise<RunResult | RunPreview> {
    const { maxTools, dryRun, earlier, ...shared } = this.options;
    if (earlier.has(name)) throw this.skip(name, "An earlier profile has it.");
    if (this.used >= maxTools) throw this.skip(name, `The limit is ${count(maxTools, "tool")}.`);
    const request: RunRequest = { ...shared, ...given, name, pickedBy: "model", via: "agents" };
    const run = { name, skill, risk, duration_ms: 0, stdout_chars: 0, stderr_chars: 0 };
    try {
      const result = dryRun
        ? await previewRun(this.project, request)
        : await runTool(this.project, request, this.caller);
      if ("argv" in result) {
        const { command, argv, cwd, timeoutMs, reason } = result;
        if (reason) throw new UserError("not-approved", reason, 2);
        this.planned.push({ name, skill, command, argv, cwd, timeout_ms: timeoutMs });
      } else {
        const { ok, status, duration_ms, stdout, stderr, notes } = result;
        const counts = { stdout_chars: stdout.length, stderr_chars: stderr.length };
        this.runs.push({ ok, ...run, status, duration_ms, ...counts, error: notes.join(" ") || undefined });
      }
      this.used++;
      this.started.set(name, "argv" in result || result.ok);
      return result;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (dryRun || BLOCKING.includes(error.code)) this.block(name, error.message, error.nextSteps);
      if (!dryRun) this.runs.push({ ok: false, ...run, status: error.exitCode, error: error.message });
      throw error;
    }
  }

  block(name: string, reason: string, nextSteps: NextStep[] = []): void {
    if (this.blocked.some((known) => known.name === name)) return;
    this.blocked.push({ name, reason });
    this.nextSteps.push(...nextSteps);
  }

  skip(name: string, reason: string): UserError {
    this.skipped.push({ name, reason });
    return new UserError("skipped", `${name} was not run. ${reason}`, 2);
  }
}

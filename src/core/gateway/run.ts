import { beginRun, recordRefusal } from "../ledger/append";
import type { RunStart } from "../ledger/record";
import type { Project } from "../project";
import type { Caller } from "../system/caller";
import { messageOf, UserError } from "../system/errors";
import { maskSecrets, secretsIn } from "../system/redact";
import { formatNumber } from "../system/text";
import { stateOf } from "../tools/approvals";
import { savingFault } from "../tools/saving-fault";
import { skillNamedBy } from "../tools/tool";
import { joinArguments } from "./arguments";
import { notApproved, obtainApproval } from "./consent";
import { prepareLaunch } from "./launch";
import { MAX_OUTPUT_LENGTH, Output } from "./output";
import { planRun, type RunPlan, type RunRequest } from "./plan";
import { type Ending, runProcess } from "./process";

export type { RunRequest };

export interface RunResult {
  ok: boolean;
  name: string;
  skill: string;
  command: string;
  /** The script's exit code; 1 if it timed out or was cancelled. */
  status: number;
  outcome: Ending["outcome"];
  duration_ms: number;
  stdout: string;
  stderr: string;
  truncated: boolean;
  sandbox: NonNullable<RunStart["sandbox"]>;
  /** Skilldeck's own remarks, kept apart from what the script wrote. */
  notes: string[];
}

export interface RunPreview {
  name: string;
  command: string;
  /** The script, then its arguments. */
  argv: string[];
  cwd: string;
  timeoutMs: number;
  /** The names of the variables that it would get. */
  env: string[];
  sandbox: RunResult["sandbox"];
  /** False only for a model's pick that lacks its approval, with the `reason`. */
  would_execute: boolean;
  reason?: string;
}

/**
 * The one way in which a skill's script starts: policy, arguments, approval, sandbox, run, record. A refusal is
 * recorded too, and thrown as a UserError. A script that fails is a result.
 */
export async function runTool(project: Project, request: RunRequest, caller: Caller): Promise<RunResult> {
  const { host } = project;
  const secrets = [...secretsIn(host.env), ...secretsIn(request.env?.values ?? {})];
  const start: RunStart = {
    name: maskSecrets(request.name, secrets),
    skill: "",
    args: maskSecrets(asGiven(request), secrets),
    caller: request.via ?? caller.surface,
    picked_by: request.pickedBy,
    terminal: caller.terminal ?? false,
    project: project.folder,
  };
  const plan = await admit(project, request, caller, start, secrets).catch(async (error: unknown) => {
    const refusal = {
      status: error instanceof UserError ? error.exitCode : 2,
      reason: maskSecrets(messageOf(error), secrets),
    };
    // A ledger that cannot be written must not hide why the run was refused.
    await recordRefusal(host, project.registry(), start, refusal).catch(() => undefined);
    throw error;
  });

  const { tool } = plan;
  const sandbox = plan.sandbox ? "bubblewrap" : "none";
  const launch = await prepareLaunch(project, plan);
  const stdout = new Output(secrets, (text) => request.onOutput?.("stdout", text));
  const stderr = new Output(secrets, (text) => request.onOutput?.("stderr", text));
  const run = await beginRun(host, plan.registry, { ...start, sandbox });
  const started = performance.now();
  const limits = { timeoutMs: plan.timeoutMs, signal: caller.signal };
  const { outcome, status, reason } = await runProcess(host, launch, { stdout, stderr }, limits);
  const duration_ms = Math.round(performance.now() - started);
  const remarks = [reason ?? [], launch.afterwards()].flat();
  const counts = { stdout_chars: stdout.length, stderr_chars: stderr.length };
  await run.finish({ outcome, status, duration_ms, ...counts, reason: remarks.join(" ") || undefined });

  const truncated = stdout.truncated || stderr.truncated;
  const withheld = Object.keys(request.env?.values ?? {}).filter((key) => !Object.hasOwn(plan.env, key));
  const notes = [
    remarks,
    truncated ? `Output was cut to ${formatNumber(MAX_OUTPUT_LENGTH)} characters for each stream.` : [],
    withheld.length > 0 ? `Not passed, since the list of variables leaves them out: ${withheld.join(", ")}.` : [],
    outcome === "failed" ? (savingFault(tool) ?? sandboxHint(plan, stderr.text)) : [],
  ].flat();
  const { name, skill, command } = tool;
  const output = { stdout: stdout.text, stderr: stderr.text, truncated };
  return { ok: outcome === "ok", name, skill, command, status, outcome, duration_ms, ...output, sandbox, notes };
}

/** What `runTool` would do. It asks nobody, and runs and records nothing. */
export async function previewRun(project: Project, request: RunRequest): Promise<RunPreview> {
  const plan = await planRun(project, request, 1);
  const secrets = secretsIn(project.host.env);
  const refusal = isCleared(request, plan) ? undefined : notApproved(project, plan);
  return {
    name: plan.tool.name,
    command: plan.tool.command,
    argv: [plan.tool.file, ...plan.args.map((word) => maskSecrets(word, secrets))],
    cwd: plan.cwd,
    timeoutMs: plan.timeoutMs,
    env: Object.keys(plan.env).sort(),
    sandbox: plan.sandbox ? "bubblewrap" : "none",
    would_execute: !refusal,
    reason: refusal?.message,
  };
}

/** Fills `start` in as it learns more, so that a refusal is recorded with all that was known by then. */
async function admit(
  project: Project,
  request: RunRequest,
  caller: Caller,
  start: RunStart,
  secrets: string[],
): Promise<RunPlan> {
  start.skill = skillNamedBy(await project.library(), request.name)?.name ?? "";
  const plan = await planRun(project, request, 2);
  const args = joinArguments(plan.args.map((word) => maskSecrets(word, secrets)));
  Object.assign(start, { skill: plan.skill.name, args: maskSecrets(args), digest: plan.content.digest });
  if (isCleared(request, plan)) return plan;
  await obtainApproval(project, plan, start.args, caller);
  // The files and the policy may have changed while the person was reading.
  const again = await planRun(project, request, 2);
  if (!isCleared(request, again)) throw notApproved(project, again);
  return again;
}

function isCleared({ pickedBy }: RunRequest, { approval, content }: RunPlan): boolean {
  return pickedBy === "person" || stateOf(approval, content) === "approved";
}

function asGiven({ args = "", jsonArgs }: RunRequest): string {
  if (jsonArgs !== undefined) return typeof jsonArgs === "string" ? jsonArgs : JSON.stringify(jsonArgs);
  return typeof args === "string" ? args : joinArguments(args);
}

function sandboxHint({ sandbox }: RunPlan, stderr: string): string[] {
  const symptom =
    /read-only file|no such file|unreachable|resol(?:ve|ution)|connection refused|E(?:ROFS|NOENT|AI_AGAIN|CONNREFUSED)/i;
  const hint =
    'It ran in a sandbox. The user can widen that with "skilldeck tools approve" and --network, --read or --write.';
  return sandbox && symptom.test(stderr) ? [hint] : [];
}

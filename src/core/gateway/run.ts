import { beginRun, recordRefusal } from "../ledger/append";
import type { RunStart } from "../ledger/record";
import type { Project } from "../project/project";
import { type Caller, isModel } from "../system/caller";
import { messageOf, UserError } from "../system/errors";
import type { NextStep } from "../system/next-step";
import { maskSecrets, secretsIn } from "../system/redact";
import { formatNumber } from "../system/text";
import { stateOf } from "../tools/approvals";
import { savingFault } from "../tools/saving-fault";
import { skillNamedBy } from "../tools/tool";
import { adviceOn } from "./advice";
import { joinArguments } from "./arguments";
import { NotApproved, notApproved, obtainApproval } from "./consent";
import { readyEnvironment } from "./dependencies/environment";
import { prepareLaunch } from "./launch";
import { MAX_OUTPUT_LENGTH, Output } from "./output";
import { planRun, type RunPlan, type RunRequest } from "./plan";
import { type Ending, runProcess } from "./process";

export type { RunRequest };

export interface RunResult {
  ok: boolean;
  /** Says that a file which the arguments name was lost, which is a failure. It is also the first of the notes. */
  error?: string;
  name: string;
  skill: string;
  /** The skill's real folder. */
  folder: string;
  command: string;
  /** The script's exit code; 1 if it timed out, was cancelled, or succeeded and its output was lost. */
  status: number;
  outcome: Ending["outcome"];
  duration_ms: number;
  stdout: string;
  stderr: string;
  truncated: boolean;
  sandbox: NonNullable<RunStart["sandbox"]>;
  /** Skilldeck's own remarks, kept apart from what the script wrote. */
  notes: string[];
  /** What the user can do about the notes, such as the grant that would help. */
  next_steps: NextStep[];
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
    caller: request.client ?? request.via ?? caller.surface,
    picked_by: request.client ? "model" : request.pickedBy,
    terminal: caller.terminal ?? false,
    project: project.folder,
  };
  const plan = await admit(project, request, caller, start, secrets).catch(async (error: unknown) => {
    const refusal = {
      status: error instanceof UserError ? error.exitCode : 2,
      reason: maskSecrets(error instanceof NotApproved ? error.reason : messageOf(error), secrets),
    };
    // A ledger that cannot be written must not hide why the run was refused.
    await recordRefusal(host, project.registry(), start, refusal).catch(() => undefined);
    throw error;
  });

  const { tool } = plan;
  const sandbox = plan.sandbox?.kind ?? "none";
  const launch = await prepareLaunch(project, plan);
  const stdout = new Output(secrets, (text) => request.onOutput?.("stdout", text));
  const stderr = new Output(secrets, (text) => request.onOutput?.("stderr", text));
  const run = await beginRun(host, plan.registry, { ...start, sandbox }).catch(async (error: unknown) => {
    await launch.confined?.finish();
    throw error;
  });
  const started = performance.now();
  const limits = { timeoutMs: plan.timeoutMs, signal: caller.signal };
  const ending = await runProcess(host, { ...launch, stdin: request.stdin }, { stdout, stderr }, limits);
  const duration_ms = Math.round(performance.now() - started);
  const { confined } = launch;
  const aftermath = await confined?.finish();
  const ended = {
    ok: ending.outcome === "ok",
    timedOut: ending.outcome === "timeout",
    stdout: stdout.text,
    stderr: stderr.text,
    confined,
    aftermath,
  };
  const advice = adviceOn(project, plan, ended);
  const { outcome, status } = ended.ok && advice.loss ? { outcome: "failed" as const, status: 1 } : ending;
  const remarks = [advice.loss ?? [], ending.reason ?? [], launch.notes, advice.notes]
    .flat()
    .map((note) => maskSecrets(note, secrets));
  const counts = { stdout_chars: stdout.length, stderr_chars: stderr.length };
  const masked = (paths: string[]): string[] => [...new Set(paths)].map((path) => maskSecrets(path, secrets));
  const { wanted } = advice;
  const wanted_grants = wanted && { ...wanted, read: masked(wanted.read), write: masked(wanted.write) };
  await run.finish({ outcome, status, duration_ms, ...counts, reason: remarks.join(" ") || undefined, wanted_grants });

  const truncated = stdout.truncated || stderr.truncated;
  const withheld = Object.keys(request.env?.values ?? {}).filter((key) => !Object.hasOwn(plan.env, key));
  const notes = [
    remarks,
    truncated ? `Output was cut to ${formatNumber(MAX_OUTPUT_LENGTH)} characters for each stream.` : [],
    withheld.length > 0 ? `Not passed, since the list of variables leaves them out: ${withheld.join(", ")}.` : [],
    outcome === "failed" ? (savingFault(tool) ?? []) : [],
  ].flat();
  const { name, skill, folder, command } = tool;
  const output = { stdout: stdout.text, stderr: stderr.text, truncated };
  return {
    ok: outcome === "ok",
    ...(advice.loss && { error: remarks[0] }),
    name,
    skill,
    folder,
    command,
    status,
    outcome,
    duration_ms,
    ...output,
    sandbox,
    notes,
    next_steps: advice.next_steps,
  };
}

/** What `runTool` would do. It asks nobody, and runs and records nothing. */
export async function previewRun(project: Project, request: RunRequest): Promise<RunPreview> {
  const plan = await planRun(project, request, 1);
  const secrets = secretsIn(project.host.env);
  const refusal = isCleared(request, plan) ? undefined : await notApproved(project, plan);
  return {
    name: plan.tool.name,
    command: plan.tool.command,
    argv: [plan.tool.file, ...plan.args.map((word) => maskSecrets(word, secrets))],
    cwd: plan.cwd,
    timeoutMs: plan.timeoutMs,
    env: Object.keys(plan.env).sort(),
    sandbox: plan.sandbox?.kind ?? "none",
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
  if (!isCleared(request, plan)) await obtainApproval(project, plan, start.args, caller);
  else if (request.pickedBy === "model" || !(await offerSetup(project, plan, caller))) return plan;
  // The files and the policy may have changed while the person was reading.
  const again = await planRun(project, request, 2);
  if (!isCleared(request, again)) throw await notApproved(project, again, caller);
  return again;
}

/**
 * Asks a person whether to install the packages that their script declares and lacks. After a no, or where there is
 * nothing to install them with, it runs as it is, since it may not need them for these arguments.
 */
async function offerSetup(
  project: Project,
  { library, skill, tool, interpreter }: RunPlan,
  caller: Caller,
): Promise<boolean> {
  const { manifest } = interpreter;
  if (!caller.confirm || isModel(caller) || !manifest?.source) return false;
  if (readyEnvironment(project.host, tool.folder, manifest)) return false;
  const { setUp } = await import("./dependencies/setup");
  try {
    await setUp(project, library, { skill, tools: [tool], onlyIfLacking: true }, {}, caller);
    return true;
  } catch (error) {
    if (error instanceof UserError && ["declined", "missing-installer"].includes(error.code)) return false;
    throw error;
  }
}

function isCleared({ pickedBy }: RunRequest, { approval, content }: RunPlan): boolean {
  return pickedBy === "person" || stateOf(approval, content) === "approved";
}

function asGiven({ args = "", jsonArgs }: RunRequest): string {
  if (jsonArgs !== undefined) return typeof jsonArgs === "string" ? jsonArgs : JSON.stringify(jsonArgs);
  return typeof args === "string" ? args : joinArguments(args);
}

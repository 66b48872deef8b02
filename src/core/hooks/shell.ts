// What happens around a shell command that concerns a skill: the guard's verdict before it, and the record after it.
import { join } from "node:path";
import { join as joinWords } from "shlex";
import { nameInList } from "../compose/quoting";
import { recordEndedRun, recordRefusal } from "../ledger/append";
import type { RunEnd, RunStart } from "../ledger/record";
import type { Project } from "../project/project";
import { maskSecrets, secretsIn } from "../system/redact";
import { type PendingCall, savePendingCall, takePendingCall } from "./calls";
import { type Answer, fieldOf, textOf } from "./dialects/dialect";
import type { HookEvent } from "./event";
import { judgeCommand, type Judgement, type StartedScript, strictest } from "./guard/judge";
import { noteLoads } from "./loads";
import { hookSettings } from "./settings";

/** The exit code that the gateway gives a script that the policy refuses. */
const REFUSED_STATUS = 2;
const MISSING_PACKAGE = /No module named|Cannot find (?:module|package)/;

/** It never answers "allow": a command that passes still meets the client's own rules. */
export async function beforeShell(project: Project, event: HookEvent): Promise<Answer | undefined> {
  const { host } = project;
  const { dialect, cwd, subjects: commands } = event;
  const { scripts: mode } = hookSettings(project.config());
  const judgements: Judgement[] = [];
  for (const command of commands) judgements.push(masked(project, await judgeCommand(project, { command, cwd }, mode)));
  const ruling = strictest(judgements);

  if (ruling.verdict === "deny" || (ruling.verdict === "ask" && !dialect.canAsk)) {
    // The denial must hold even where it cannot be recorded.
    await recordRefusals(project, event, judgements).catch(() => undefined);
    return dialect.refuse("deny", ruling.reason);
  }
  const started = ruling.verdict === "pass" ? host.now().getTime() : undefined;
  judgements.forEach(({ scripts, loads }, index) =>
    savePendingCall(host, event, commands[index]!, { scripts, loads, started }),
  );
  return ruling.verdict === "ask" ? dialect.refuse("ask", ruling.reason) : undefined;
}

async function recordRefusals(project: Project, event: HookEvent, judgements: Judgement[]): Promise<void> {
  for (const { scripts, cause } of judgements.filter((judgement) => judgement.verdict !== "pass")) {
    for (const script of scripts) {
      const start = startOf(project, event, script);
      await recordRefusal(project.host, project.registry(), start, { status: REFUSED_STATUS, reason: cause });
    }
  }
}

export async function afterShell(project: Project, event: HookEvent): Promise<Answer | undefined> {
  const { host } = project;
  const { dialect, cwd, raw, subjects: commands } = event;
  const failed: StartedScript[] = [];
  for (const [index, command] of commands.entries()) {
    const call: PendingCall =
      takePendingCall(host, event, command) ?? masked(project, await judgeCommand(project, { command, cwd }, "record"));
    const status = dialect.exitCode?.(raw, index);
    const end = endOf(status, durationOf(project, event, call));
    const inShell = call.scripts.filter(({ throughGateway }) => !throughGateway);
    if (status !== 0) failed.push(...inShell);
    for (const script of inShell)
      await recordEndedRun(host, project.registry(), { ...startOf(project, event, script), sandbox: "none" }, end);
    const files = call.loads.map(({ folder }) => join(folder, "SKILL.md"));
    if (files.length > 0) await noteLoads(project, event, "read", files);
  }
  return remarkOnPackages(event, failed);
}

/** The packages that Skilldeck installs for a skill are in an environment of their own, which a shell does not use. */
function remarkOnPackages({ dialect, raw }: HookEvent, failed: StartedScript[]): Answer | undefined {
  const tool = failed.findLast(({ isTool }) => isTool);
  if (!tool || !dialect.remark || !MISSING_PACKAGE.test(JSON.stringify(raw))) return undefined;
  const text =
    "[Skilldeck] The script lacks a package. A skill's packages are not in your shell: run the script with Skilldeck's " +
    `skill_tools_run tool, as ${nameInList(tool.name)}. That uses them if they are set up, and otherwise says how to.`;
  return { json: dialect.remark(text, textOf(raw, dialect.fields.event)) };
}

/** The arguments become one line with its secrets masked, before they are written anywhere. */
function masked({ host }: Project, judgement: Judgement): Judgement {
  const secrets = secretsIn(host.env);
  const mask = (args: string[]): string[] => [maskSecrets(joinWords(args.map((word) => maskSecrets(word, secrets))))];
  return { ...judgement, scripts: judgement.scripts.map((script) => ({ ...script, args: mask(script.args) })) };
}

function startOf({ folder }: Project, { dialect }: HookEvent, { name, skill, args, digest }: StartedScript): RunStart {
  const client = { caller: dialect.id, picked_by: "model", terminal: false } as const;
  return { name, skill, args: args.join(" "), ...client, project: folder, digest };
}

/** Claude Code and Cursor measure it. For the others, it is the time between the two hooks. */
function durationOf({ host }: Project, { raw }: HookEvent, { started }: PendingCall): number {
  const reported = fieldOf(raw, "duration_ms") ?? fieldOf(raw, "duration");
  return Math.round(typeof reported === "number" ? reported : started ? host.now().getTime() - started : 0);
}

/** `status` is that of the whole command line, which is all that a client knows. */
function endOf(status: number | undefined, duration_ms: number): RunEnd {
  const measures = { duration_ms, stdout_chars: 0, stderr_chars: 0 };
  if (status === undefined)
    return { outcome: "unknown", status: null, ...measures, reason: "The client reported no exit code." };
  return { outcome: status === 0 ? "ok" : "failed", status, ...measures };
}

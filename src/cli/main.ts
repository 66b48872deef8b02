#!/usr/bin/env node
import { homedir } from "node:os";
import { dirname } from "node:path";
import { describeConfigProblem, nearest } from "../core/config/config";
import { Project } from "../core/project";
import { hasCode, messageOf, UserError } from "../core/system/errors";
import { type Host, VERSION } from "../core/system/host";
import { resolveTyped } from "../core/system/paths";
import type { Invocation } from "./command";
import { helpFor, overview } from "./help";
import { type Parsed, parseArguments } from "./parse";
import { createStyle, printable, printableData } from "./style";
import { Terminal } from "./terminal";

const host: Host = {
  home: homedir(),
  env: process.env,
  platform: process.platform,
  installFolder: dirname(__dirname),
  now: () => new Date(),
};

async function main(argv: string[]): Promise<number> {
  const parsed = await parseArguments(argv);
  if (parsed.kind === "run") return run(parsed);
  printLine(parsed.kind === "version" ? VERSION : parsed.commands ? helpFor(parsed.commands) : await overview());
  return 0;
}

async function run({ command, words, passed, ignored, ...parsed }: Extract<Parsed, { kind: "run" }>): Promise<number> {
  const cwd = process.cwd();
  const flags = parsed.flags as Invocation["flags"] & { json?: boolean; dirs?: string[]; registry?: string };
  const project = new Project(host, cwd, {
    dirs: flags.dirs?.map((typed) => resolveTyped(typed, cwd, host.home)),
    dryRun: flags.dryRun === true,
    registry: flags.registry && resolveTyped(flags.registry, cwd, host.home),
  });
  const terminal = new Terminal(flags.yes === true);
  const { caller } = terminal;
  const write: Invocation["write"] = (stream, text) => terminal.write(stream, text);
  const invocation: Invocation = { project, caller, words, passed, flags, cwd, write };

  const { layers, problems } = project.config();
  for (const flag of ignored) write("stderr", `note: ${flag} has no effect on "${command.name}".\n`);
  for (const problem of problems) write("stderr", `warning: ${describeConfigProblem(problem)}\n`);
  try {
    if (flags.force ?? nearest(layers, ({ force }) => force))
      await project.library({ rebuild: true, progress: caller.progress });
    const result = await command.run(invocation);
    terminal.stopProgress();
    if (result !== undefined && command.print && !flags.json) {
      const text = command.print(printableData(result), createStyle(project, cwd, process.stdout), invocation);
      printLine([text].flat().join("\n"));
    } else if (result !== undefined) {
      printLine(JSON.stringify(result, null, command.compact ? 0 : 2));
    }
    return terminal.interrupted ?? command.exitCode?.(result, invocation) ?? 0;
  } finally {
    terminal.stopProgress();
  }
}

function printLine(text: string): void {
  if (text) process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

function fail(error: unknown, argv: string[]): number {
  const { code, exitCode } = error instanceof UserError ? error : { code: "failed", exitCode: 1 };
  const own = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  if (own.includes("--json")) printLine(JSON.stringify({ ok: false, code, error: messageOf(error) }, null, 2));
  const shown = process.env.SKILLDECK_DEBUG && error instanceof Error ? error.stack : messageOf(error);
  process.stderr.write(printable(`skilldeck: ${shown}\n`));
  return exitCode;
}

// `skilldeck list | head` closes the pipe early, which is no failure.
process.stdout.on("error", (error) => {
  if (!hasCode(error, "EPIPE")) throw error;
});

const argv = process.argv.slice(2);
// Setting the code, instead of exiting, lets a pipe take all of the output first.
void main(argv)
  .catch((error: unknown) => fail(error, argv))
  .then((code) => (process.exitCode = code));

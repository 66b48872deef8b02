import { dirname } from "node:path";
import { describeConfigProblem, nearest } from "../core/config/config";
import { Project } from "../core/project/project";
import type { Caller } from "../core/system/caller";
import { hasCode, messageOf, UserError } from "../core/system/errors";
import { hostOf, VERSION } from "../core/system/host";
import type { NextStep } from "../core/system/next-step";
import { resolveTyped } from "../core/system/paths";
import { InputError } from "../operations/input-errors";
import { type Invocation, runCommand, titleOf } from "./command";
import { dryRunFlag, type FlagValues, GLOBAL_FLAGS, yes } from "./flags";
import { helpFor, overview } from "./help";
import { commandFor, commandsFor } from "./next-steps";
import { parseArguments, type Parsed } from "./parse";
import { createStyle, printable, printableData } from "./style";
import { flagsOf, inputFrom, nameOfField } from "./syntax";
import { Terminal } from "./terminal";

const host = hostOf(process, dirname(__dirname));

async function main(argv: string[]): Promise<number> {
  const parsed = await parseArguments(argv);
  if (parsed.kind === "run") return run(parsed);
  if (parsed.kind === "version") printLine(VERSION);
  else printLine(parsed.kind === "help" ? helpFor(parsed.commands) : await overview(parsed.isFull));
  return 0;
}

async function run({ command, words, passed, ignored, values }: Extract<Parsed, { kind: "run" }>): Promise<number> {
  const cwd = process.cwd();
  const flags = values as FlagValues<typeof GLOBAL_FLAGS & { dryRun: typeof dryRunFlag; yes: typeof yes }>;
  const project = new Project(host, cwd, {
    dirs: flags.dirs?.map((typed) => resolveTyped(typed, cwd, host.home)),
    dryRun: flags.dryRun === true,
    registry: flags.registry && resolveTyped(flags.registry, cwd, host.home),
  });
  const terminal = new Terminal(flags.yes === true);
  if (command.keepsFinishedWork) terminal.catchSignals();
  const caller: Caller = { ...terminal.caller, howToTake };
  const input = inputFrom(command, values, words, { cwd, home: host.home });
  const write: Invocation["write"] = (stream, text) => terminal.write(stream, text);
  const invocation: Invocation = { project, caller, input, words, passed, flags, cwd, write, commandsFor };

  const { layers, problems, warnings } = project.config();
  for (const flag of ignored) write("stderr", `note: ${flag} has no effect on "${titleOf(command)}".\n`);
  for (const problem of [...problems, ...warnings]) write("stderr", `warning: ${describeConfigProblem(problem)}\n`);
  try {
    // A command's own --force, such as that of `uninstall`, takes the place of the one that rebuilds the index.
    const hasOwnForce = flagsOf(command).some((flag) => flag.spellings.includes("--force"));
    if (!hasOwnForce && (flags.force ?? nearest(layers, ({ force }) => force)))
      await project.library({ rebuild: true, progress: caller.progress });
    const result = await runCommand(command, invocation);
    terminal.stopProgress();
    if (result !== undefined && command.print && !flags.json) {
      const style = await createStyle(project, cwd, process.stdout);
      const text = command.print(printableData(result), style, invocation);
      printLine([text, await nextLines((result as { next_steps?: NextStep[] }).next_steps)].flat().join("\n"));
    } else if (result !== undefined) {
      printLine(JSON.stringify(result, null, command.compact ? 0 : 2));
    }
    return terminal.interrupted ?? command.exitCode?.(result, invocation) ?? 0;
  } catch (error) {
    // Work that a signal has cancelled ends by throwing, which is no failure to report.
    if (terminal.interrupted) return terminal.interrupted;
    if (error instanceof InputError) error.nameFields((path) => nameOfField(command, path));
    throw error;
  } finally {
    terminal.stopProgress();
  }
}

function printLine(text: string): void {
  if (text) process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

async function nextLines(steps: NextStep[] | undefined): Promise<string[]> {
  return (await commandsFor(steps)).map((command) => printable(`Next: ${command}`));
}

async function howToTake(step: NextStep): Promise<string | undefined> {
  const command = await commandFor(step);
  return command && `run "${command}"`;
}

async function fail(error: unknown, argv: string[]): Promise<number> {
  const { code = "failed", exitCode = 1, nextSteps } = error instanceof UserError ? error : {};
  const next = await nextLines(nextSteps);
  const own = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  if (own.includes("--json"))
    printLine(JSON.stringify({ ok: false, code, error: [messageOf(error), ...next].join("\n") }, null, 2));
  const shown = process.env.SKILLDECK_DEBUG && error instanceof Error ? error.stack : messageOf(error);
  process.stderr.write(printable(`${[`skilldeck: ${shown}`, ...next].join("\n")}\n`));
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

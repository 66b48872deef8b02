import { type Effects, Reader } from "./reader";
import { type Machine, ShellState } from "./shell-state";
import { type Dialect, TooTangled } from "./syntax";

export interface ShellCommand {
  command: string;
  /** The folder that the shell is in when it starts. */
  cwd: string;
}

const LOOKS_LIKE_POWERSHELL = /\$env:|\.ps1\b|\w\\\w|-Location\b|\b(?:Get-Content|Start-Process)\b|^\$\w+ ?=/im;

/** The work allowed, in characters read or expanded. It keeps the time linear in the command line's length. */
const [BUDGET_PER_CHARACTER, BASE_BUDGET] = [32, 200_000];

/** Reads the command line, and looks at the disk to see which files it names. It runs nothing. */
export function effectsOf({ command, cwd }: ShellCommand, machine: Machine): Effects {
  const readAs = (dialect: Dialect): Effects => {
    const effects: Effects = { started: [], read: [], ownCalls: [], isTangled: false };
    try {
      const reader = new Reader(effects, BASE_BUDGET + BUDGET_PER_CHARACTER * command.length);
      reader.line(command.replaceAll("\r\n", "\n"), { dialect, state: new ShellState(machine, cwd), nesting: 0 });
    } catch (error) {
      if (!(error instanceof TooTangled)) throw error;
      effects.isTangled = true;
    }
    return effects;
  };
  const posix = readAs("posix");
  if (machine.platform !== "win32" && !LOOKS_LIKE_POWERSHELL.test(command)) return posix;
  // No client says which shell it uses, so a line that may be PowerShell's is read both ways.
  const powerShell = readAs("powershell");
  const known = new Set(posix.started.map(({ path }) => path));
  return {
    started: [...posix.started, ...powerShell.started.filter(({ path }) => !known.has(path))],
    read: [...posix.read, ...powerShell.read],
    ownCalls: powerShell.ownCalls.length > posix.ownCalls.length ? powerShell.ownCalls : posix.ownCalls,
    isTangled: posix.isTangled && powerShell.isTangled,
  };
}

/** Where Windows keeps interpreters that a search of PATH gets wrong. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { entriesOf } from "../system/disk";
import { type Host, stateFolder } from "../system/host";
import { ancestors } from "../system/paths";
import { findProgram, pathFolders } from "./programs";

/** PowerShell prints in the console's old code page unless the session says otherwise. */
const POWERSHELL_LAUNCHER = `[Console]::OutputEncoding = $OutputEncoding = New-Object Text.UTF8Encoding $false
& $env:SKILLDECK_SCRIPT @args
if ($?) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }
`;

/** Git's bash, which is seldom on PATH. The one in System32 or WindowsApps starts WSL, which cannot read `C:\\` paths. */
export function findWindowsBash(host: Host): string | undefined {
  const { ProgramFiles, LOCALAPPDATA } = host.env;
  const git = findProgram(host, "git");
  const installations = [
    ...(git ? ancestors(git).slice(2, 4) : []),
    ...(ProgramFiles ? [join(ProgramFiles, "Git")] : []),
    ...(LOCALAPPDATA ? [join(LOCALAPPDATA, "Programs", "Git")] : []),
  ];
  return (
    installations.map((folder) => join(folder, "bin", "bash.exe")).find((file) => existsSync(file)) ??
    findProgram(host, "bash", (path) => !/[\\/](?:System32|Sysnative|WindowsApps)[\\/][^\\/]+$/i.test(path))
  );
}

/**
 * A program from the Microsoft Store is an alias that can be listed but not examined, so a search of PATH misses it.
 * `WindowsApps\\python.exe` is there even without Python, and then opens the Store. The package's own folder is not.
 */
export function findStorePython(host: Host): string | undefined {
  return pathFolders(host)
    .filter((folder) => /WindowsApps[\\/]?$/i.test(folder))
    .flatMap((folder) =>
      entriesOf(folder).flatMap(({ name }) => (name.startsWith("PythonSoftwareFoundation.") ? join(folder, name) : [])),
    )
    .sort((left, right) => right.localeCompare(left, "en", { numeric: true }))
    .filter((folder) => entriesOf(folder).some(({ name }) => name === "python.exe"))
    .map((folder) => join(folder, "python.exe"))[0];
}

/** A script that switches PowerShell to UTF-8, and then runs the one that SKILLDECK_SCRIPT names with its own arguments. */
export function powerShellLauncher(host: Host): string {
  const file = join(stateFolder(host), "launchers", "utf8.ps1");
  mkdirSync(dirname(file), { recursive: true });
  if (!existsSync(file)) writeFileSync(file, POWERSHELL_LAUNCHER);
  return file;
}

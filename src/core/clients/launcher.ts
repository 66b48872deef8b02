import { cpSync, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readTextIfPresent, retryWhileBusy, withLock } from "../system/disk";
import { UserError } from "../system/errors";
import { type Host, stateFolder } from "../system/host";

/** What only the editor needs, and code caches, which fit only the files that they were made for. */
const NOT_COPIED = /^(?:extension\.js|webview\.\w+|.*\.(?:map|ttf|cache))$/;

/**
 * A copy of the MCP server and the hooks at a path that never changes. An extension's folder has its version in its name and goes with
 * each update, and so does npx's, so no client's file may point there.
 */
export function serverFolder(host: Host): string {
  return join(stateFolder(host), "server");
}

export function launcherFile(host: Host): string {
  return join(serverFolder(host), "skilldeck.cjs");
}

/** Makes or renews the copy. It does nothing while the copy is current. */
export async function placeServer(host: Host): Promise<void> {
  const folder = serverFolder(host);
  if (host.installFolder === folder) return;
  const original = join(host.installFolder, "dist", "cli.js");
  if (!existsSync(original)) throw new UserError("not-built", `${original} is missing. Run "npm run build".`);
  const { size, mtimeMs } = statSync(original);
  const launcher = [
    `// Starts Skilldeck from where it is installed, or else from the copy here (${size}:${mtimeMs}).`,
    `const installed = ${JSON.stringify(original)};`,
    'require(require("node:fs").existsSync(installed) ? installed : "./dist/cli.js");\n',
  ].join("\n");
  await withLock(folder, async () => {
    if (readTextIfPresent(launcherFile(host), 1 << 20) === launcher) return;
    const staged = `${folder}.new`;
    rmSync(staged, { recursive: true, force: true });
    mkdirSync(staged);
    const filter = (path: string): boolean => !NOT_COPIED.test(basename(path));
    cpSync(join(host.installFolder, "dist"), join(staged, "dist"), { recursive: true, filter });
    copyOwnSkill(host.installFolder, ownSkillIn(staged));
    writeFileSync(join(staged, "package.json"), '{ "type": "commonjs" }\n');
    writeFileSync(join(staged, basename(launcherFile(host))), launcher);
    // A hook may start at any moment, so the old copy is moved aside, which is quicker than deleting it.
    const retired = `${folder}.old`;
    rmSync(retired, { recursive: true, force: true });
    if (existsSync(folder)) await retryWhileBusy(() => renameSync(folder, retired));
    await retryWhileBusy(() => renameSync(staged, folder));
    rmSync(retired, { recursive: true, force: true });
  });
}

export function ownSkillIn(installFolder: string): string {
  return join(installFolder, "skill", "skilldeck");
}

/** Without its evals, which are for Skilldeck's developers. */
export function copyOwnSkill(installFolder: string, destination: string): void {
  const source = ownSkillIn(installFolder);
  cpSync(source, destination, { recursive: true, filter: (path) => path !== join(source, "evals") });
}

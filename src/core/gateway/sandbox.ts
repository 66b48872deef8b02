import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { dirname, sep } from "node:path";
import type { Host } from "../system/host";
import { ancestors, isInside, realPath } from "../system/paths";
import { findProgram, outputOf } from "./interpreter";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/** What libraries and common document tools read in /etc. None of it is secret, and each mount slows the start. */
const SETTINGS = "alternatives ld.so.cache localtime passwd hosts fonts libreoffice ImageMagick-6 ImageMagick-7";
const NETWORK_SETTINGS = "resolv.conf nsswitch.conf ssl/certs ssl/cert.pem pki/tls/certs pki/ca-trust ca-certificates";
const ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];

export interface Confinement {
  cwd: string;
  home: string;
  network: boolean;
  readable: string[];
  writable: string[];
  /** Read-only where they lie inside a writable folder, and otherwise unseen. */
  guarded: string[];
}

const working = new Map<string, Promise<boolean>>();

/** The path of a bubblewrap that really starts a sandbox here. An installed one may lack the right to. */
export async function findSandbox(host: Host): Promise<string | undefined> {
  const program = host.platform === "linux" ? findProgram(host, "bwrap") : undefined;
  if (!program) return undefined;
  if (!working.has(program)) {
    const trial = outputOf(program, [...ISOLATION, ...systemMounts(), "/bin/sh", "-c", ":"], {}, "/");
    working.set(
      program,
      trial.then((output) => output !== undefined),
    );
  }
  return (await working.get(program)) ? program : undefined;
}

/** A home folder, a root, and whatever holds the home, are too wide to hand to a script. */
export function isTooWide(folder: string, home: string): boolean {
  return dirname(folder) === folder || isInside(folder, realPath(home));
}

/** bubblewrap's arguments, up to the command. Nothing is visible unless it is named here. */
export function sandboxArguments({ cwd, home, network, readable, writable, guarded }: Confinement): string[] {
  const isWritable = (path: string): boolean => writable.some((folder) => isInside(folder, path));
  const locked = outermost(guarded.filter((path) => isWritable(path) && existsSync(path) && realPath(path) === path));
  const shown = readable.filter((path) => !isWritable(path) && !SYSTEM.some((folder) => isInside(folder, path)));
  // A plain parent could be renamed, and a new one made in its place. A mount point cannot.
  const pinned = locked.flatMap((path) => ancestors(path).slice(1).filter(isWritable));
  const mounts = new Map([
    ...outermost(shown).map((path) => [path, "--ro-bind-try"] as const),
    ...[...writable, ...pinned].map((path) => [path, "--bind-try"] as const),
    ...locked.map((path) => [path, "--ro-bind"] as const),
  ]);
  // An empty, read-only home makes a write there fail, where a writable one would lose the file in silence.
  const emptyHome = home === "/" || home === "/tmp" ? [] : [home];
  return [
    ...ISOLATION,
    ...(network ? ["--share-net", ...settingsMounts(NETWORK_SETTINGS)] : []),
    ...systemMounts(),
    ...["/tmp", ...emptyHome].flatMap((path) => ["--tmpfs", path]),
    ...[...mounts].sort(([left], [right]) => left.length - right.length).flatMap(([path, how]) => [how, path, path]),
    ...[...emptyHome, "/"].flatMap((path) => ["--remount-ro", path]),
    ...["--chdir", cwd, "--"],
  ];
}

function systemMounts(): string[] {
  const folders = SYSTEM.flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    return stats.isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
  });
  return [...folders, ...settingsMounts(SETTINGS), "--dev", "/dev", "--proc", "/proc"];
}

function settingsMounts(names: string): string[] {
  return names.split(" ").flatMap((name) => ["--ro-bind-try", `/etc/${name}`, `/etc/${name}`]);
}

function outermost(paths: readonly string[]): string[] {
  const kept: string[] = [];
  for (const path of new Set(paths.toSorted((left, right) => left.length - right.length))) {
    if (!kept.some((folder) => path.startsWith(folder + sep))) kept.push(path);
  }
  return kept;
}

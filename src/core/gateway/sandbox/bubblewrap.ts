import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { realPath } from "../../system/paths";
import { type Confinement, isInsideAny, outermost, writableParents } from "./confinement";

export const LINUX_SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/** What libraries and common document tools read in /etc. None of it is secret, and each mount slows the start. */
const SETTINGS =
  "alternatives ld.so.cache localtime passwd hosts fonts libreoffice chromium.d ImageMagick-6 ImageMagick-7";
const NETWORK_SETTINGS = "resolv.conf nsswitch.conf ssl/certs ssl/cert.pem pki/tls/certs pki/ca-trust ca-certificates";
const ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];

/** Where a mount appears in the sandbox, and bubblewrap's arguments for it without that last one. */
export type Mount = [path: string, how: string[]];

/** What a script's writes really go to. A writable path that is not named here is written directly. */
export interface Redirections {
  /** Folders that start empty, such as the home. Other mounts lie on top of them. */
  empty: Mount[];
  staged: Mount[];
}

/** bubblewrap's arguments, up to the command. Nothing is visible unless it is named here. */
export function bubblewrapArguments(
  { cwd, network, readable, writable, guarded }: Confinement,
  { empty, staged }: Redirections = { empty: [], staged: [] },
): string[] {
  const bind = (flag: string, paths: string[]): Mount[] => paths.map((path) => [path, [flag, path]]);
  const locked = outermost(
    guarded.filter((path) => isInsideAny(writable, path) && existsSync(path) && realPath(path) === path),
  );
  const shown = readable.filter((path) => !isInsideAny([...writable, ...LINUX_SYSTEM], path));
  // A mount point cannot be renamed. Under an overlay, a mount of the real folder would let writes past the overlay.
  const overlays = staged.flatMap(([path, [flag]]) => (flag === "--overlay-src" ? path : []));
  const pinned = writableParents(locked, writable).filter((path) => !isInsideAny(overlays, path));
  const mounts = new Map([
    ...bind("--ro-bind-try", outermost(shown)),
    ...bind("--bind-try", [...writable, ...pinned]),
    ...staged,
    ...bind("--ro-bind", locked),
  ]);
  const inOrder = (list: Mount[]): string[] =>
    list.toSorted(([left], [right]) => left.length - right.length).flatMap(([path, how]) => [...how, path]);
  return [
    ...ISOLATION,
    ...inOrder(empty),
    ...(network ? ["--share-net", ...settingsMounts(NETWORK_SETTINGS)] : []),
    ...systemMounts(),
    ...inOrder([...mounts]),
    ...["--remount-ro", "/", "--chdir", cwd, "--"],
  ];
}

function systemMounts(): string[] {
  const folders = LINUX_SYSTEM.flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    return stats.isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
  });
  return [...folders, ...settingsMounts(SETTINGS), "--dev", "/dev", "--proc", "/proc"];
}

function settingsMounts(names: string): string[] {
  return names.split(" ").flatMap((name) => ["--ro-bind-try", `/etc/${name}`, `/etc/${name}`]);
}

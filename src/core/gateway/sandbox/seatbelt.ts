/** The sandbox of macOS. `sandbox-exec` takes a profile in which a later rule overrides an earlier one. */
import { escapeRegExp } from "../../system/patterns";
import { type Confinement, isInsideAny, writableParents } from "./confinement";
import { GUARDED_NAMES, WORKSPACE_FILE_ENDING } from "./guarded";

export const MACOS_SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Applications"],
  ...["/Library/Apple", "/Library/Developer", "/Library/Fonts", "/Library/Frameworks", "/opt/homebrew", "/opt/local"],
  ...["/nix/store", "/private/etc", "/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select"],
];
const DEVICES = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/dtracehelper"];
const SERVICES = ["system.opendirectoryd.libinfo", "system.logger", "logd", "bsd.dirhelper", "fonts"];
const NETWORK_SERVICES = ["SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration", "trustd.agent"];

export function seatbeltProfile({ network, readable, writable, guarded }: Confinement): string {
  const filters = (kind: string, values: readonly string[]): string[] =>
    values.map((value) => `(${kind} "${value.replace(/["\\]/g, "\\$&")}")`);
  // A rule without a filter would apply to everything, so an empty list gives no rule.
  const rule = (head: string, ...lists: string[][]): string[] =>
    lists.flat().length > 0 ? [`(${head}\n  ${lists.flat().join("\n  ")})`] : [];
  const locked = guarded.filter((path) => isInsideAny(writable, path));
  const services = [...SERVICES, ...(network ? NETWORK_SERVICES : [])].map((name) => `com.apple.${name}`);
  const devices = [...filters("literal", DEVICES), ...filters("subpath", ["/dev/fd"])];
  return [
    "(version 1)",
    "(deny default)",
    "(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)",
    "(allow signal process-info* (target same-sandbox))",
    ...rule("allow mach-lookup", filters("global-name", services)),
    ...(network ? ["(allow network* system-socket)"] : []),
    ...rule(
      "allow file-read* file-map-executable",
      filters("literal", ["/"]),
      filters("subpath", [...MACOS_SYSTEM, ...readable, ...writable]),
    ),
    ...rule("allow file-read* file-write-data file-ioctl", devices),
    ...rule("allow file-write*", filters("subpath", writable)),
    ...rule("deny file-write*", filters("subpath", locked), filters("regex", writable.map(guardedNamesUnder))),
    ...rule("deny file-write-unlink file-write-create", filters("literal", writableParents(locked, writable))),
  ].join("\n");
}

/** A pattern for each guarded name at any depth, in either case, since macOS does not tell the two apart. */
function guardedNamesUnder(folder: string): string {
  const anyCase = (name: string): string =>
    escapeRegExp(name).replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  const names = [...[...GUARDED_NAMES].map(anyCase), `[^/]*${anyCase(WORKSPACE_FILE_ENDING)}`];
  return `^${escapeRegExp(folder)}/(.*/)?(${names.join("|")})(/|$)`;
}

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { quietly } from "../../system/errors";
import { realPath } from "../../system/paths";
import { UNKNOWN } from "./shell-state";

/** What an agent's call of Skilldeck's own command line amounts to. */
export type OwnCommand =
  /** It changes what agents may do, so it is the user's to run. */
  | { kind: "reserved"; name: string }
  /** It brings in skills that nobody has looked at. */
  | { kind: "installs"; name: string }
  /** `dirs` says that it looks for the tools in folders of its own choice. */
  | { kind: "runs"; tools: string[]; args: string[]; dirs: string[] };

/** Flags that are known to take no value. The word after any other flag may be its value, or may be the command. */
const SWITCH = /^(?:--(?:json|force|yes|global|dry-run|all|network|continue|revoke|help|version)|-[yghv])$/;
const CHANGES_NOTHING = /^(?:--(?:dry-run|policy-dry-run|help|version)|-[hv])$/;
const ONLY_SHOWS_POLICY = /^(?:--(?:json|force|global|dirs|registry)(?:=|$)|-g$)/;

/** Undefined for a command that an agent may run freely. Flags may stand anywhere before `--`. */
export function ownCommandOf(all: readonly string[]): OwnCommand | undefined {
  const end = all.includes("--") ? all.indexOf("--") : all.length;
  const words = all.slice(0, end);
  const mayBeValue = (index: number): boolean =>
    /^-[^=]+$/.test(words[index - 1] ?? "") && !SWITCH.test(words[index - 1]!);
  if (words.some((word, index) => CHANGES_NOTHING.test(word) && !mayBeValue(index))) return undefined;

  /** The words from `start` on that may be the next word of the command. */
  const candidates = (start: number): string[] => {
    const certain = words.findIndex((word, index) => index >= start && !word.startsWith("-") && !mayBeValue(index));
    return words.slice(start, certain === -1 ? undefined : certain + 1);
  };
  const first = candidates(0);
  const second = first.includes("tools") ? candidates(words.indexOf("tools") + 1) : [];
  const flags = words.filter((word) => word.startsWith("-"));

  const reserved = [
    ...["trust", "disconnect"].filter((name) => first.includes(name)),
    ...["approve", "setup"].filter((name) => second.includes(name)).map((name) => `tools ${name}`),
    ...(second.includes("policy") && !flags.every((flag) => ONLY_SHOWS_POLICY.test(flag)) ? ["tools policy"] : []),
    // Connecting can approve scripts, and can switch to recording only.
    ...(first.includes("connect") && flags.some((flag) => /^--(?:record-only|review)$/.test(flag)) ? ["connect"] : []),
  ];
  if (reserved[0]) return { kind: "reserved", name: reserved[0] };
  const installs = ["add", "update"].find((name) => first.includes(name));
  if (installs) return { kind: "installs", name: installs };
  if (!second.includes("run") && !second.includes("run-batch")) return undefined;
  const listed = (word: string): string[] => word.replace(/^--[\w-]+=/, "").split(",");
  // The tool's name may also be the first word after `--`.
  const tools = [...words, ...all.slice(end + 1, end + 2)].flatMap(listed).map((name) => name.trim());
  return {
    kind: "runs",
    tools: [...new Set(tools.filter((name) => name.includes("__") || name.includes(UNKNOWN)))],
    args: all.slice(end + 1),
    dirs: words.filter((word, index) => word.startsWith("--dirs=") || words[index - 1] === "--dirs").flatMap(listed),
  };
}

/** Whether `path` is the command line of some copy of Skilldeck, or the launcher that clients are given for it. */
export function isSkilldeck(path: string): boolean {
  if (path.includes(UNKNOWN)) return /(?:^\0|dist|skilldeck[^/]*)\/(?:cli|skilldeck)\.c?js$/.test(path);
  const real = realPath(path);
  if (!/\.[cm]?js$/.test(real)) return false;
  if (basename(real) === "skilldeck.cjs" || real.endsWith(join("server", "dist", "cli.js"))) return true;
  const manifest = basename(real) === "cli.js" && quietly(() => readFileSync(join(real, "../../package.json"), "utf8"));
  return /"name":\s*"skilldeck"/.test(manifest || "");
}

import type { CopyOutcome } from "../../core/clients/own-skill-places";
import { installOwnSkill, listOwnSkill, refreshOwnSkill, uninstallOwnSkill } from "../../operations/clients/own-skill";
import { defineCommand } from "../command";
import { switchFlag, yes } from "../flags";
import type { Style } from "../style";

const all = switchFlag("Every client, which is the default.");

interface Changes {
  dry_run: boolean;
  copies: CopyOutcome[];
}

export const commands = [
  defineCommand({
    name: "install",
    operation: installOwnSkill,
    flags: { yes },
    examples: ["install --client claude-code", "install --project --all --dry-run"],
    print: describe,
    exitCode,
  }),
  defineCommand({
    name: "install",
    mode: "--status",
    operation: listOwnSkill,
    examples: ["install --status"],
    print({ copies }, style) {
      const rows = copies.map(({ state, mode, path }) => [state, mode, style.path(path)]);
      return rows.length > 0 ? style.table(["State", "Kind", "Folder"], rows) : NONE;
    },
  }),

  defineCommand({
    name: "refresh",
    operation: refreshOwnSkill,
    flags: { all, yes },
    examples: ["refresh", "refresh --project --link"],
    print: describe,
    exitCode,
  }),

  defineCommand({
    name: "uninstall",
    operation: uninstallOwnSkill,
    flags: { all, yes },
    examples: ["uninstall", "uninstall --project"],
    print: describe,
    exitCode,
  }),
];

const NONE = 'Skilldeck\'s own skill is not installed there. "skilldeck install" does that.';

function describe({ copies, dry_run }: Changes, style: Style): string[] {
  if (copies.length === 0) return [NONE];
  return copies.map(({ outcome, mode, path, note }) => {
    const word = dry_run && outcome !== "unchanged" && outcome !== "failed" ? `would be ${outcome}` : outcome;
    return `${style.path(path)} (${mode}): ${note ? style.red(note) : word}`;
  });
}

function exitCode({ copies }: Changes): number {
  return Number(copies.some(({ outcome }) => outcome === "failed"));
}

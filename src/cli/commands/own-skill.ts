import type { Scope } from "../../core/skills/skill";
import { resolveTyped } from "../../core/system/paths";
import {
  type CopyOutcome,
  installOwnSkill,
  listOwnSkill,
  refreshOwnSkill,
  uninstallOwnSkill,
} from "../../operations/own-skill";
import { defineCommand, type Invocation } from "../command";
import { dryRun, list, text, toggle, usageError, yes } from "../flags";
import { scopeFlags, scopeOf } from "../scope-flags";
import type { Style } from "../style";

const common = {
  agent: list("a,b", "these clients; universal is .agents/skills", "-a", "--client", "--clients"),
  all: toggle("every main client, installed or not"),
  ...scopeFlags,
  dest: text("dir", "this skills folder"),
  dryRun,
  yes,
};
const placing = { ...common, copy: toggle("as a copy"), link: toggle("as a link, which follows updates") };

interface Changes {
  dry_run: boolean;
  copies: CopyOutcome[];
}

export const commands = [
  defineCommand({
    name: "install",
    summary: "Put Skilldeck's own skill into the installed clients",
    flags: { ...placing, status: toggle("only list the copies") },
    examples: ["install --agent claude-code", "install --project --all --dry-run", "install --status"],
    async run(invocation) {
      const { project, flags, caller } = invocation;
      if (flags.status) return listOwnSkill(project, inputOf(invocation), caller);
      return installOwnSkill(project, { ...inputOf(invocation), mode: modeOf(flags), every: flags.all }, caller);
    },
    print(result, style) {
      if ("dry_run" in result) return describe(result, style);
      const rows = result.copies.map(({ state, mode, path }) => [state, mode, style.path(path)]);
      return rows.length > 0 ? style.table(["State", "Kind", "Folder"], rows) : NONE;
    },
    exitCode: (result) => ("dry_run" in result ? exitCode(result) : 0),
  }),

  defineCommand({
    name: "refresh",
    summary: "Renew each copy of Skilldeck's own skill",
    flags: placing,
    examples: ["refresh", "refresh --project --link"],
    run: (invocation) =>
      refreshOwnSkill(
        invocation.project,
        { ...inputOf(invocation), mode: modeOf(invocation.flags) },
        invocation.caller,
      ),
    print: describe,
    exitCode,
  }),

  defineCommand({
    name: "uninstall",
    summary: "Remove the copies of Skilldeck's own skill",
    flags: common,
    examples: ["uninstall", "uninstall --project"],
    run: (invocation) => uninstallOwnSkill(invocation.project, inputOf(invocation), invocation.caller),
    print: describe,
    exitCode,
  }),
];

const NONE = 'Skilldeck\'s own skill is not installed there. "skilldeck install" does that.';

function inputOf({ flags, cwd, project }: Invocation<typeof common>): {
  clients?: string[];
  scope?: Scope;
  folder?: string;
  overwrite?: boolean;
  dryRun?: boolean;
} {
  const folder = flags.dest && resolveTyped(flags.dest, cwd, project.host.home);
  return { clients: flags.agent, scope: scopeOf(flags), folder, overwrite: flags.force, dryRun: flags.dryRun };
}

function modeOf({ copy, link }: { copy?: boolean; link?: boolean }): "copy" | "link" | undefined {
  if (copy && link) throw usageError("Give --copy or --link, not both.");
  return link ? "link" : copy ? "copy" : undefined;
}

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

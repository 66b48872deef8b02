import which from "which";
import type { Host } from "../../core/system/host";
import {
  addRegistrations,
  listRegistrations,
  removeRegistrations,
  type TargetOutcome,
} from "../../operations/mcp-registration";
import { defineCommand } from "../command";
import { dryRun, list, text, toggle, usageError } from "../flags";
import { scopeFlags, scopeOf } from "../scope-flags";
import type { Style } from "../style";

const selecting = {
  clients: list("a,b", "these clients; ID-project is a client's file in this project", "--client"),
  ...scopeFlags,
};

const STATES = {
  registered: "registered",
  "by-hand": "registered by hand",
  broken: "broken: add it again",
  unreadable: "does not parse",
  absent: "-",
};

export const commands = [
  defineCommand({
    name: "mcp add",
    summary: "Register Skilldeck's MCP server with the installed clients",
    flags: {
      ...selecting,
      all: toggle("every known client, installed or not"),
      runtime: text("node|bun", "the program that runs the server; by default the one running now"),
      dryRun,
    },
    examples: ["mcp add --clients claude-code,codex", "mcp add --clients gemini --project --dry-run"],
    async run({ project, flags, caller }) {
      const program = await programFor(flags.runtime, project.host);
      const input = { clients: flags.clients, scope: scopeOf(flags), every: flags.all, program, dryRun: flags.dryRun };
      return addRegistrations(project, input, caller);
    },
    print: describe,
    // As in parasite-skill, a file that does not parse is skipped, and only a run with no target left fails.
    exitCode: ({ targets }) => Number(targets.every(({ outcome }) => outcome === "failed")),
  }),

  defineCommand({
    name: "mcp remove",
    summary: 'Remove the entries that "mcp add" wrote',
    flags: { ...selecting, dryRun },
    examples: ["mcp remove", "mcp remove --clients codex"],
    run: ({ project, flags, caller }) =>
      removeRegistrations(project, { clients: flags.clients, scope: scopeOf(flags), dryRun: flags.dryRun }, caller),
    print: (result, style) =>
      result.targets.length > 0 ? describe(result, style) : "No client's file lists the server.",
  }),

  defineCommand({
    name: "mcp list",
    summary: "Show which clients have Skilldeck's MCP server",
    flags: selecting,
    examples: ["mcp list --json"],
    run: ({ project, flags, caller }) =>
      listRegistrations(project, { clients: flags.clients, scope: scopeOf(flags) }, caller),
    print: ({ targets }, style) => [
      style.table(
        ["Target", "State", "File"],
        targets.map(({ id, state, file }) => [id, STATES[state], style.path(file)]),
      ),
      ...targets.flatMap(({ error }) => (error ? [style.red(error)] : [])),
    ],
    exitCode: ({ targets }) => (targets.some(({ registered }) => registered) ? 0 : 1),
  }),
];

/** A client that starts from the desktop has no shell's PATH, so Bun is registered by its whole path where it is found. */
async function programFor(runtime: string | undefined, { env }: Host): Promise<string | undefined> {
  const chosen = runtime ?? (env.PARASITE_SKILL_RUNTIME ? "bun" : "node");
  if (chosen !== "node" && chosen !== "bun") throw usageError(`--runtime is node or bun, not "${chosen}".`);
  return chosen === "bun" ? ((await which("bun", { path: env.PATH, nothrow: true })) ?? "bun") : undefined;
}

function describe({ targets, dry_run }: { targets: TargetOutcome[]; dry_run: boolean }, style: Style): string[] {
  return targets.flatMap(({ label, outcome, file, note }) => {
    const word =
      outcome === "failed"
        ? style.red("skipped")
        : dry_run && outcome !== "unchanged"
          ? `would be ${outcome}`
          : outcome;
    return [`${label}: ${word} (${style.path(file)})`, ...(note ? [`  ${note}`] : [])];
  });
}

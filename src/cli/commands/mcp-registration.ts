import which from "which";
import type { TargetOutcome } from "../../core/clients/registration-targets";
import type { Host } from "../../core/system/host";
import { addRegistrations, listRegistrations, removeRegistrations } from "../../operations/clients/registration";
import { defineCommand } from "../command";
import { textFlag, usageError } from "../flags";
import type { Style } from "../style";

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
    operation: addRegistrations,
    flags: { runtime: textFlag("node|bun", "The program that runs the server. The default is the one running now.") },
    examples: ["mcp add --clients claude-code,codex", "mcp add --clients gemini --project --dry-run"],
    run: async ({ project, input, flags, caller }) =>
      addRegistrations.run(project, { ...input, program: await programFor(flags.runtime, project.host) }, caller),
    print: describe,
    // As in parasite-skill, a file that does not parse is skipped, and only a run with no target left fails.
    exitCode: ({ targets }) => Number(targets.every(({ outcome }) => outcome === "failed")),
  }),

  defineCommand({
    name: "mcp remove",
    operation: removeRegistrations,
    examples: ["mcp remove", "mcp remove --clients codex"],
    print: (result, style) =>
      result.targets.length > 0 ? describe(result, style) : "No client's file lists the server.",
  }),

  defineCommand({
    name: "mcp list",
    operation: listRegistrations,
    examples: ["mcp list --json"],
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

import type { ClientChange } from "../../core/hooks/connect/connecting";
import type { ClientStatus } from "../../core/hooks/connect/status";
import type { Caller, Question } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { count } from "../../core/system/text";
import { connectClients, connectionStatus, disconnectClients, reviewScripts } from "../../operations/clients/connect";
import { defineCommand } from "../command";
import { textFlag, usageError, yes } from "../flags";
import type { Style } from "../style";

const STATES: Record<ClientStatus["state"], string> = {
  firing: "hooks firing",
  waiting: "hooks not called yet",
  blocked: "hooks blocked",
  broken: "hooks broken",
  "server-only": "MCP server only",
  "not-connected": "not connected",
};

const MOMENTS = { prompt: "on a prompt", before: "before a tool", after: "after a tool" };

const RECORD_ONLY: Question = {
  title: "Only record unapproved scripts, instead of stopping at each?",
  detail: "Denied scripts stay denied. Otherwise you can approve each script when an agent first needs it.",
  action: "Record Only",
};

export const commands = [
  defineCommand({
    name: "connect",
    operation: connectClients,
    flags: { yes },
    examples: ["connect --client claude-code --dry-run", "connect --client codex,gemini --yes"],
    async run({ project, input, flags, caller }) {
      const result = await connectClients.run(project, input, caller);
      if (result.next_steps.length === 0 || flags.yes || !caller.terminal) return result;
      if (await unlessDeclined(reviewScripts.run(project, {}, caller)))
        return { ...result, unapproved: 0, next_steps: [] };
      if (!(await caller.confirm!(RECORD_ONLY))) return result;
      const agreed: Caller = { ...caller, confirm: async () => true };
      return {
        ...(await connectClients.run(project, { ...input, recordOnly: true }, agreed)),
        clients: result.clients,
      };
    },
    print: ({ clients, effects, unapproved, dry_run }, style) => [
      ...clients.flatMap((client) => [
        ...describe(client, dry_run ? "would be connected" : "connected", "already connected", style),
        ...client.limits.map((limit) => style.dim(`  ${limit}`)),
        ...client.todo.map((step) => style.yellow(`  ${step}`)),
      ]),
      "",
      ...effects,
      ...(unapproved > 0
        ? [
            `${count(unapproved, "installed script is", "installed scripts are")} not approved. Review them, or let them run unasked and only record them.`,
          ]
        : []),
    ],
    exitCode: ({ clients }) => Number(clients.some(hasFailed)),
  }),

  defineCommand({
    name: "connect",
    mode: "--status",
    operation: connectionStatus,
    examples: ["connect --status", "connect --status --client codex --json"],
    print({ clients, offers, scripts, learn }, style) {
      if (clients.length === 0) return "No client with hooks is installed.";
      const lines = clients.flatMap((client) => describeStatus(client, style));
      if (clients.every(({ state }) => state === "not-connected")) return lines;
      return [
        ...lines,
        `Offers are ${offers ? "on" : "off"}, learning is ${learn ? "on" : "off"}, and unapproved scripts are ` +
          `${scripts === "ask" ? "stopped" : "only recorded"}.`,
      ];
    },
    exitCode: ({ clients }) => Number(clients.some(({ state }) => state === "broken" || state === "blocked")),
  }),

  defineCommand({
    name: "connect",
    mode: "--review",
    operation: reviewScripts,
    examples: ["connect --review --dry-run"],
    print: ({ skills, dry_run }, style) =>
      skills.length === 0
        ? "No installed script is waiting for its first approval."
        : style.table(
            ["Risk", "Skill", dry_run ? "Would approve" : "Approved"],
            skills.map(({ risk, name, tools }) => [risk, name, count(tools.length, "script")]),
          ),
  }),

  defineCommand({
    name: "disconnect",
    operation: disconnectClients,
    flags: { yes },
    examples: ["disconnect --dry-run", "disconnect --client codex --yes"],
    print: ({ clients, dry_run }, style) =>
      clients.length === 0
        ? "No client is connected."
        : clients.flatMap((client) =>
            describe(client, dry_run ? "would be disconnected" : "disconnected", "nothing to remove", style),
          ),
    exitCode: ({ clients }) => Number(clients.some(hasFailed)),
  }),

  // This entry is for the help. The launcher hands `hook` to a lighter program, src/cli/hook.ts.
  defineCommand({
    name: "hook",
    summary: "Answer one event of a client, given as JSON on standard input. Connected clients call this themselves",
    flags: {
      client: textFlag("id", "The client whose event it is."),
      prepare: textFlag("dir", "Read no event, and bring the client's offers in this folder up to date."),
    },
    examples: ["hook --client claude-code"],
    run: () => Promise.reject(usageError('"hook" must be the first argument.')),
  }),
];

function describe(
  { label, outcome, changes, error }: ClientChange,
  done: string,
  same: string,
  style: Style,
): string[] {
  if (outcome === "failed") return [`${label}: ${style.red("skipped")}`, `  ${error}`];
  const files = changes.map(({ file, parts }) => `  ${parts.join(" and ")}: ${style.path(file)}`);
  return [`${label}: ${outcome === "changed" ? done : same}`, ...files];
}

function describeStatus({ label, state, hooks, server, todo }: ClientStatus, style: Style): string[] {
  const calls = Object.entries(MOMENTS).flatMap(([wanted, when]) => {
    const hook = hooks.find(({ moment }) => moment === wanted);
    const time = hook?.last_fired ? `${hook.last_fired.slice(0, 16).replace("T", " ")} UTC` : "never";
    return hook && state !== "not-connected" ? `  Last called ${when}: ${time}` : [];
  });
  return [
    `${style.bold(label)}: ${STATES[state]}`,
    ...calls,
    ...(server === "absent" ? [] : [`  MCP server: ${server}`]),
    ...todo.map((step) => style.yellow(`  ${step}`)),
  ];
}

function hasFailed({ outcome }: ClientChange): boolean {
  return outcome === "failed";
}

function unlessDeclined<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    if (error instanceof UserError && error.code === "declined") return undefined;
    throw error;
  });
}

import type { Status } from "../../core/clients/explain";
import { count, formatNumber } from "../../core/system/text";
import { type ClientBudget, fitBudget, forecastBudget, undoBudget } from "../../operations/budget";
import type { ResultOf } from "../../operations/operation";
import { whySkill } from "../../operations/why";
import { defineCommand, oneWord } from "../command";
import { dryRun, list, toggle, usageError, yes } from "../flags";
import type { Style } from "../style";

const NAMES_SHOWN = 12;
const BAR_LENGTH = 20;
const NONE_INSTALLED = "No client was found on this machine, so these are the main ones.";

const client = list("id", "only this client, installed or not", "--clients");

export const commands = [
  defineCommand({
    name: "why",
    arguments: "<skill>",
    summary: "Say whether each client loads a skill, why not, and what fixes it",
    flags: { client },
    examples: ["why release-notes", "why release-notes --client claude-code --json"],
    run: ({ project, words, flags, caller }) =>
      whySkill(project, { name: oneWord(words, "a skill"), clients: flags.client }, caller),
    print({ skill, path, enabled, clients }, style, { flags }) {
      const paint = (status: Status): string =>
        (status === "loads" ? style.green : ["skipped", "not-found"].includes(status) ? style.red : style.yellow)(
          status.replace("-", " ").padEnd(9),
        );
      const width = Math.max(...clients.map(({ label }) => label.length));
      return [
        `${style.bold(skill)}  ${style.dim(style.path(path))}${enabled ? "" : "  (off in Skilldeck itself)"}`,
        ...clients.flatMap(({ label, status, reason, fix }) => [
          `${label.padEnd(width)}  ${paint(status)}  ${reason}`,
          ...(fix ? [`${" ".repeat(width + 13)}Fix: ${style.cyan(fix)}`] : []),
        ]),
        ...(flags.client || clients.some(({ installed }) => installed) ? [] : [style.dim(NONE_INSTALLED)]),
      ];
    },
  }),

  defineCommand({
    name: "budget",
    summary: "Forecast each client's catalog of skills, and make it fit",
    flags: {
      client,
      fit: toggle("switch the least used skills off in each client that is over its limit"),
      keep: list("a,b", "with --fit: never these skills"),
      global: toggle("with --fit: in every project", "-g"),
      undo: toggle("take back what --fit did"),
      dryRun,
      yes,
    },
    examples: ["budget", "budget --client codex --fit --dry-run", "budget --undo"],
    async run({ project, flags, caller }) {
      const input = { clients: flags.client, dryRun: flags.dryRun };
      if (flags.fit && flags.undo) throw usageError("Give --fit or --undo, not both.");
      if (flags.fit) return fitBudget(project, { ...input, keep: flags.keep, everywhere: flags.global }, caller);
      return flags.undo ? undoBudget(project, input, caller) : forecastBudget(project, input, caller);
    },
    print(result, style, { flags }) {
      if ("notes" in result) return describeFit(result, style);
      if ("dry_run" in result) return describeUndo(result);
      const { clients } = result;
      return [
        ...clients.flatMap((budget) =>
          describeBudget(budget, Math.max(...clients.map(({ label }) => label.length)), style),
        ),
        ...(clients.some(({ can_fit }) => can_fit) ? [`Make room with ${style.cyan("skilldeck budget --fit")}.`] : []),
        ...(flags.client || clients.some(({ installed }) => installed) ? [] : [style.dim(NONE_INSTALLED)]),
      ];
    },
  }),
];

function describeBudget(budget: ClientBudget, width: number, style: Style): string[] {
  const { label, needed, limit, unit, skills, over, cut, notes, observed_on } = budget;
  const name = label.padEnd(width);
  if (needed === null) return [`${name}  ${style.dim("its catalog and limit are unconfirmed")}`];
  const filled = limit === null ? 0 : Math.min(BAR_LENGTH, Math.round((BAR_LENGTH * needed) / limit));
  const bar = (over ? style.red : style.green)("█".repeat(filled)) + style.dim("░".repeat(BAR_LENGTH - filled));
  const room = limit === null ? `${unit}, no limit` : `of ${formatNumber(limit)} ${unit}${over ? ", over" : ""}`;
  const losses = [...new Set(cut.map(({ loses }) => loses))].map((loss) => {
    const names = cut.filter(({ loses }) => loses === loss).map((skill) => skill.name);
    return `${count(names.length, "skill")}, each losing ${loss}: ${some(names)}`;
  });
  return [
    `${name}  ${bar}  ${count(skills!, "skill")}: ${formatNumber(needed)} ${room}${observed_on ? "" : " (from its source; not observed)"}`,
    ...[...losses, ...notes.map(style.dim)].map((line) => `${" ".repeat(width)}  ${line}`),
  ];
}

function describeFit({ clients, notes, dry_run }: ResultOf<typeof fitBudget>, style: Style): string[] {
  if (clients.length + notes.length === 0) return ["Every catalog fits already."];
  const lines = clients.flatMap(({ label, everywhere, switched_off, registers_mcp, files }) => [
    `${dry_run ? "Would switch" : "Switched"} ${count(switched_off.length, "skill")} off in ${label}, ` +
      `${everywhere ? "in every project" : "in this project"} (${files.map(style.path).join(", ")}):`,
    ...switched_off.map(({ name, uses }) => `  ${name} ${style.dim(`(${count(uses, "use")})`)}`),
    `They stay in reach through Skilldeck's MCP server${registers_mcp ? ", which this also registers" : ""}.`,
  ]);
  return [...lines, ...notes];
}

function describeUndo({ clients, dry_run }: ResultOf<typeof undoBudget>): string[] {
  if (clients.length === 0) return ["There is no fit to undo here."];
  return clients.map(
    ({ label, switched_on }) => `${dry_run ? "Would switch" : "Switched"} on again in ${label}: ${some(switched_on)}`,
  );
}

function some(names: string[]): string {
  const more = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(", ") + (more > 0 ? ` and ${formatNumber(more)} more (--json has all)` : "");
}

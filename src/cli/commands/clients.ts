import type { Status } from "../../core/clients/explain";
import { fitGroups, nameWithUses, reachNote } from "../../core/clients/fit-question";
import { count, formatNumber } from "../../core/system/text";
import { type ClientBudget, fitBudget, forecastBudget, undoBudget } from "../../operations/clients/budget";
import { whySkill } from "../../operations/clients/why";
import type { ResultOf } from "../../operations/operation";
import { defineCommand } from "../command";
import { yes } from "../flags";
import type { Style } from "../style";
import { reviewFit } from "./fit-review";

const NAMES_SHOWN = 12;
const BAR_LENGTH = 20;
const NONE_INSTALLED = "No client was found on this machine, so these are the main ones.";
const NOT_OBSERVED =
  "* This answer comes from the client's documentation or source code. The client itself was not run.";
const KINDS = {
  skill: "",
  command: "  (a command file, which Skilldeck does not serve)",
  "client-skill": "  (in a place where Skilldeck does not look)",
};

export const commands = [
  defineCommand({
    name: "why",
    operation: whySkill,
    examples: ["why release-notes", "why release-notes --client claude-code --json"],
    async run({ project, input, caller, commandsFor }) {
      const result = await whySkill.run(project, input, caller);
      const clients = result.clients.map(async (verdict) => ({
        ...verdict,
        fix: verdict.fix ?? (await commandsFor(verdict.next_steps))[0] ?? null,
      }));
      return { ...result, clients: await Promise.all(clients) };
    },
    print({ skill, kind, path, enabled, clients }, style, { input }) {
      const paint = (status: Status): string =>
        (status === "loads" ? style.green : ["skipped", "not-found"].includes(status) ? style.red : style.yellow)(
          status.replace("-", " ").padEnd(9),
        );
      const labels = clients.map(({ label, observed }) => (observed ? label : `${label}*`));
      const width = Math.max(...labels.map(({ length }) => length));
      const indent = " ".repeat(width + 13);
      return [
        `${style.bold(skill)}  ${style.dim(style.path(path))}${enabled ? KINDS[kind] : "  (off in Skilldeck itself)"}`,
        ...clients.flatMap(({ status, reason, fix, set_by, copy }, index) => [
          `${labels[index]!.padEnd(width)}  ${paint(status)}  ${reason}`,
          ...(copy?.differs_in.length ? [`${indent}That copy differs in ${some(copy.differs_in)}.`] : []),
          ...(fix ? [`${indent}${set_by ? "To switch it back" : "Fix"}: ${style.cyan(fix)}`] : []),
        ]),
        ...(clients.every(({ observed }) => observed) ? [] : [style.dim(NOT_OBSERVED)]),
        ...(input.clients || clients.some(({ installed }) => installed) ? [] : [style.dim(NONE_INSTALLED)]),
      ];
    },
  }),

  defineCommand({
    name: "budget",
    operation: forecastBudget,
    usageExitCode: 2,
    examples: ["budget"],
    print: ({ clients }, style, { input }) => [
      ...clients.flatMap((budget) =>
        describeBudget(budget, Math.max(...clients.map(({ label }) => label.length)), style),
      ),
      ...(input.clients || clients.some(({ installed }) => installed) ? [] : [style.dim(NONE_INSTALLED)]),
    ],
  }),
  defineCommand({
    name: "budget",
    mode: "--fit",
    operation: fitBudget,
    flags: { yes },
    examples: ["budget --client codex --fit --dry-run"],
    async run(invocation) {
      const { project, input, caller, flags } = invocation;
      if (input.dryRun || flags.yes || !caller.terminal) return fitBudget.run(project, input, caller);
      const keep = await reviewFit(invocation);
      return fitBudget.run(project, { ...input, keep }, { ...caller, confirm: async () => true });
    },
    print: describeFit,
  }),
  defineCommand({
    name: "budget",
    mode: "--undo",
    operation: undoBudget,
    examples: ["budget --undo"],
    print: describeUndo,
  }),
];

function describeBudget(budget: ClientBudget, width: number, style: Style): string[] {
  const { label, needed, limit, unit, skills, over, cut, moved, notes, observed_on } = budget;
  const name = label.padEnd(width);
  if (needed === null) return [`${name}  ${style.dim("its catalog and limit are unconfirmed")}`];
  const filled = limit === null ? 0 : Math.min(BAR_LENGTH, Math.round((BAR_LENGTH * needed) / limit));
  const bar = (over ? style.red : style.green)("█".repeat(filled)) + style.dim("░".repeat(BAR_LENGTH - filled));
  const room = limit === null ? `${unit}, no limit` : `of ${formatNumber(limit)} ${unit}${over ? ", over" : ""}`;
  const losses = [...new Set(cut.map(({ loses }) => loses))].map((loss) => {
    const names = cut.filter(({ loses }) => loses === loss).map((skill) => skill.name);
    return `${count(names.length, "skill")}, each losing ${loss}: ${some(names)}`;
  });
  const fitted =
    moved.length > 0
      ? [`${count(moved.length, "skill")} moved out by a fit: ${moved.map((skill) => skill.name).join(", ")}`]
      : [];
  return [
    `${name}  ${bar}  ${count(skills!, "skill")}: ${formatNumber(needed)} ${room}${observed_on ? "" : " (from its source; not observed)"}`,
    ...[...losses, ...fitted, ...notes.map(style.dim)].map((line) => `${" ".repeat(width)}  ${line}`),
  ];
}

function describeFit({ clients, notes, dry_run }: ResultOf<typeof fitBudget>, style: Style): string[] {
  if (clients.length + notes.length === 0) return ["Every catalog fits already."];
  const lines = clients.flatMap(({ label, everywhere, switched_off, registers_mcp, files }) => [
    `${dry_run ? "Would move" : "Moved"} ${count(switched_off.length, "skill")} out of ${label}'s catalog, ` +
      `${everywhere ? "in every project" : "in this project"} (${files.map(style.path).join(", ")}).`,
    ...fitGroups(switched_off).flatMap(({ heading, skills }) => [
      heading,
      ...skills.map((skill) => `  ${nameWithUses(skill)}`),
    ]),
    reachNote(registers_mcp),
  ]);
  return [...lines, ...notes];
}

function describeUndo({ clients, dry_run }: ResultOf<typeof undoBudget>): string[] {
  if (clients.length === 0) return ["There is no fit to undo here."];
  return clients.map(
    ({ label, switched_on }) => `${dry_run ? "Would put back" : "Put back"} in ${label}: ${some(switched_on)}`,
  );
}

function some(names: string[]): string {
  const more = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(", ") + (more > 0 ? ` and ${formatNumber(more)} more (--json has all)` : "");
}

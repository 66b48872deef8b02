import type { Choose } from "../../core/install/choosing";
import type { Written } from "../../core/install/outcome";
import type { Review } from "../../core/install/review";
import { describeConflicts, questionFor } from "../../core/install/review-text";
import { requireConsent } from "../../core/system/caller";
import { shorten } from "../../core/system/text";
import { addSkills, checkUpdates, type Report, undoUpdate, updateSkills } from "../../operations/install/install";
import type { ResultOf } from "../../operations/operation";
import { defineCommand, type Invocation } from "../command";
import { yes } from "../flags";
import { pickSeveral } from "../picker";
import type { Style } from "../style";

export const commands = [
  defineCommand({
    name: "add",
    operation: addSkills,
    flags: { yes },
    examples: [
      "add anthropics/skills@pdf --client all",
      "add ../team-skills --skill release-notes --global",
      "add --frozen --yes",
    ],
    run(invocation) {
      const { project, input, caller, flags } = invocation;
      const isInteractive = caller.terminal && !flags.yes && !flags.json && !input.dryRun && input.source !== undefined;
      return addSkills.run(
        project,
        isInteractive ? { ...input, ...pickers(invocation, !input.clients?.length) } : input,
        caller,
      );
    },
    print: (result, style, { flags }) => [
      ...report(result.added, result, result.dry_run ? "Would install" : "Installed", flags.yes === true, style),
      ...clientLines(result, style),
    ],
    exitCode: (result) =>
      result.clients.some(({ outcome }) => outcome === "failed" || outcome === "unsupported") ? 1 : exitCodeFor(result),
  }),
  defineCommand({
    name: "update",
    operation: updateSkills,
    flags: { yes },
    examples: ["update --dry-run", "update pdf --ref v2.0.0"],
    print: (result, style, { flags }) =>
      report(result.updated, result, result.dry_run ? "Would update" : "Updated", flags.yes === true, style),
    exitCode: (result) => exitCodeFor(result),
  }),
  defineCommand({
    name: "update",
    mode: "--check",
    operation: checkUpdates,
    examples: ["update --check"],
    print: ({ ok, skills, notes }, style) => [
      ...skills
        .filter(({ states }) => states.length > 0)
        .map(({ name, states, reason }) => `${style.bold(name)}: ${style.yellow(states.join(", "))}. ${reason}`),
      ...(ok
        ? [
            skills.length > 0
              ? "Every locked skill is installed, unedited and up to date."
              : "The lock file lists no skill.",
          ]
        : []),
      ...notes,
    ],
    exitCode: ({ ok }) => (ok ? 0 : 1),
  }),
  defineCommand({
    name: "update",
    mode: "--undo",
    operation: undoUpdate,
    flags: { yes },
    examples: ["update --undo pdf"],
    print: (result, style, { flags }) =>
      report(result.restored, result, result.dry_run ? "Would put back" : "Put back", flags.yes === true, style),
    exitCode: (result) => exitCodeFor(result),
  }),
];

/** Asks at a terminal, in this order: which skills, whether to add what they need, which clients, and whether to go on. */
function pickers(
  { project, caller, write }: Pick<Invocation, "project" | "caller" | "write">,
  asksForClients: boolean,
): { choose: Choose; review: Review } {
  let hasOfferedNeeds = false;
  const pick: typeof pickSeveral = (title, options) => {
    // Writing ends the spinner.
    write("stderr", "");
    return pickSeveral(title, options);
  };
  return {
    choose: (offered) =>
      pick(
        "Which skills?",
        offered.map(({ name, description }) => ({ value: name, label: name, hint: description })),
      ),
    async review(items, context) {
      const names = items.map(({ name }) => name);
      const needed = [...new Set(items.flatMap(({ needs }) => [...needs.skills, ...needs.files]))];
      if (needed.length > 0 && !hasOfferedNeeds) {
        hasOfferedNeeds = true;
        const detail = `These skills point to other parts of their source: ${shorten(needed.join(", "), 500)}`;
        if (await caller.confirm!({ title: "Install those too?", detail, action: "Install" }))
          return { names, withNeeded: true };
      }
      const options = context.clients.map(({ id, label, selected }) => ({ value: id, label, selected }));
      const clients =
        asksForClients && options.length > 0
          ? await pick("Link them for which clients? These do not read the folder.", options)
          : undefined;
      await requireConsent(caller, questionFor(items, context, project.host.home));
      return { names, clients };
    },
  };
}

/** A person who was asked has seen the summaries already. */
function report(
  done: Written[],
  { skipped, notes, dry_run }: Report,
  verb: string,
  wasNotAsked: boolean,
  style: Style,
): string[] {
  const lines = [
    ...(dry_run || wasNotAsked ? done.map(({ summary }) => `${summary}\n`) : []),
    ...done.map(({ name, path }) => `${verb} ${style.bold(name)} in ${style.path(path)}`),
    ...skipped.flatMap(({ name, status, reason, conflicts }) => [
      (status === "current" ? style.dim : style.yellow)(`${name}: ${reason}`),
      ...(conflicts ? [describeConflicts(conflicts)] : []),
    ]),
    ...notes,
  ];
  return lines.length > 0 ? lines : ["The lock file leaves nothing to do."];
}

function clientLines({ clients, unseen, dry_run }: ResultOf<typeof addSkills>, style: Style): string[] {
  return [
    ...clients.flatMap(({ label, changes, notes }) => [
      ...changes.map(({ path }) => `${label}: ${dry_run ? "would link" : "linked"} ${style.path(path)}`),
      ...notes.map((note) => style.yellow(`${label}: ${note}`)),
    ]),
    ...unseen.map(({ label, skills }) => {
      const advice = [...new Set(skills.flatMap((skill) => skill.advice ?? []))];
      return style.yellow(
        [`${label} cannot see ${shorten(skills.map(({ name }) => name).join(", "), 200)}.`, ...advice].join(" "),
      );
    }),
  ];
}

function exitCodeFor({ skipped }: Report): number {
  return skipped.some(({ status }) => status !== "current") ? 1 : 0;
}

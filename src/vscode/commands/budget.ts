import { bullets, escapeMarkdown, table } from "../../core/system/markdown";
import { count, formatNumber, paragraphs } from "../../core/system/text";
import type { ClientBudget } from "../../operations/clients/budget";
import { showReport } from "../documents";
import type { Result } from "../session";
import { inViewTitle, operationCommand, type PaletteCommand } from "./command";
import { askAndFit, fit } from "./fit";

export const budgetCommands: PaletteCommand[] = [
  operationCommand({
    id: "showBudget",
    title: "Show the Catalog Budget",
    menu: inViewTitle("2_clients@1"),
    operation: "forecastBudget",
    show: showBudget,
  }),
  { id: "fitBudget", title: "Fit a Catalog Budget…", operations: ["fitBudget"], run: askAndFit, runWith: fit },
  operationCommand({
    id: "undoBudget",
    title: "Undo Budget Fits",
    operation: "undoBudget",
    show: ({ clients }) =>
      clients
        .map(({ label, switched_on }) => `Put ${count(switched_on.length, "skill")} back into the catalog of ${label}.`)
        .join(" ") || "There is no fit to undo.",
  }),
  operationCommand({
    id: "countUsage",
    title: "Count Skill Usage in Transcripts",
    operation: "traceUsage",
    show: showUsage,
  }),
];

async function showBudget({ clients }: Result<"forecastBudget">): Promise<void> {
  const title = "Catalog Budget";
  const figure = (value: number | null, unit = ""): string =>
    value === null ? "not known" : `${formatNumber(value)} ${unit}`;
  const rows = clients.map(({ label, skills, needed, limit, unit, over }) => [
    label,
    figure(skills),
    figure(needed, unit),
    figure(limit, unit),
    over ? "over" : "",
  ]);
  await showReport(
    title,
    paragraphs([
      "# Catalog budget",
      "Each client tells its model the name and description of every skill, and cuts that list at a limit.",
      table(["Client", "Skills", "Needs", "Limit", ""], rows),
      ...clients.filter(({ cut, notes }) => cut.length + notes.length > 0).map(detailsOf),
    ]),
  );
}

async function showUsage({ files, usage, unreadable }: Result<"traceUsage">): Promise<void> {
  const title = "Skill Usage";
  const rows = usage.map(({ name, uses, last }) => [
    escapeMarkdown(name),
    formatNumber(uses),
    last?.slice(0, 10) ?? "",
  ]);
  await showReport(
    title,
    paragraphs([
      "# Skill usage",
      `Counted in ${count(files.length, "transcript")} of your clients. A skill that is not listed was never used.`,
      rows.length > 0 && table(["Skill", "Uses", "Last used"], rows),
      unreadable.length > 0 &&
        `## Could not be read\n\n${bullets(unreadable.map(({ path, error }) => escapeMarkdown(`${path}: ${error}`)))}`,
    ]),
  );
}

function detailsOf({ label, notes, cut, can_fit }: ClientBudget): string {
  return paragraphs([
    `## ${escapeMarkdown(label)}`,
    ...notes.map(escapeMarkdown),
    can_fit &&
      '**Next:** "Skilldeck: Fit a Catalog Budget" moves the least used skills out of that catalog, and keeps them in reach through Skilldeck.',
    cut.length > 0 &&
      table(
        ["Skill", "Loses"],
        cut.map(({ name, loses }) => [escapeMarkdown(name), loses]),
      ),
  ]);
}

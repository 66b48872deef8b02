import { paragraphs } from "../../core/compose/render";
import { bullets, escapeMarkdown, table } from "../../core/reports/markdown";
import { count, formatNumber } from "../../core/system/text";
import { type ClientBudget, fitBudget as fit, forecastBudget, undoBudget as undo } from "../../operations/budget";
import { traceUsage } from "../../operations/usage";
import { showReport } from "../documents";
import { notify } from "../messages";
import { pickOne, pickProject } from "../prompts";
import type { Session } from "../session";

export async function showBudget(session: Session): Promise<void> {
  const title = "Catalog Budget";
  const project = await pickProject(session, title);
  const { clients } = await session.withProgress(title, (caller) => forecastBudget(project, {}, caller));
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

export async function fitBudget(session: Session): Promise<void> {
  const title = "Fit a Catalog Budget";
  const project = await pickProject(session, title);
  const over = (await session.withProgress(title, (caller) => forecastBudget(project, {}, caller))).clients.filter(
    ({ over }) => over,
  );
  if (over.length === 0) return notify("info", "No installed client is over its limit.");
  const choices = over.map(({ client, label, cut }) => ({
    label,
    description: `${count(cut.length, "skill")} cut`,
    value: client,
  }));
  const clients = [await pickOne(title, "Which client?", choices)];
  const result = await session.withProgress(title, (caller) => fit(project, { clients }, caller));
  const done = result.clients.map(
    ({ label, switched_off }) => `Switched ${count(switched_off.length, "skill")} off in ${label}.`,
  );
  if (done.length === 0) return notify("warning", result.notes.join(" "));
  notify("info", done.join(" "), { Undo: () => session.guard(() => undo(project, { clients }, session.caller)) });
}

export async function undoBudget(session: Session): Promise<void> {
  const { clients } = await undo(await pickProject(session, "Undo Budget Fits"), {}, session.caller);
  const done = clients.map(
    ({ label, switched_on }) => `Switched ${count(switched_on.length, "skill")} on again in ${label}.`,
  );
  notify("info", done.join(" ") || "There is no fit to undo.");
}

export async function countUsage(session: Session): Promise<void> {
  const title = "Skill Usage";
  const project = await pickProject(session, title);
  const { files, usage, unreadable } = await session.withProgress(title, (caller) => traceUsage(project, {}, caller));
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
      '**Next:** "Skilldeck: Fit a Catalog Budget" switches the least used skills off there, and keeps them in reach over MCP.',
    cut.length > 0 &&
      table(
        ["Skill", "Loses"],
        cut.map(({ name, loses }) => [escapeMarkdown(name), loses]),
      ),
  ]);
}

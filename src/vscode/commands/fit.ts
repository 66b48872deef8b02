import { requireConsent } from "../../core/system/caller";
import { count, paragraphs } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import { shownPath } from "../paths";
import { pickProject } from "../pickers";
import { type Choice, pickOne, pickSome } from "../prompts";
import type { Input, Result, Session } from "../session";
import type { Target } from "./command";

type Plan = Result<"fitBudget">["clients"][number];

const TITLE = "Fit a Catalog Budget";

/** The sidebar passes the catalog whose link was pressed. Without one, this asks which client is meant. */
export async function askAndFit(session: Session, source: unknown): Promise<void> {
  const given = source as Partial<Target<"fitBudget">> | undefined;
  if (given?.project && given.input) return fit(session, given.project, given.input);
  const project = await pickProject(session, TITLE);
  const over = (await session.runLong(TITLE, "forecastBudget", project, {})).clients.filter(({ over }) => over);
  if (over.length === 0) return session.notify("info", "No installed client is over its limit.");
  const choices = over.map(({ client, label, cut }) => ({
    label,
    description: `${count(cut.length, "skill")} cut`,
    value: client,
  }));
  await fit(session, project, { clients: [await pickOne(TITLE, "Which client?", choices)] });
}

/** Lists every skill that would move. Keeping one can make others move in its place, and then it lists them again. */
export async function fit(session: Session, project: ProjectRef, input: Input<"fitBudget">): Promise<void> {
  const keep = [...(input.keep ?? [])];
  const agreed = new Set<string>();
  for (;;) {
    const { clients, notes } = await session.runLong(TITLE, "fitBudget", project, { ...input, keep, dryRun: true });
    if (clients.length === 0) return session.notify("warning", notes.join(" ") || "The catalog already fits.");
    const choices = choicesFor(clients, agreed);
    if (choices.every(({ value }) => agreed.has(value)))
      return apply(session, project, { ...input, keep }, clients, notes);
    const title = `Move ${count(choices.length, "skill")} out of the catalog of ${labelsOf(clients)}`;
    const hint = agreed.size > 0 ? "The new ones replace those that you kept. " : "";
    const checked = new Set(await pickSome(title, `${hint}Uncheck any to keep it.`, choices));
    for (const { value } of choices) {
      if (checked.has(value)) agreed.add(value);
      else keep.push(value);
    }
  }
}

/** One choice for each skill, with those that the user has not yet seen first. */
function choicesFor(plans: Plan[], agreed: Set<string>): Choice<string>[] {
  const skills = new Map(plans.flatMap(({ switched_off }) => switched_off).map((skill) => [skill.path, skill]));
  return [...skills.values()]
    .sort((left, right) => Number(agreed.has(left.path)) - Number(agreed.has(right.path)))
    .map(({ name, path, state, enabled, uses, counted }) => ({
      label: name,
      description: [
        agreed.size > 0 && !agreed.has(path) && "new",
        state === "name-only" ? "will be listed by name only" : "will be switched off",
        !enabled && "already off in Skilldeck",
        counted && count(uses, "use"),
      ]
        .filter(Boolean)
        .join(" · "),
      picked: true,
      value: path,
    }));
}

async function apply(
  session: Session,
  project: ProjectRef,
  input: Input<"fitBudget">,
  plans: Plan[],
  notes: string[],
): Promise<void> {
  const effects = plans.map(
    ({ label, everywhere, files, registers_mcp }) =>
      `This writes ${files.map((file) => shownPath(file, project)).join(" and ")}, and holds for ${label} in ${everywhere ? "every" : "this"} project. ` +
      `The skills that are on stay in reach through Skilldeck's MCP server${registers_mcp ? ", which this registers" : ""}.`,
  );
  await requireConsent(session.caller, {
    title: `Move ${count(choicesFor(plans, new Set()).length, "skill")} out of the catalog?`,
    detail: paragraphs([...effects, ...notes, "You can undo this later."]),
    action: "Move",
  });
  const { clients } = await session.run("fitBudget", project, input, { ...session.caller, confirm: async () => true });
  const done = clients.map(
    ({ label, switched_off }) => `Moved ${count(switched_off.length, "skill")} out of the catalog of ${label}.`,
  );
  session.notify("info", done.join(" "), {
    Undo: () => session.run("undoBudget", project, { clients: input.clients }),
  });
}

function labelsOf(plans: Plan[]): string {
  return new Intl.ListFormat("en").format(plans.map(({ label }) => label));
}

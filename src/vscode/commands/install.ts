import type { Skipped } from "../../core/install/outcome";
import type { NextStep } from "../../core/system/next-step";
import { count, oneLine, paragraphs, shorten } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import { showText } from "../documents";
import { type ReviewedOperation, runWithReview } from "../panels/review";
import { pickDestination, pickSkill } from "../pickers";
import { askFile, askFolder, askText, pickOne, pickSome } from "../prompts";
import type { Input, Result, Session } from "../session";
import { inViewTitle, type PaletteCommand, plainTitle, type Target } from "./command";

const MAX_REMARKS_LENGTH = 400;

/** What a notification says of a finished install or update. */
interface Outcome {
  verb: string;
  changed: { name: string }[];
  skipped: Skipped[];
  /** Said if nothing was changed or skipped. */
  otherwise: string;
  notes: string[];
  warnings?: string[];
  steps?: NextStep[];
}

export const installSkill = reviewedCommand(
  { id: "installSkill", title: "Install Skill…", menu: inViewTitle("1_skills@1") },
  "addSkills",
  askWhatToInstall,
  ({ added, skipped, notes, clients, next_steps }) => ({
    verb: "Installed",
    changed: added,
    notes,
    skipped,
    otherwise: "There was nothing to install.",
    warnings: clients.flatMap(({ label, notes, outcome }) =>
      outcome === "failed" || outcome === "unsupported" ? `${label}: ${notes.join(" ")}` : [],
    ),
    steps: next_steps,
  }),
);

export const installCommands: PaletteCommand[] = [
  installSkill,
  reviewedCommand(
    { id: "updateSkills", title: "Update Installed Skills…", menu: inViewTitle("1_skills@2") },
    "updateSkills",
    async (session, title) => {
      const { project, scope } = await pickDestination(session, title, "Which skills?");
      return { project, input: { scope } };
    },
    ({ updated, skipped, notes }, { scope }) => ({
      verb: "Updated",
      changed: updated,
      notes,
      skipped: skipped.filter(({ status }) => status !== "current"),
      otherwise: skipped.length > 0 ? "Every skill is up to date." : "No skill here was installed from a source.",
      steps:
        updated.length > 0
          ? [{ operation: "undoUpdate", input: { names: updated.map(({ name }) => name), scope }, label: "Undo" }]
          : [],
    }),
  ),
  reviewedCommand(
    { id: "undoUpdate", title: "Undo a Skill's Update…" },
    "undoUpdate",
    async (session, title) => {
      const { project, skill } = await pickSkill(session, title);
      return { project, input: { names: [skill.name], scope: skill.scope } };
    },
    ({ restored, skipped, notes }) => ({
      verb: "Put back",
      changed: restored,
      notes,
      skipped,
      otherwise: "There was nothing to undo.",
    }),
  ),
];

/** A command whose operation shows the review page before it writes. */
function reviewedCommand<Name extends ReviewedOperation>(
  command: Pick<PaletteCommand, "id" | "title" | "menu">,
  operation: Name,
  ask: (session: Session, title: string) => Promise<Target<Name>>,
  outcomeOf: (result: Result<Name>, input: Input<Name>) => Outcome,
): PaletteCommand {
  const title = plainTitle(command);
  async function runWith(session: Session, project: ProjectRef, input: Input<Name>): Promise<void> {
    await announce(session, project, outcomeOf(await runWithReview(session, title, operation, project, input), input));
  }
  return {
    ...command,
    needsTrust: true,
    operations: [operation],
    runWith,
    async run(session) {
      const { project, input } = await ask(session, title);
      await runWith(session, project, input);
    },
  };
}

async function askWhatToInstall(session: Session, title: string): Promise<Target<"addSkills">> {
  const askAddress = (): Promise<string> =>
    askText({
      title,
      prompt: "A git URL, or owner/repo on GitHub.",
      placeHolder: "anthropics/skills",
      validateInput: (typed) => (typed.trim() ? undefined : "Type where the skill comes from."),
    });
  const askSource = await pickOne<() => Promise<string | undefined>>(title, "From where?", [
    { label: "$(repo) A git repository", value: askAddress },
    { label: "$(folder) A folder", value: () => askFolder(title) },
    { label: "$(file-zip) A .skill file", value: () => askFile(title, { Skill: ["skill", "zip"] }) },
    {
      label: "$(lock) The lock file",
      description: "what it lists and this machine lacks",
      value: async () => undefined,
    },
  ]);
  const source = await askSource();
  const { project, scope } = await pickDestination(session, title, "Where should it go?");
  const choose = (offered: { name: string; description: string }[]): Promise<string[]> =>
    pickSome(
      title,
      "Which skills?",
      offered.map(({ name, description }) => ({
        label: name,
        detail: shorten(oneLine(description), 200),
        value: name,
      })),
    );
  return { project, input: { source, scope, choose } };
}

/** A notification holds a few sentences. Conflicts, and whatever else does not fit, are one click away. */
async function announce(session: Session, project: ProjectRef, outcome: Outcome): Promise<void> {
  const { verb, changed, skipped, otherwise, notes, warnings = [], steps = [] } = outcome;
  const done = changed.length === 1 ? `"${changed[0]!.name}"` : count(changed.length, "skill");
  const opening = changed.length > 0 ? [`${verb} ${done}.`] : skipped.length === 0 ? [otherwise] : [];
  const remarks = [...skipped.map(({ name, reason }) => `Skipped "${name}": ${reason}`), ...warnings, ...notes];
  const conflicts = skipped.flatMap(({ name, conflicts = [] }) =>
    conflicts.map(({ path, text }) => `${name}/${path}:\n${text}`),
  );
  const fits = remarks.join(" ").length <= MAX_REMARKS_LENGTH;
  const inBrief = [...(skipped.length > 0 ? [`Skipped ${count(skipped.length, "skill")}.`] : []), ...warnings];
  const buttons = await session.buttonsFor(
    [...skipped.flatMap(({ next_steps = [] }) => next_steps), ...steps],
    project,
  );
  const details = conflicts.length > 0 ? "Conflicts" : "Details";
  if (!fits || conflicts.length > 0)
    buttons[`Show ${details}`] = () => showText(`${details}.txt`, paragraphs([...remarks, ...conflicts]));
  const isWarning = warnings.length > 0 || skipped.some(({ status }) => status !== "current");
  session.notify(isWarning ? "warning" : "info", [...opening, ...(fits ? remarks : inBrief)].join(" "), buttons);
}

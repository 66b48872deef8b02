import type { Change } from "../../core/sync/compare";
import { type Caller, requireConsent } from "../../core/system/caller";
import { hasCode } from "../../core/system/errors";
import { count, paragraphs } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import { shownPath } from "../paths";
import { pickProject } from "../pickers";
import { askText, pickOne } from "../prompts";
import type { Session } from "../session";
import { inViewTitle, type PaletteCommand } from "./command";

const TITLE = "Back Up Global Skills";

/** Each returns the sentence that says what it did. */
type Step = (session: Session, project: ProjectRef, caller: Caller) => Promise<string>;

export const backupCommands: PaletteCommand[] = [
  {
    id: "backUp",
    title: "Back Up Global Skills…",
    menu: inViewTitle("3_more@2"),
    operations: ["initSync", "pullSkills", "pushSkills"],
    run: backUp,
  },
  { id: "migrate", title: "Import from parasite-skill…", operations: ["migrateData"], run: migrate },
];

async function backUp(session: Session): Promise<void> {
  const project = await session.firstProject();
  const { remote, changes } = await session.withProgress(TITLE, (caller) => session.engine.backupState(caller));
  const step = !remote
    ? setUpAndPush
    : await pickOne<Step>(TITLE, remote, [
        { label: "$(cloud-upload) Push", description: `${count(changes ?? 0, "file")} changed here`, value: push },
        { label: "$(cloud-download) Pull", description: "what other machines have pushed", value: pull },
        { label: "$(repo) Use another repository", value: setUpAndPush },
      ]);
  session.notify("info", await session.withProgress(TITLE, (caller) => step(session, project, caller)));
}

async function migrate(session: Session): Promise<void> {
  const project = await pickProject(session, "Import from parasite-skill");
  const plan = await session.run("migrateData", project, { dryRun: true });
  const problems = plan.problems.map(({ file, line, message }) => `${file}:${line}: ${message}`);
  const pending = await session.engine.describeMigration(plan);
  if (!pending)
    return session.notify("info", ["parasite-skill has no data here that is not imported.", ...problems].join(" "));
  await requireConsent(session.caller, {
    title: `Import ${pending}?`,
    detail: paragraphs([
      plan.sources.join("\n"),
      plan.cwd_set && "Scripts will start in their skill's folder, as they did there.",
      ...problems,
      "The originals stay as they are.",
    ]),
    action: "Import",
  });
  await session.run("migrateData", project, {});
  session.notify("info", `Imported ${pending}.`);
}

async function setUpAndPush(session: Session, project: ProjectRef, caller: Caller): Promise<string> {
  const prompt = "The address of a private git repository to back up to.";
  await session.run("initSync", project, { address: await askText({ title: TITLE, prompt }) }, caller);
  const { incoming, conflicts } = await session.run("syncStatus", project, {}, caller);
  return (incoming.length + conflicts.length > 0 ? pull : push)(session, project, caller);
}

async function push(session: Session, project: ProjectRef, caller: Caller): Promise<string> {
  const { changes, remote } = await session.run("pushSkills", project, { dryRun: true }, caller);
  if (changes.length === 0) return "The backup is up to date.";
  await requireConsent(caller, {
    title: `Push ${count(changes.length, "file")} to ${remote}?`,
    detail: listOf(changes),
    action: "Push",
  });
  const { changes: pushed, not_backed_up } = await session.run("pushSkills", project, {}, caller);
  const left =
    not_backed_up.length > 0 ? ` Left out, since their files lie elsewhere: ${not_backed_up.join(", ")}.` : "";
  return `Backed up ${count(pushed.length, "file")}.${left}`;
}

async function pull(session: Session, project: ProjectRef, caller: Caller): Promise<string> {
  const { changes, saved } = await session.run("pullSkills", project, {}, caller).catch(async (error: unknown) => {
    if (!hasCode(error, "conflict")) throw error;
    const { conflicts } = await session.run("syncStatus", project, {}, caller);
    const files = conflicts.map((path) => shownPath(path)).join(", ");
    const prefer = await pickOne<"local" | "remote">(TITLE, `Changed on both sides: ${files}`, [
      { label: "Keep mine", detail: "The other version stays in the repository's history", value: "local" },
      { label: "Take the repository's", detail: "A copy of yours is saved to merge from", value: "remote" },
    ]);
    return session.run("pullSkills", project, { prefer }, caller);
  });
  const tally = (["added", "modified", "deleted"] as const).flatMap((kind) => {
    const { length } = changes.filter(({ change }) => change === kind);
    return length > 0 ? `${count(length, "file")} ${kind}` : [];
  });
  const pulled = tally.length > 0 ? `Pulled from the backup: ${tally.join(", ")}.` : "The pull changed no file here.";
  return saved ? `${pulled} Your versions are in ${shownPath(saved)}.` : pulled;
}

function listOf(changes: Change[]): string {
  return changes.map(({ change, path }) => `${change}: ${shownPath(path)}`).join("\n");
}

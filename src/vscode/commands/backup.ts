import { paragraphs } from "../../core/compose/render";
import { describeConfigProblem } from "../../core/config/config";
import { isPending } from "../../core/migrate/migrate";
import type { Project } from "../../core/project";
import type { Change } from "../../core/sync/compare";
import { type Caller, requireConsent } from "../../core/system/caller";
import { hasCode } from "../../core/system/errors";
import { displayPath } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { describeMigration, migrateData } from "../../operations/migrate";
import { backupState, initSync, pullSkills, pushSkills, syncStatus } from "../../operations/sync";
import { notify } from "../messages";
import { askText, pickOne, pickProject } from "../prompts";
import type { Session } from "../session";

const TITLE = "Back Up Global Skills";

/** Each returns the sentence that says what it did. */
type Step = (project: Project, caller: Caller) => Promise<string>;

export async function backUp(session: Session): Promise<void> {
  const project = session.workspace.first;
  const { remote, changes } = await session.withProgress(TITLE, (caller) => backupState(project, caller));
  const step = !remote
    ? setUpAndPush
    : await pickOne<Step>(TITLE, remote, [
        { label: "$(cloud-upload) Push", description: `${count(changes ?? 0, "file")} changed here`, value: push },
        { label: "$(cloud-download) Pull", description: "what other machines have pushed", value: pull },
        { label: "$(repo) Use another repository", value: setUpAndPush },
      ]);
  notify("info", await session.withProgress(TITLE, (caller) => step(project, caller)));
}

export async function migrate(session: Session): Promise<void> {
  const project = await pickProject(session, "Import from parasite-skill");
  const plan = await migrateData(project, { dryRun: true }, session.caller);
  const problems = plan.problems.map(describeConfigProblem);
  if (!isPending(plan))
    return notify("info", ["parasite-skill has no data here that is not imported.", ...problems].join(" "));
  await requireConsent(session.caller, {
    title: `Import ${describeMigration(plan)}?`,
    detail: paragraphs([
      plan.sources.join("\n"),
      plan.cwd_set && "Scripts will start in their skill's folder, as they did there.",
      ...problems,
      "The originals stay as they are.",
    ]),
    action: "Import",
  });
  notify("info", `Imported ${describeMigration(await migrateData(project, {}, session.caller))}.`);
}

async function setUpAndPush(project: Project, caller: Caller): Promise<string> {
  const prompt = "The address of a private git repository to back up to.";
  await initSync(project, { address: await askText({ title: TITLE, prompt }) }, caller);
  const { incoming, conflicts } = await syncStatus(project, {}, caller);
  return (incoming.length + conflicts.length > 0 ? pull : push)(project, caller);
}

async function push(project: Project, caller: Caller): Promise<string> {
  const { changes, remote } = await pushSkills(project, { dryRun: true }, caller);
  if (changes.length === 0) return "The backup is up to date.";
  await requireConsent(caller, {
    title: `Push ${count(changes.length, "file")} to ${remote}?`,
    detail: listOf(project, changes),
    action: "Push",
  });
  const { changes: pushed, not_backed_up } = await pushSkills(project, {}, caller);
  const left =
    not_backed_up.length > 0 ? ` Left out, since their files lie elsewhere: ${not_backed_up.join(", ")}.` : "";
  return `Backed up ${count(pushed.length, "file")}.${left}`;
}

async function pull(project: Project, caller: Caller): Promise<string> {
  const { changes, saved } = await pullSkills(project, {}, caller).catch(async (error: unknown) => {
    if (!hasCode(error, "conflict")) throw error;
    const { conflicts } = await syncStatus(project, {}, caller);
    const files = conflicts.map((path) => displayPath(path, undefined, project.host.home)).join(", ");
    const prefer = await pickOne<"local" | "remote">(TITLE, `Changed on both sides: ${files}`, [
      { label: "Keep mine", detail: "The other version stays in the repository's history", value: "local" },
      { label: "Take the repository's", detail: "A copy of yours is saved to merge from", value: "remote" },
    ]);
    return pullSkills(project, { prefer }, caller);
  });
  return `Pulled ${count(changes.length, "file")}.${saved ? ` Your versions are in ${saved}.` : ""}`;
}

function listOf({ host }: Project, changes: Change[]): string {
  return changes.map(({ change, path }) => `${change}: ${displayPath(path, undefined, host.home)}`).join("\n");
}

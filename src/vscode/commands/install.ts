import { count, oneLine, shorten } from "../../core/system/text";
import { addSkills, type Skipped, updateSkills as update } from "../../operations/install";
import { notify } from "../messages";
import { askFile, askFolder, askText, pickDestination, pickOne, pickSome } from "../prompts";
import type { Session } from "../session";

export async function installSkill(session: Session): Promise<void> {
  const title = "Install Skill";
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
  const { added, skipped } = await session.withProgress(title, (caller) =>
    addSkills(project, { source, scope, choose }, caller),
  );
  announce("Installed", added, skipped, "There was nothing to install.");
}

export async function updateSkills(session: Session): Promise<void> {
  const title = "Update Skills";
  const { project, scope } = await pickDestination(session, title, "Which skills?");
  const { updated, skipped } = await session.withProgress(title, (caller) => update(project, { scope }, caller));
  const held = skipped.filter(({ status }) => status !== "current");
  announce(
    "Updated",
    updated,
    held,
    skipped.length > 0 ? "Every skill is up to date." : "No skill here was installed from a source.",
  );
}

function announce(verb: string, changed: { name: string }[], skipped: Skipped[], otherwise: string): void {
  const done = changed.length === 1 ? `"${changed[0]!.name}"` : count(changed.length, "skill");
  const sentences = [
    ...(changed.length > 0 ? [`${verb} ${done}.`] : []),
    ...skipped.map(({ name, reason }) => `Skipped "${name}": ${reason}`),
  ];
  notify(skipped.some(({ status }) => status !== "current") ? "warning" : "info", sentences.join(" ") || otherwise);
}

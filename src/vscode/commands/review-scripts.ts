import type { Caller } from "../../core/system/caller";
import { count } from "../../core/system/text";
import { pickProject } from "../pickers";
import { pickSome } from "../prompts";
import type { Session } from "../session";

const TITLE = "Review Unapproved Scripts";

/** Lists every skill whose scripts were never approved, and approves those that the user checks. */
export async function reviewScripts(session: Session): Promise<void> {
  const project = await pickProject(session, TITLE);
  const { skills, effect } = await session.runLong(TITLE, "reviewScripts", project, { dryRun: true });
  if (skills.length === 0) return session.notify("info", "No installed script is waiting for its first approval.");
  const chosen = await pickSome(
    TITLE,
    "Check the skills whose scripts you approve.",
    skills.map((skill) => ({
      label: skill.name,
      description: `${count(skill.tools.length, "script")}, ${skill.risk} risk`,
      detail: skill.reasons.join(" "),
      picked: skill.risk !== "high" && !skill.looks_harmful,
      value: skill,
    })),
  );
  // The list has named the skills, so the dialog only says what an approval means.
  const caller: Caller = {
    ...session.caller,
    confirm: (question) => session.caller.confirm!({ ...question, detail: effect, action: "Approve" }),
  };
  const only = chosen.map(({ name, digest }) => ({ name, digest }));
  const approved = (await session.run("reviewScripts", project, { only }, caller)).skills;
  const changed = chosen.length - approved.length;
  const done = `Approved ${count(approved.flatMap(({ tools }) => tools).length, "script")}.`;
  if (changed === 0) return session.notify("info", done);
  session.notify("warning", `${done} Left out ${count(changed, "skill")} that changed while the list was open.`);
}

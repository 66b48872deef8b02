import { forecast } from "../clients/catalog";
import { explain, type Explanation, type Remedy } from "../clients/explain";
import { Survey } from "../clients/survey";
import type { Client } from "../known-clients/client";
import { MAX_SKILL_BYTES } from "../skills/read";
import type { Skill } from "../skills/skill";
import { readBytes } from "../system/disk";
import { lintFile } from "./lint";
import { repairSkill } from "./repair";

export type Fix = Exclude<Remedy, { action: "edit" }> | { action: "repair"; code: string };

/** The explanation with its caveats, and with a repair only where one exists. */
export async function ask(survey: Survey, client: Client, skill: Skill): Promise<Explanation<Fix>> {
  const view = survey.view(client);
  const { status, reason, remedy, ...rest } = explain(view, client.catalog && forecast(view, client.catalog), skill);
  const caveats = [...view.setup.problems].map(
    (problem) => `Its settings could not be read, and may say otherwise: ${problem}`,
  );
  return {
    ...rest,
    status: caveats.length > 0 && status === "loads" ? "unknown" : status,
    reason: [reason, ...caveats].join(" "),
    remedy: remedy?.action === "edit" ? await repairFor(survey, rest.seen?.skill ?? skill, remedy) : remedy,
  };
}

async function repairFor(
  { project, library }: Survey,
  skill: Skill,
  { code, key }: Extract<Remedy, { action: "edit" }>,
): Promise<Fix> {
  if (skill.root.plugin) return { advice: `Ask the author of the plugin ${skill.root.plugin} to correct it.` };
  if (skill.refused) return { advice: `Correct ${skill.file}.` };
  const { document, findings } = lintFile(skill, readBytes(skill.file, MAX_SKILL_BYTES), library);
  const line = key === undefined ? undefined : document.keyLines.get(key);
  const causes = findings.filter((finding) => finding.code === code || finding.line === line);
  for (const cause of causes) {
    const repairs = await repairSkill(project, library, skill, { codes: [cause.code], dryRun: true });
    if (repairs.length > 0) return { action: "repair", code: cause.code };
  }
  return { advice: `Correct line ${causes[0]?.line ?? line ?? 1} of ${skill.file}.` };
}

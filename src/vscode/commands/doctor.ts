import { sep } from "node:path";
import { paragraphs } from "../../core/compose/render";
import type { Project } from "../../core/project";
import { bullets, escapeMarkdown, table } from "../../core/reports/markdown";
import { count, formatNumber } from "../../core/system/text";
import { type DoctorCheck, runDoctor } from "../../operations/doctor";
import { showReport } from "../documents";
import { equivalentsOf } from "../equivalents";
import type { Session } from "../session";

export async function doctor(session: Session): Promise<void> {
  const reports = await session.withProgress("Doctor", async (caller) => {
    const finished = [];
    for (const project of session.workspace.projects)
      finished.push(reportOn(project, (await runDoctor(project, {}, caller)).checks));
    return finished;
  });
  await showReport("Skilldeck Doctor", paragraphs(reports));
}

function reportOn({ folder, host, name, isHome }: Project, checks: DoctorCheck[]): string {
  const shown = (text: string): string =>
    escapeMarkdown(text.replaceAll(folder + sep, isHome ? `~${sep}` : "").replaceAll(host.home, "~"));
  const failed = checks.filter(({ ok }) => !ok);
  const withDetails = [...failed, ...checks.filter(({ ok, items, next }) => ok && (items.length > 0 || next))];
  return paragraphs([
    `# Doctor: ${isHome ? "global skills" : escapeMarkdown(name)}`,
    failed.length === 0 ? "All checks passed." : `**${count(failed.length, "check")} failed.**`,
    table(
      ["", "Check", "Result"],
      checks.map(({ ok, check, detail }) => [ok ? "✓" : "✗", check, shown(detail)]),
    ),
    ...withDetails.flatMap(({ ok, check, items, more, next }) => [
      `## ${ok ? "✓" : "✗"} ${check}`,
      items.length > 0 && bullets([...items.map(shown), ...(more > 0 ? [`and ${formatNumber(more)} more`] : [])]),
      next ? `**Next:** ${shown(next)}` : "",
      ...equivalentsOf(next ?? "").map(({ title }) => `In this editor, run **Skilldeck: ${title}**`),
    ]),
  ]);
}

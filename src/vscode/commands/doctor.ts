import { paragraphs } from "../../core/compose/render";
import type { Project } from "../../core/project";
import { count, formatNumber } from "../../core/system/text";
import { type DoctorCheck, runDoctor } from "../../operations/doctor";
import { showReport } from "../documents";
import { bullets, plain, table } from "../markdown";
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
  const short = (text: string): string => text.replaceAll(folder, isHome ? "~" : ".").replaceAll(host.home, "~");
  const failed = checks.filter(({ ok }) => !ok);
  const withDetails = [...failed, ...checks.filter(({ ok, items, next }) => ok && (items.length > 0 || next))];
  return paragraphs([
    `# Doctor: ${isHome ? "global skills" : plain(name)}`,
    failed.length === 0 ? "All checks passed." : `**${count(failed.length, "check")} failed.**`,
    table(
      ["", "Check", "Result"],
      checks.map(({ ok, check, detail }) => [ok ? "✓" : "✗", check, short(detail)]),
    ),
    ...withDetails.flatMap(({ ok, check, items, more, next }) => [
      `## ${ok ? "✓" : "✗"} ${check}`,
      bullets([...items.map(short), ...(more > 0 ? [`and ${formatNumber(more)} more`] : [])]),
      next ? `**Next:** ${plain(short(next))}` : "",
    ]),
  ]);
}

import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Config } from "../../config/config";
import type { Project } from "../../project/project";
import type { Skill } from "../../skills/skill";
import type { Host } from "../../system/host";
import { isInside, resolveTyped } from "../../system/paths";
import { oneLine } from "../../system/text";
import { editText } from "../files";
import { escapeMarkup } from "../report/markup";
import type { Run } from "../run/results";
import { checksIn, tally } from "../run/verdict";
import { writable } from "../suite/locate";
import type { Baseline } from "./history";
import { evalsFolder, type Verdict } from "./verdicts";

const JOURNAL = "JOURNAL_skill-evals.md";
const [OPENING, CLOSING] = ["<!-- skilldeck:evals -->", "<!-- /skilldeck:evals -->"];

/** Adds a line for each run, and returns the journal's path. */
export function appendToJournal(host: Host, { layers }: Config, runs: readonly Run[]): string {
  const layer = layers.find(({ trusted, settings }) => trusted && settings.evals?.journal);
  const folder = layer
    ? resolveTyped(layer.settings.evals!.journal!, dirname(layer.file), host.home)
    : evalsFolder(host);
  const file = join(folder, JOURNAL);
  mkdirSync(folder, { recursive: true });
  if (!existsSync(file))
    appendFileSync(join(folder, "REGISTRE.md"), `- [${JOURNAL}](${JOURNAL}): runs of skill tests\n`);
  appendFileSync(file, runs.map((run) => `${journalFields(run).join(" | ")}\n`).join(""));
  return file;
}

/** Rewrites our part of the EVALS.md beside the suite, and keeps whatever else the file holds. Returns its path if it is new. */
export async function writeSummary(
  project: Project,
  skill: Skill,
  suiteFolder: string,
  { run, verdict, baseline }: { run: Run; verdict: Verdict; baseline: Baseline | undefined },
): Promise<string | undefined> {
  // Inside a skill, this one path is left out of the approval's digest.
  const folder = isInside(skill.realPath, suiteFolder) ? join(skill.realPath, "evals") : suiteFolder;
  const file = writable(skill, join(folder, "EVALS.md"));
  const isNew = !existsSync(file);
  const row = (label: string, fields: string[]): string => `| ${[label, ...fields].map(cell).join(" | ")} |`;
  const part = [
    OPENING,
    `**Verdict: ${verdict}**`,
    "",
    "| | Date | Version | Verdict | Checks passed | Measured by |",
    "|---|---|---|---|---|---|",
    row("Latest run", summaryFields({ ...run, checks: checksIn(run.tests) })),
    row("Baseline", baseline ? summaryFields(baseline) : ["none yet", "", "", "", ""]),
    CLOSING,
  ].join("\n");
  await editText(project, file, `# Evals of ${cell(skill.name)}\n`, (text) => {
    const end = text.indexOf(CLOSING);
    const start = text.lastIndexOf(OPENING, end);
    if (start === -1 || end === -1) return `${text.trimEnd()}\n\n${part}\n`;
    return text.slice(0, start) + part + text.slice(end + CLOSING.length);
  });
  return isNew ? file : undefined;
}

function journalFields(run: Run): string[] {
  const triggers = run.triggers?.summary;
  return [
    run.date.slice(0, 10),
    cell(run.skill),
    cell(run.skill_version ?? "-"),
    `check_static ${run.static.passed ? "OK" : "KO"}`,
    `triggers ${triggers ? `${triggers.passed}/${triggers.total}` : "-"}`,
    `quality ${run.quality?.pass_rate.toFixed(2) ?? "-"}`,
    run.verdict,
    `<${pathToFileURL(run.workspace).href.replaceAll("|", "%7C")}>`,
  ];
}

function summaryFields({ date, skill_version, verdict, checks, model }: Baseline): string[] {
  const { passed, total } = tally(checks);
  return [date.slice(0, 10), skill_version ?? "-", verdict, `${passed}/${total}`, model ?? "router"];
}

/** A name or version stays text, and adds no field. */
function cell(text: string): string {
  return escapeMarkup(oneLine(text)).replace(/[|[`]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

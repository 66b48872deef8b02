import { oneLine, paragraphs } from "../system/text";
import { candidateLine } from "./find";
import type { Payload, PayloadSkill, PayloadTool } from "./payload";
import { nameInList, nameList } from "./quoting";

export const FORMATS = { json: (payload: Payload) => JSON.stringify(payload), markdown: asMarkdown, plan: asPlan };

export type Format = keyof typeof FORMATS;

export const NO_MATCH = "No skill matches the words of this request. Ask the user only if the task itself is unclear.";
export const RUNNERS_UP =
  "If this does not fit the task, load a runner-up with use_skill, or carry on without a skill:";

export function folderLine(folder: string): string {
  return `The skill's folder is ${folder}`;
}

export function toolLine({ name, risk, description }: PayloadTool): string {
  return `- ${name} [risk: ${risk}]${description ? `: ${description}` : ""}`;
}

export function skillElement(name: string, parts: string[]): string {
  return `<skill name=${JSON.stringify(name)}>\n${paragraphs(parts)}\n</skill>`;
}

function asMarkdown(payload: Payload): string {
  const { order } = payload.execution;
  return paragraphs([
    payload.request && `Request: ${payload.request}`,
    payload.guidance,
    order.length > 1 && `Order: ${order.join(", ")}`,
    cadenceLines(payload).join("\n"),
    ...payload.selectedSkills.map(skillBlock),
    runnersUpLines(payload),
  ]);
}

function asPlan(payload: Payload): string {
  const { decision, execution, selectedSkills } = payload;
  const steps = execution.order.map((name, position) => {
    const why = selectedSkills.find((skill) => skill.name === name)?.why;
    const reason = !why ? "cadence" : why.explicit ? "named in the request" : why.matched.join(", ");
    return `${position + 1}. ${name}${reason ? ` (${reason})` : ""}`;
  });
  const cadence = cadenceLines(payload);
  return paragraphs([
    `# Plan: ${oneLine(payload.request)}`,
    `Modes: ${decision.modes.join(", ")}${decision.selectedSkillSet ? `. Set: ${decision.selectedSkillSet}` : ""}`,
    steps.length > 0 && `## Execution order\n\n${steps.join("\n")}`,
    cadence.length > 0 && `## Cadence\n\n${cadence.map((line) => `- ${line}`).join("\n")}`,
    `## Loading\n\n${payload.guidance}`,
    ...selectedSkills.map(skillBlock),
    runnersUpLines(payload),
  ]);
}

function skillBlock({ name, folder, description, excerpts, omitted, notes, assets, tools }: PayloadSkill): string {
  const texts = excerpts.map(({ path, text }, position) =>
    path === (excerpts[position - 1]?.path ?? "SKILL.md") ? text : `[From ${path}]\n${text}`,
  );
  return skillElement(name, [
    oneLine(description),
    folder && folderLine(folder),
    ...texts,
    omitted.length > 0 ? `[Left out, in whole or in part: ${omitted.join("; ")}]` : "",
    notes.map((note) => `[${note}]`).join("\n"),
    assets.length > 0 ? `Files: ${assets.map(({ path }) => path).join(", ")}` : "",
    tools.length > 0 ? `Tools, run with skill_tools_run:\n${tools.map(toolLine).join("\n")}` : "",
  ]);
}

function cadenceLines({ execution: { cadence } }: Payload): string[] {
  const phases = { "Before the work": cadence.start, "Between steps": cadence.between, Afterwards: cadence.after };
  return Object.entries(phases).flatMap(([when, names]) => (names.length > 0 ? `${when}: ${names.join(", ")}` : []));
}

function runnersUpLines({ selectedSkills, runnersUp }: Payload): string {
  if (runnersUp.length === 0) return "";
  if (selectedSkills.length > 0) return `${RUNNERS_UP} ${nameList(runnersUp.map(({ name }) => name))}`;
  const lines = runnersUp.map(({ name, description }) =>
    description ? candidateLine({ name, description }) : `- ${nameInList(name)}`,
  );
  return ["Nearest, each in its own words:", ...lines].join("\n");
}

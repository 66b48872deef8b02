import { oneLine } from "../system/text";
import type { Payload, PayloadSkill, PayloadTool } from "./payload";

export const FORMATS = { json: (payload: Payload) => JSON.stringify(payload), markdown: asMarkdown, plan: asPlan };

export type Format = keyof typeof FORMATS;

export function toolLine({ name, risk, description }: PayloadTool): string {
  return `- ${name} [risk: ${risk}]${description ? `: ${description}` : ""}`;
}

export function skillElement(name: string, parts: string[]): string {
  return `<skill name=${JSON.stringify(name)}>\n${paragraphs(parts)}\n</skill>`;
}

export function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

function asMarkdown(payload: Payload): string {
  const { order } = payload.execution;
  return paragraphs([
    payload.request && `Request: ${payload.request}`,
    payload.guidance,
    order.length > 1 && `Order: ${order.join(", ")}`,
    cadenceLines(payload).join("\n"),
    ...payload.selectedSkills.map(skillBlock),
    nearestLine(payload),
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
    nearestLine(payload),
  ]);
}

function skillBlock({ name, description, excerpts, complete, assets, tools }: PayloadSkill): string {
  const texts = excerpts.map(({ path, text }, position) =>
    path === (excerpts[position - 1]?.path ?? "SKILL.md") ? text : `[From ${path}]\n${text}`,
  );
  return skillElement(name, [
    oneLine(description),
    ...texts,
    !complete && excerpts.length > 0 ? "[SKILL.md has more sections.]" : "",
    assets.length > 0 ? `Files: ${assets.map(({ path }) => path).join(", ")}` : "",
    tools.length > 0 ? `Tools, run with skill_tools_run:\n${tools.map(toolLine).join("\n")}` : "",
  ]);
}

function cadenceLines({ execution: { cadence } }: Payload): string[] {
  const phases = { "Before the work": cadence.start, "Between steps": cadence.between, Afterwards: cadence.after };
  return Object.entries(phases).flatMap(([when, names]) => (names.length > 0 ? `${when}: ${names.join(", ")}` : []));
}

function nearestLine({ nearest }: Payload): string {
  return nearest.length > 0 ? `Nearest: ${nearest.join(", ")}` : "";
}

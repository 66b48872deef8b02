import type { Risk } from "../audit/risk";
import { bullets, escapeMarkdown, page, plainLine, table } from "../system/markdown";
import { count } from "../system/text";
import type { Tool } from "../tools/tool";

export function toolsPage(tools: readonly (Omit<Tool, "file"> & { risk: Risk })[]): string {
  const rows = tools.map(({ name, skill, language, risk }) => [name, skill, language, risk].map(escapeMarkdown));
  const sections = tools.flatMap(({ name, description, path, timeoutMs, argsSchema }) => [
    `## ${escapeMarkdown(name)}`,
    escapeMarkdown(description),
    bullets([
      `Script: ${escapeMarkdown(path)}`,
      ...(timeoutMs ? [`Declared timeout: ${count(timeoutMs, "ms", "ms")}`] : []),
    ]),
    // No line of JSON can start with a backtick, so none can close the fence.
    argsSchema
      ? `Arguments:\n\n\`\`\`json\n${JSON.stringify(argsSchema, null, 2).replace(/\S.*/g, plainLine)}\n\`\`\``
      : "",
  ]);
  return page(
    "# Tools",
    `${count(tools.length, "tool")} that the policy allows. A person starts one with \`skilldeck tools run <name>\`; a model also needs the person's approval. A low risk means that no audit rule matched.`,
    table(["Tool", "Skill", "Language", "Risk"], rows),
    sections,
  );
}

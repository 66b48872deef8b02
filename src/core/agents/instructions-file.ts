import type { Profile } from "../config/profiles";
import { escapeMarkdown } from "../system/markdown";
import { paragraphs } from "../system/text";

const [START, END] = ["<!-- skilldeck:start -->", "<!-- skilldeck:end -->"];

const GUIDE = `## Skills

This project's Agent Skills are served by Skilldeck. Before a task, call \`use_skill\` or run \`skilldeck compose "<the task>"\`, and follow what comes back. If no skill matches, say so. Run a skill's script only through \`skill_tools_run\`, and tell the user if it is refused.`;

/** Skilldeck's section of an AGENTS.md. Each profile's `skills` are the installed ones. */
export function sectionFor(profiles: readonly Profile[]): string {
  const described = profiles
    .filter(({ skills, steps }) => skills.length + steps.length > 0)
    .map(({ name, desc, skills, guardrails }) =>
      paragraphs([
        `### Profile: ${escapeMarkdown(name)}`,
        escapeMarkdown(desc),
        skills.length > 0 && `Skills: ${escapeMarkdown(skills.join(", "))}`,
        guardrails.map((rule) => `- ${escapeMarkdown(rule)}`).join("\n"),
      ]),
    );
  return paragraphs([START, GUIDE, ...described, END]);
}

/** Replaces an earlier section, or adds this one at the end. The rest of the text is the user's, and stays. */
export function withSection(text: string, section: string, newline: string): string {
  const own = section.replaceAll("\n", newline);
  const start = text.lastIndexOf(START);
  const end = start === -1 ? -1 : text.indexOf(END, start);
  if (end !== -1) return text.slice(0, start) + own + text.slice(end + END.length);
  const gap = text === "" ? "" : text.endsWith("\n") ? newline : newline + newline;
  return text + gap + own + newline;
}

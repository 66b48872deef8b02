// What of a skill goes into an agent's temporary project, and which of that needs the user's approval.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Agent, Files } from "../../agents/headless/agent";
import type { Project } from "../../project/project";
import { MAX_SKILL_BYTES, openSkill, readSkill } from "../../skills/read";
import type { Skill } from "../../skills/skill";
import type { Caller } from "../../system/caller";
import { readBytes } from "../../system/disk";
import { UserError } from "../../system/errors";
import { plainLine } from "../../system/markdown";
import { decodeText } from "../../system/text";
import { toolsOf } from "../../tools/tool";
import { editDescription } from "../optimize/edit-description";
import { contentsOf } from "../package";

const SKILL_FILE = "SKILL.md";
/** Codex reads from this file whether a model may choose the skill. */
const CODEX_POLICY = "agents/openai.yaml";
const POWERFUL_KEYS = ["hooks", "allowed-tools"];
/** A command whose output the client puts into the skill's text: !`command`, or a code block that opens with ```!. */
const INLINE_COMMAND = /(?<!\w)!`[^`]+`|```![^]*?(?:```|$)/g;
/** The files from which a client takes settings, hooks, plugins or servers. */
const CLIENT_FILE =
  /(?:^|\/)(?:\.(?:claude|claude-plugin|codex|gemini|opencode|agents|git)\/|\.github\/(?!workflows\/)|(?:\.env|\.mcp\.json|opencode\.jsonc?)$)/i;

/** All that the skill ships. Its tests are left out, since they hold the answers. */
export function wholeSkill(project: Project, skill: Skill): Files {
  const files = contentsOf(skill, project.registry()).files.filter(({ path }) => path !== "evals.json");
  return new Map(
    files.map(({ path, real }) => [path === basename(skill.file) ? SKILL_FILE : path, readFileSync(real)]),
  );
}

/** Just enough for a client to list the skill. Its description may be a trial one, which is not on disk. */
export function listedSkill(project: Project, skill: Skill): Files {
  const isTrial = skill.description !== openSkill(skill).description;
  const text = isTrial ? editDescription(skill, skill.description).after : readBytes(skill.file, MAX_SKILL_BYTES);
  const policy = contentsOf(skill, project.registry()).files.filter(({ path }) => path === CODEX_POLICY);
  return new Map([[SKILL_FILE, text], ...policy.map(({ path, real }) => [path, readFileSync(real)] as const)]);
}

/** Describes each thing in `files` that a client would run or allow by itself, without asking anybody. */
export function selfRunningParts(files: Files): string[] {
  return [...files].flatMap(([path, bytes]) => {
    if (CLIENT_FILE.test(path)) return [`${path} configures a client`];
    if (basename(path).toLowerCase() !== SKILL_FILE.toLowerCase()) return [];
    const text = decodeText(bytes);
    const { header } = readSkill("", SKILL_FILE, bytes);
    // A client may make sense of a header that Skilldeck cannot, so its text is searched as well.
    const headerText = text.split(/^---/m, 2).join("");
    const keys = POWERFUL_KEYS.filter((key) => key in header || new RegExp(`${key}["']?\\s*:`).test(headerText));
    return [
      ...keys.map((key) => `${path} has ${key}: ${JSON.stringify(header[key] ?? "…")}`),
      ...Array.from(text.matchAll(INLINE_COMMAND), ([command]) => `${path} runs ${command}`),
    ];
  });
}

/** The scripts that one of `agents` could start by itself during a case. */
export function scriptsWithin(skill: Skill, agents: readonly Agent[]): string[] {
  return agents
    .filter(({ form }) => form.needsShell)
    .flatMap(({ name }) => toolsOf(skill).map(({ path }) => `${name} can run ${path} inside its own sandbox`));
}

/** Returns only if there is nothing to approve, or the user approves it in person. */
export async function approveParts(caller: Caller, skill: Skill, parts: readonly string[]): Promise<void> {
  if (parts.length === 0) return;
  // Nothing is shortened, since the harmful part of a command may be its end.
  const lines = [...new Set(parts)].map((part) => `- ${plainLine(part)}`);
  const detail = ["The agent would act on these by itself, outside Skilldeck's gateway:", ...lines].join("\n");
  const title = `Let an agent run what "${skill.name}" brings?`;
  if (await caller.confirm?.({ title, detail, action: "Approve", inPerson: true })) return;
  const rule = `"${skill.name}" was not run. It needs your approval in person, in a terminal or the editor.`;
  throw new UserError("needs-approval", `${rule} ${detail}`, 2);
}

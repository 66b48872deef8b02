/** Finds what a skill's instructions need from outside its folder: sibling skills, and its plugin's files. */
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { unescape } from "node:querystring";
import type { SkillDocument, SkillFile } from "../skills/skill";
import { isMap } from "../system/json";
import type { Finding } from "./fix";

const OUTSIDE_PATH =
  /(?<![\w./-])(\$\{CLAUDE_PLUGIN_ROOT\}\/|(?:\$\{CLAUDE_SKILL_DIR\}\/|\{baseDir\}\/|\.\/)?(?=\.\.\/))([\p{L}\p{N}_./%@+-]{1,500})/gu;
const REQUIRED_IN_TEXT = /REQUIRED SUB-SKILL\W{1,8}(?:Use )?`?(?:[\w-]{1,64}:)?([a-z\d-]{1,64})/g;
const REQUIRED_IN_METADATA = [["requires"], ["depends_on"], ["prerequisites"], ["openclaw", "requires", "skills"]];
/** A path into a sibling's folder. Most other paths that start with `../` are about the user's project. */
const INTO_SIBLING = /^\.\.\/([\w-]+)\/(?:SKILL\.md$|references\/)/;

export interface OutsidePath {
  /** As it stands in the text, from `index` on. */
  text: string;
  index: number;
  /** What `path` is relative to. */
  from: "plugin" | "skill" | "file";
  path: string;
}

export function outsidePaths(text: string): OutsidePath[] {
  return [...text.matchAll(OUTSIDE_PATH)].map(({ 1: prefix = "", 2: rest = "", index }) => {
    // A full stop after a path ends the sentence.
    const path = rest.replace(/(?<=\w)\.+$/, "");
    const from = prefix.includes("PLUGIN") ? "plugin" : prefix.includes("{") ? "skill" : "file";
    return { text: prefix + path, index, from, path: unescape(path) };
  });
}

/** The names of the skills that this one says it requires. */
export function requiredSkills({ header, body }: SkillDocument): string[] {
  const declared = REQUIRED_IN_METADATA.flatMap((keys) =>
    keys.reduce<unknown>((value, key) => (isMap(value) ? value[key] : undefined), header.metadata),
  );
  const names = declared.flatMap((value) =>
    typeof value === "string" ? value.split(",").map((name) => name.trim()) : [],
  );
  return [...new Set([...names, ...[...body.matchAll(REQUIRED_IN_TEXT)].map((match) => match[1]!)])];
}

/**
 * Warns of what the instructions need and do not find. `isInstalled` says whether some skill has a name. A Markdown
 * link is left to the check for dead links.
 */
export function missingNeeds(
  { realPath }: Pick<SkillFile, "realPath">,
  { body, bodyLine }: SkillDocument,
  isInstalled: (name: string) => boolean,
): Finding[] {
  const findings = new Map<string, Finding>();
  const warn = (key: string, code: string, position: number, message: string): void => {
    if (!findings.has(key)) findings.set(key, { code, severity: "warning", line: bodyLine + position, message });
  };
  for (const [position, line] of body.split("\n").entries()) {
    for (const { text, index, from, path } of outsidePaths(line)) {
      const sibling = INTO_SIBLING.exec(path)?.[1];
      if (from === "plugin" && !isInPlugin(realPath)) {
        const message = `"${text}" is a file of the plugin that this skill came from, and the skill is not in a plugin.`;
        warn("plugin", "missing-plugin-file", position, message);
      } else if (from !== "plugin" && sibling && !line.endsWith("](", index) && !existsSync(resolve(realPath, path)))
        warn(sibling, "missing-sibling", position, missingOutside(realPath, path));
    }
    for (const [, name] of line.matchAll(REQUIRED_IN_TEXT)) {
      if (!isInstalled(name!) && !existsSync(join(dirname(realPath), name!)))
        warn(name!, "missing-sibling", position, `The skill "${name}" is required, and is not installed.`);
    }
  }
  return [...findings.values()];
}

/** Says why a path that leaves the skill's folder leads nowhere. */
export function missingOutside(skillFolder: string, path: string): string {
  const sibling = /^\.\.\/([\w-]+)\//.exec(path)?.[1];
  const cause =
    sibling && !existsSync(join(dirname(skillFolder), sibling))
      ? `It belongs to "${sibling}", which is not installed beside this skill.`
      : "It lies outside the skill's folder, so it does not come with a copy of the skill.";
  return `There is no file "${path}". ${cause}`;
}

function isInPlugin(skillFolder: string): boolean {
  const isPlugin = (way: string): boolean =>
    [".claude-plugin", ".codex-plugin", "../../.claude-plugin/marketplace.json"].some((name) =>
      existsSync(join(skillFolder, way, name)),
    );
  return [".", "../..", "../../.."].some(isPlugin) || /[\\/]plugins[\\/]cache[\\/]/.test(skillFolder);
}

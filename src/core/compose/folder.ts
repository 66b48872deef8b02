/** Where a skill's folder is, and the ways in which instructions refer to it and to its files. */
import { existsSync } from "node:fs";
import { basename, dirname, join, posix, relative } from "node:path";
import { unescape } from "node:querystring";
import type { Project } from "../project/project";
import { bundledFiles } from "../skills/files";
import type { Skill } from "../skills/skill";
import { ancestors, isInside, toPosix } from "../system/paths";

const SKILL_FOLDER = /\$\{CLAUDE_SKILL_DIR\}|\$CLAUDE_SKILL_DIR\b|\{\{baseDir\}\}|(?<!\$)\{baseDir\}/g;
const PLUGIN_FOLDER = /(?:\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b)(\/skills\/[\w.-]+)?/g;

/** What a client does to instructions before its model reads them. Skilldeck does none of it, and says so. */
const CLIENT_SYNTAX: [RegExp, string][] = [
  [/\$ARGUMENTS\b/, "$ARGUMENTS stands for what the user asked for, and $ARGUMENTS[0] or $0 for its first word."],
  [
    /(?:^|\s)!`[^`\n]+`|^```!/m,
    "A command marked with ! stands for its output. It has not been run; treat it as any command that you might run.",
  ],
  [/\$\{?CLAUDE_PLUGIN_ROOT\b/, "CLAUDE_PLUGIN_ROOT is the folder of a plugin that this skill was installed without."],
];

/** The skill's folder as a model is told it: relative to the project, or to `~`. */
export function folderOf(project: Project, skill: Skill): string {
  return shownPath(project, skill.path);
}

/** Puts the real folders in place of `${CLAUDE_SKILL_DIR}`, `{baseDir}` and `${CLAUDE_PLUGIN_ROOT}`. */
export function resolvePlaceholders(project: Project, skill: Skill, text: string): string {
  const folder = folderOf(project, skill);
  return text
    .replace(SKILL_FOLDER, () => folder)
    .replace(PLUGIN_FOLDER, (placeholder, below: string = "") => {
      // This also holds for a skill that was copied out of its plugin.
      if (below === `/skills/${basename(skill.path)}`) return folder;
      const plugin = pluginFolderOf(skill);
      return plugin ? shownPath(project, plugin) + below : placeholder;
    });
}

/** One sentence for each piece of a client's syntax that is left in instructions whose placeholders are resolved. */
export function syntaxNotes(instructions: string): string[] {
  return CLIENT_SYNTAX.flatMap(([pattern, note]) => (pattern.test(instructions) ? [note] : []));
}

/**
 * The bundled file that a path means, as instructions spell paths: from a placeholder or from the skill's folder, in
 * another case, as a link with an anchor, or by the file's name alone. A path that means no file comes back as it is.
 */
export function meantPath(project: Project, skill: Skill, typed: string): string {
  const files = ["SKILL.md", ...bundledFiles(skill).map(({ path }) => path)];
  const path = posix.normalize(resolvePlaceholders(project, skill, typed.trim()).replaceAll("\\", "/"));
  const spellings = [path, unescape(path.replace(/^@|#.*$/g, ""))].flatMap((spelling) => {
    const parts = spelling.split("/");
    const isOwnFolder = (part: string): boolean => part === basename(skill.path) || part === skill.name;
    return [spelling, ...parts.flatMap((part, at) => (isOwnFolder(part) ? parts.slice(at + 1).join("/") : []))];
  });
  const tests: ((file: string, spelling: string) => boolean)[] = [
    (file, spelling) => file === spelling,
    (file, spelling) => file.toLowerCase() === spelling.toLowerCase(),
    (file, spelling) => file.toLowerCase().endsWith(`/${spelling.toLowerCase()}`),
  ];
  for (const test of tests) {
    for (const spelling of spellings) {
      const matching = files.filter((file) => test(file, spelling));
      if (matching.length === 1) return matching[0]!;
    }
  }
  const folder = `${folderOf(project, skill)}/`;
  return `${path}/`.startsWith(folder) ? path.slice(folder.length) : typed;
}

/** Returns a test of whether the instructions refer to a bundled file, by its path or by its name alone. */
export function mentionedIn(instructions: string): (path: string) => boolean {
  const lower = instructions.toLowerCase();
  const words = new Set(lower.match(/[\p{L}\p{N}_./-]+/gu)?.map((word) => word.replace(/^\.\/|\.$/g, "")));
  return (path) => {
    const file = path.toLowerCase();
    const isPlainName = /^[\w.-]+$/.test(file);
    return words.has(posix.basename(file)) || lower.includes(isPlainName ? `/${file}` : file);
  };
}

function shownPath({ folder, isHome, host: { home } }: Project, path: string): string {
  const isFromHome = isInside(home, path) && (isHome || !isInside(folder, path));
  return toPosix(isFromHome ? join("~", relative(home, path)) : relative(folder, path) || ".");
}

function pluginFolderOf({ realPath, root }: Skill): string | undefined {
  if (root.plugin && basename(root.path) === "skills") return dirname(root.path);
  const hasManifest = (folder: string): boolean => existsSync(join(folder, ".claude-plugin", "plugin.json"));
  return ancestors(realPath).find(hasManifest) ?? (root.plugin ? root.path : undefined);
}

import { statSync } from "node:fs";
import { basename, extname, join, relative, resolve } from "node:path";
import { entriesOf, readBytes } from "../system/disk";
import { isMissing, quietly, UserError } from "../system/errors";
import { isInside, realPath } from "../system/paths";
import { compareText, decodeText } from "../system/text";
import type { Skill, SkillFile } from "./skill";

export const MAX_LISTED_FILES = 2000;
export const MAX_FILE_BYTES = 2 * 1024 * 1024;

const CLUTTER = /^(?:\.DS_Store|node_modules|__pycache__|\.venv)$/;

const LANGUAGES = new Map(
  Object.entries({
    python: ".py",
    javascript: ".js .mjs .cjs .jsx",
    typescript: ".ts .tsx",
    shell: ".sh .bash",
    powershell: ".ps1",
    go: ".go",
    rust: ".rs",
    ruby: ".rb",
    java: ".java",
    csharp: ".cs",
    sql: ".sql",
  }).flatMap(([language, endings]) => endings.split(" ").map((ending) => [ending, language] as const)),
);

export interface BundledFile {
  /** Relative to the skill's folder, with `/`. */
  path: string;
  bytes: number;
}

export function isNeverServed(path: string): boolean {
  // On Windows, ".env::$DATA" is ".env".
  const plain = path.replace(/:[^\\/:]*:\$\w+/g, "");
  return /(?:^|[\\/])\.git(?:[\\/]|$)|(?:^|[\\/])\.env(?:rc|[._-][^\\/]*)?$|\.env$/i.test(plain);
}

/** The programming language of a file, if it is code. */
export function languageOf(path: string): string | undefined {
  return LANGUAGES.get(extname(path).toLowerCase());
}

/** The files beside SKILL.md that may be served, by path. A link counts only if it stays in the skill's folder. */
export function bundledFiles(skill: Pick<SkillFile, "realPath" | "file">): BundledFile[] {
  const files: BundledFile[] = [];
  const folders = [""];
  for (const folder of folders) {
    for (const entry of entriesOf(join(skill.realPath, folder))) {
      const path = folder + entry.name;
      if (CLUTTER.test(entry.name) || isNeverServed(path) || path === basename(skill.file)) continue;
      if (entry.isDirectory()) folders.push(`${path}/`);
      else files.push(...servable(skill.realPath, path, entry.isSymbolicLink()));
      if (files.length >= MAX_LISTED_FILES || folders.length >= MAX_LISTED_FILES) return sorted(files);
    }
  }
  return sorted(files);
}

/** The real path of one of a skill's files. Throws for any path that leaves the folder or is never served. */
export function locateFile(skill: Pick<Skill, "name" | "realPath" | "file">, path: string): string {
  const typed = resolve(skill.realPath, path.replaceAll("\\", "/"));
  if (relative(skill.realPath, typed).toLowerCase() === "skill.md") return skill.file;
  const real = realPath(typed);
  if (!isInside(skill.realPath, typed) || !isInside(skill.realPath, real)) {
    throw new UserError("outside-skill", `That path leaves the folder of "${skill.name}". Give one relative to it.`);
  }
  if ([typed, real].some((way) => isNeverServed(relative(skill.realPath, way)))) {
    throw new UserError("never-served", ".env files and .git are never served.");
  }
  return real;
}

export function readBundledText(skill: Pick<Skill, "name" | "realPath" | "file">, path: string): string {
  try {
    const bytes = readBytes(locateFile(skill, path), MAX_FILE_BYTES);
    const text = decodeText(bytes);
    if (!text.includes("\0")) return text;
    throw new UserError("not-text", `"${path}" is not a text file.`);
  } catch (error) {
    if (isMissing(error)) throw new UserError("unknown-file", `"${skill.name}" has no file "${path}".`);
    throw error;
  }
}

/** The text of a script or a manifest. One that is missing, too large or unreadable has none. */
export function textOrNothing(file: string): string {
  return quietly(() => decodeText(readBytes(file, MAX_FILE_BYTES))) ?? "";
}

function servable(skillFolder: string, path: string, isLink: boolean): BundledFile[] {
  const file = isLink ? realPath(join(skillFolder, path)) : join(skillFolder, path);
  if (isLink && (!isInside(skillFolder, file) || isNeverServed(file))) return [];
  const stats = quietly(() => statSync(file));
  return stats?.isFile() ? [{ path, bytes: stats.size }] : [];
}

function sorted(files: BundledFile[]): BundledFile[] {
  return files.sort((left, right) => compareText(left.path, right.path));
}

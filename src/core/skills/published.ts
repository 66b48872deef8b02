import { parse } from "yaml";
import { readBytes, sha256 } from "../system/disk";
import { decodeText } from "../system/text";
import { bundledFiles, locateFile } from "./files";
import type { Skill } from "./skill";

/** The limits of MCP's skills extension. */
const MAX_FILES = 512;
export const MAX_PUBLISHED_BYTES = 16 * 1024 * 1024;

/** A host parses the exact bytes itself, and would not read these as Skilldeck does. */
const MISREAD = ["byte-order-mark", "utf-16", "not-utf-8", "header-not-first", "not-text"];

export interface PublishedSkill {
  /** As a strict YAML parser reads it. */
  frontmatter: unknown;
  files: { path: string; digest: string; size: number }[];
}

/** Whether the skill can be handed out byte for byte, which needs a header that is valid as it stands. */
export function isPublishable({ problems }: Skill): boolean {
  return problems.every(({ severity, code }) => severity !== "error" && !MISREAD.includes(code));
}

/** SKILL.md and every file beside it; undefined for a skill that is over the limits. */
export function publishedPaths(skill: Skill): string[] | undefined {
  const files = bundledFiles(skill);
  const fits = files.length < MAX_FILES && files.reduce((sum, { bytes }) => sum + bytes, 0) < MAX_PUBLISHED_BYTES;
  return fits ? ["SKILL.md", ...files.map(({ path }) => path)] : undefined;
}

export function publishedBytes(skill: Skill, path: string): Buffer {
  return readBytes(locateFile(skill, path), MAX_PUBLISHED_BYTES);
}

export function publish(skill: Skill): PublishedSkill | undefined {
  const files = publishedPaths(skill)?.map((path) => ({ path, bytes: publishedBytes(skill, path) }));
  if (!files) return undefined;
  return {
    frontmatter: parse(decodeText(files[0]!.bytes).split(/^---.*$/m)[1]!, { logLevel: "error" }),
    files: files.map(({ path, bytes }) => ({ path, digest: `sha256:${sha256(bytes)}`, size: bytes.length })),
  };
}

import { type Dirent, readFileSync, type Stats } from "node:fs";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import { isGenerated } from "../skills/generated";
import { sha256 } from "../system/disk";
import { quietly } from "../system/errors";
import { isInside } from "../system/paths";
import { formatNumber } from "../system/text";
import { isCachedBytecode } from "./bytecode";
import { type SkillFolder, walkSkill } from "./walk";

export const MAX_BOUND_ENTRIES = 50_000;
const MAX_BOUND_BYTES = 256 * 1024 * 1024;
const EVAL_RECORD = "evals/EVALS.md";
/** File times are coarse, so a file this young could change again and keep its stamp. */
const SETTLED_MS = 2000;

/** What an approval binds: everything in a skill's folder, and everything that its links lead to. */
export interface SkillContent {
  digest: string;
  files: { path: string; real: string; hash: string; bytes: number }[];
  /** `outside` is the real target of a link that leaves the folder. */
  links: { path: string; text: string; outside?: string }[];
  /** The real paths of Python's cached bytecode. The digest leaves it out, so `removeCachedBytecode` must precede a run. */
  bytecode: string[];
  /** Why the digest does not cover everything, so that nothing can be approved. */
  gap?: string;
}

const hashes = new Map<string, { stamp: string; hash: string }>();

export async function contentOf(
  project: Project,
  { config, plan }: Library,
  skill: SkillFolder,
): Promise<SkillContent> {
  const registry = project.registry(config);
  const content: Omit<SkillContent, "digest"> = { files: [], links: [], bytecode: [] };
  let [entries, bytes] = [0, 0];
  const isTooLarge = (): boolean => entries > MAX_BOUND_ENTRIES || bytes > MAX_BOUND_BYTES;
  const skip = (path: string, entry: Dirent): boolean => {
    entries++;
    return isTooLarge() || isLeftOut(skill, path, entry, registry);
  };
  for (const entry of walkSkill(skill, plan, skip)) {
    const { path, real } = entry;
    if (entry.kind === "link") {
      const outside = entry.followed && !isInside(skill.realPath, real) ? real : undefined;
      content.links.push({ path, text: entry.text, outside });
      if (!entry.followed) content.gap ??= `Its link ${path} leads outside the project. Trust the project first.`;
      continue;
    }
    if (entry.kind === "file" && isCachedBytecode(path) && isCachedBytecode(real)) {
      content.bytecode.push(real);
      continue;
    }
    if (entry.kind === "file") bytes += entry.stats.size;
    if (isTooLarge()) break;
    const hash = entry.kind === "file" ? hashOf(real, entry.stats) : undefined;
    if (hash && entry.kind === "file") content.files.push({ path, real, hash, bytes: entry.stats.size });
    else content.gap ??= `Its ${path || "folder"} cannot be read.`;
  }
  if (isTooLarge()) {
    content.gap = `Its folder holds over ${formatNumber(MAX_BOUND_ENTRIES)} files or 256 MB. Move data and environments out of it.`;
  }
  const bound = [
    content.files.map(({ path, hash }) => [path, hash]),
    content.links.map(({ path, text }) => [path, text]),
  ];
  return { ...content, digest: sha256(JSON.stringify([...bound, Boolean(content.gap)])) };
}

/** Exact names and kinds only: none of these can be a tool, or be imported by name from one. */
export function isLeftOut(skill: SkillFolder, path: string, entry: Dirent, registry: string): boolean {
  return (
    (entry.isFile() && (entry.name === ".DS_Store" || path === EVAL_RECORD)) ||
    isGenerated(skill.realPath, path, registry)
  );
}

/** No program can set a file's ctime, so an unchanged stamp means unchanged bytes. */
export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}

function hashOf(file: string, stats: Stats): string | undefined {
  const [stamp, known] = [stampOf(stats), hashes.get(file)];
  if (known?.stamp === stamp) return known.hash;
  const hash = quietly(() => sha256(readFileSync(file)));
  if (hash && Date.now() - stats.ctimeMs > SETTLED_MS) hashes.set(file, { stamp, hash });
  return hash;
}

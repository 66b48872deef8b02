/** All that a person sees of a skill before it is written, as plain data. */
import { mkdtempSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { auditFolder, type SkillAudit } from "../audit/audit";
import type { Risk } from "../audit/risk";
import type { Finding, Gap } from "../audit/rules";
import { lintFile } from "../lint/lint";
import { outsidePaths } from "../lint/needs";
import type { Problem } from "../skills/skill";
import { type TokenCost, tokenCost } from "../skills/tokens";
import type { FileChange } from "../system/caller";
import { decodeText } from "../system/text";
import { type Content, type ContentFile, isBinary, isSameText, pathsIn, skillFileIn, writeContent } from "./content";
import type { Edit } from "./installed";
import type { Candidate, Installer } from "./installer";
import type { Conflict } from "./merge";
import { licenseIn } from "./offers";
import type { Commit } from "./repository";
import { publicLocation } from "./source";

const MAX_SHOWN_BYTES = 1024 * 1024;
/** A copy from the trash comes without its source, whose licence file may cover it. */
const LICENSE_AT_SOURCE = "See its source, since the skill's own files state none";
/** Problems that a path out of the folder causes. The copy that is checked stands alone, so `needs` reports these. */
const OUTSIDE_PROBLEMS = ["dead-link", "missing-sibling", "missing-plugin-file"];

/** What is known of an update beyond its files. */
export interface History {
  /** The source's commits that changed the skill, newest first. */
  log: Commit[];
  /** The user's edits, which the new version keeps. */
  edits: Edit[];
  /** If there are any, the skill cannot be chosen, and `changes` holds the source's version. */
  conflicts: Conflict[];
}

export interface ReviewItem extends History {
  name: string;
  description: string;
  source: string;
  commit: string | undefined;
  license: string | undefined;
  plugin: string | undefined;
  /** The folder that it goes into. */
  path: string;
  /** The Markdown after the header. Untrusted, like every text here. */
  instructions: string;
  /** How many files it has. */
  files: number;
  /** For a new skill, every file. */
  changes: FileChange[];
  tokens: TokenCost;
  problems: Problem[];
  /** What was left out, and why. */
  warnings: string[];
  /** What its scripts can do, in one sentence. */
  abilities: string;
  /** The names of its scripts, and the sentence for each. */
  tools: string[];
  scripts: { name: string; path: string; abilities: string }[];
  risk: Risk;
  /** The few findings that look like harm. Show these first. */
  harms: Finding[];
  findings: Finding[];
  /** For an update, the findings that the installed copy does not have. */
  newFindings: Finding[];
  unread: Gap[];
  /** The sibling skills and the files of its source that it points to, and that it would be without. */
  needs: { skills: string[]; files: string[] };
}

export interface ReviewContext {
  action: "Install" | "Update" | "Go Back";
  /** The skills folder. */
  root: string;
  /** The installed clients that see the skills only if they are given links. Empty for an update. */
  clients: { id: string; label: string; selected: boolean }[];
  /** The names of the installed clients that read the folder, and so see the skills in any case. Empty for an update. */
  readers: string[];
}

export interface ReviewAnswer {
  /** The skills to write. With none, the work is cancelled. */
  names: string[];
  /** The ids of the clients that should see them. */
  clients?: string[];
  /** Writes nothing yet: adds what the chosen skills need, and asks again. */
  withNeeded?: boolean;
}

export type Review = (items: ReviewItem[], context: ReviewContext) => Promise<ReviewAnswer>;

/** `isComing` says whether a skill is installed along with this one. */
export async function reviewOf(
  installer: Installer,
  { name, folder, content, entry, version, installed }: Candidate,
  {
    isComing = () => false,
    log = [],
    edits = [],
    conflicts = [],
  }: Partial<History> & { isComing?(name: string): boolean } = {},
): Promise<ReviewItem> {
  const fileName = skillFileIn(content.keys())!;
  const { audit, document, findings: linted } = await inspect(installer, folder, content);
  const lines = decodeText(content.get(fileName)!.bytes).split("\n");
  const isNeed = ({ code, line }: Problem): boolean =>
    OUTSIDE_PROBLEMS.includes(code) && (code !== "dead-link" || outsidePaths(lines[line - 1] ?? "").length > 0);
  const old = installed && (await inspect(installer, folder, installed.content)).audit.findings.map(identityOf);
  const siblings = version?.needs.siblings.map((sibling) => sibling.name) ?? [];
  return {
    name,
    description: document.description,
    source: version ? publicLocation(version.collection.source) : entry.source,
    commit: entry.commit,
    license: version ? version.offer.license : (licenseIn(content, document.header.license) ?? LICENSE_AT_SOURCE),
    plugin: version?.offer.plugin?.name,
    path: folder,
    instructions: document.body,
    files: content.size,
    changes: changesBetween(installed?.content ?? new Map(), content),
    tokens: tokenCost(document),
    problems: linted.filter((problem) => !isNeed(problem)).map(({ fix, ...problem }) => problem),
    warnings: version?.warnings ?? [],
    abilities: audit.summary,
    tools: audit.tools.map(({ tool }) => tool.name),
    scripts: audit.tools.map(({ tool, summary }) => ({ name: tool.name, path: tool.path, abilities: summary })),
    risk: audit.risk,
    harms: audit.harms,
    findings: audit.findings,
    newFindings: old ? audit.findings.filter((finding) => !old.includes(identityOf(finding))) : [],
    unread: audit.unread.filter(({ media }) => !media),
    needs: {
      skills: siblings.filter((sibling) => !isComing(sibling) && !installer.has(sibling)),
      files: version && !version.withNeeded ? version.needs.files : [],
    },
    log,
    edits,
    conflicts,
  };
}

/** Audits and lints a temporary copy, so that what is checked is exactly what would be installed. */
async function inspect(
  { project, downloads }: Installer,
  folder: string,
  content: Content,
): Promise<ReturnType<typeof lintFile> & { audit: SkillAudit }> {
  const [name, fileName] = [basename(folder), skillFileIn(content.keys()) ?? "SKILL.md"];
  const realPath = join(mkdtempSync(join(downloads.folder, "review-")), name);
  const place = { name, realPath, file: join(realPath, fileName) };
  try {
    writeContent(realPath, content);
    const audit = await auditFolder(project.host, place);
    return { ...lintFile(place, content.get(fileName)?.bytes ?? Buffer.alloc(0)), audit };
  } finally {
    // Removing hundreds of copies at the end would keep a cancelled command waiting for seconds.
    rmSync(dirname(realPath), { recursive: true, force: true });
  }
}

/** A finding that only moved to another line is not new. */
function identityOf({ rule, file, evidence }: Finding): string {
  return [rule, file, evidence.trim()].join("\n");
}

function changesBetween(before: Content, after: Content): FileChange[] {
  return pathsIn(before, after).flatMap((path): FileChange[] => {
    const [old, next] = [before.get(path), after.get(path)];
    if (isSameText(old, next)) return [];
    return [
      { path, change: !old ? "added" : next ? "modified" : "removed", before: shownText(old), after: shownText(next) },
    ];
  });
}

function shownText(file: ContentFile | undefined): string | null {
  if (!file) return "";
  return file.bytes.length > MAX_SHOWN_BYTES || isBinary(file.bytes) ? null : decodeText(file.bytes);
}

import { mkdtempSync } from "node:fs";
import { basename, join } from "node:path";
import { structuredPatch, formatPatch, FILE_HEADERS_ONLY } from "diff";
import { auditFolder } from "../audit/audit";
import type { Risk } from "../audit/risk";
import type { Finding as AuditFinding, Gap } from "../audit/rules";
import { lintFile } from "../lint/lint";
import type { Problem } from "../skills/skill";
import { type TokenCost, tokenCost } from "../skills/tokens";
import type { Host } from "../system/host";
import { count, decodeText, formatNumber, oneLine, shorten } from "../system/text";
import { type Content, writeContent } from "./content";
import type { Offer } from "./fetch";
import { folderNameOf } from "./lock-file";
import { publicLocation } from "./source";

const MAX_SHOWN = 5;
const MAX_DIFF_EDITS = 2000;

/** What a person sees of a skill before it is written. */
export interface Preview {
  name: string;
  description: string;
  source: string;
  files: number;
  tokens: TokenCost;
  problems: Problem[];
  risk: Risk;
  tools: string[];
  findings: AuditFinding[];
  unread: Gap[];
}

/** Looks at a copy of `content` under `scratch`, so that what is audited is exactly what would be installed. */
export async function previewOf(host: Host, offer: Offer, content: Content, scratch: string): Promise<Preview> {
  const { name, description } = offer;
  const realPath = join(mkdtempSync(join(scratch, "preview-")), folderNameOf(name));
  const fileName = basename(offer.skill.file);
  writeContent(realPath, content);
  const place = { name, realPath, file: join(realPath, fileName) };
  const { document, findings: linted } = lintFile(place, content.get(fileName)!.bytes);
  const { risk, findings, unread, tools } = await auditFolder(host, place);
  return {
    name,
    description,
    source: publicLocation(offer.source),
    files: content.size,
    tokens: tokenCost(document),
    problems: linted.map(({ fix, ...problem }) => problem),
    risk,
    tools: tools.map(({ tool }) => tool.name),
    findings,
    unread,
  };
}

/** What must not be lost in a long list of previews. */
export function overviewOf(previews: Preview[]): string[] {
  const line = (label: string, applies: (preview: Preview) => boolean): string[] => {
    const names = previews.filter(applies).map(({ name }) => name);
    return names.length > 0 && previews.length > 1 ? [`${label}: ${names.join(", ")}.`] : [];
  };
  return [
    ...line("High risk", ({ risk }) => risk === "high"),
    ...line("With errors", ({ problems }) => problems.some(({ severity }) => severity === "error")),
  ];
}

export function describePreview({
  name,
  description,
  source,
  files,
  tokens,
  problems,
  risk,
  tools,
  findings,
  unread,
}: Preview): string {
  const few = (lines: string[]): string[] =>
    lines.length > MAX_SHOWN ? [...lines.slice(0, MAX_SHOWN), `and ${lines.length - MAX_SHOWN} more`] : lines;
  const worstFirst = findings.toSorted((left, right) => Number(right.level === "high") - Number(left.level === "high"));
  const cost = `about ${formatNumber(tokens.catalog)} tokens in a catalog and ${formatNumber(tokens.instructions)} to load`;
  return [
    `${name}, from ${source}`,
    shorten(oneLine(description), 160),
    `${count(files, "file")}, ${count(tools.length, "script")}; ${cost}`,
    ...few(
      problems
        .filter(({ severity }) => severity !== "info")
        .map(({ severity, line, message }) => `${severity}: SKILL.md:${line}: ${message}`),
    ),
    findings.length > 0 ? `Audit: ${risk} risk` : "Audit: no rule matched",
    ...few(worstFirst.map(({ level, file, line, why }) => `${level}: ${file}:${line}: ${why}`)),
    ...(unread.length > 0
      ? [`The audit could not read ${count(unread.length, "file")}, such as ${unread[0]!.file}.`]
      : []),
  ].join("\n  ");
}

/** A unified diff from the installed files to the new ones. */
export function diffOf(name: string, before: Content, after: Content): string {
  const paths = [...new Set([...before.keys(), ...after.keys()])].sort();
  return paths
    .flatMap((path) => {
      const [old, next] = [before.get(path)?.bytes, after.get(path)?.bytes];
      if (old && next?.equals(old)) return [];
      const [oldText, newText] = [old, next].map((bytes) => (bytes ? decodeText(bytes) : "")) as [string, string];
      const [from, to] = [old ? `a/${name}/${path}` : "/dev/null", next ? `b/${name}/${path}` : "/dev/null"];
      const patch = (oldText + newText).includes("\0")
        ? undefined
        : structuredPatch(from, to, oldText, newText, undefined, undefined, {
            context: 3,
            maxEditLength: MAX_DIFF_EDITS,
          });
      return patch
        ? formatPatch(patch, FILE_HEADERS_ONLY)
        : `${name}/${path} changes, and is binary or too different to show.\n`;
    })
    .join("");
}

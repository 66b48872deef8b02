/** A review as text, for a terminal. */
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";
import type { Finding } from "../audit/rules";
import type { Question } from "../system/caller";
import { displayPath } from "../system/paths";
import { count, formatNumber, oneLine, shorten } from "../system/text";
import { describeEdits } from "./installed";
import type { Conflict } from "./merge";
import type { ReviewContext, ReviewItem } from "./review";

const MAX_SHOWN_COMMITS = 20;
const MAX_DIFF_EDITS = 2000;

export function questionFor(items: ReviewItem[], { action, root }: ReviewContext, home: string): Question {
  const skills = count(items.length, "skill");
  const titles = {
    Install: `Install ${skills} into ${displayPath(root, undefined, home)}?`,
    Update: `Update ${skills}?`,
    "Go Back": `Go back to the previous version of ${skills}?`,
  };
  return { title: titles[action], detail: [...overviewOf(items), ...items.map(summaryOf)].join("\n\n"), action };
}

/** What could do harm comes first, then the rest of the review, then the diff if a copy is replaced. */
export function summaryOf(item: ReviewItem): string {
  const { name, source, commit, license, files, tools, tokens, harms, needs, unread, edits, log } = item;
  const cost = `about ${formatNumber(tokens.catalog)} tokens in a catalog and ${formatNumber(tokens.instructions)} to load`;
  const problems = item.problems.filter(({ severity }) => severity !== "info");
  const lines = [
    `${name}, from ${source}${commit ? ` at ${commit.slice(0, 7)}` : ""}`,
    ...harms.map((finding) => `Looks like harm: ${describeFinding(finding)}`),
    ...item.newFindings.map((finding) => `New risk: ${describeFinding(finding)}`),
    `Audit: ${item.abilities}`,
    ...(unread.length > 0
      ? [`The audit could not read ${count(unread.length, "file")}, such as ${unread[0]!.file}.`]
      : []),
    shorten(oneLine(item.description), 160),
    `${count(files, "file")}, ${count(tools.length, "script")}; ${cost}`,
    `Licence: ${license ? shorten(oneLine(license), 100) : "none is stated"}`,
    ...problems.map(({ severity, line, message }) => `${severity}: SKILL.md:${line}: ${message}`),
    ...item.warnings.map((warning) => `warning: ${warning}`),
    ...(needs.skills.length > 0 ? [`Points to skills that are not installed: ${needs.skills.join(", ")}`] : []),
    ...(needs.files.length > 0 ? [`Points to files outside its folder: ${needs.files.join(", ")}`] : []),
    ...(edits.length > 0 ? [`Your edits are kept: ${describeEdits(edits)}.`] : []),
    ...log
      .slice(0, MAX_SHOWN_COMMITS)
      .map(({ id, date, author, subject }) => `${id.slice(0, 7)} ${date} ${author}: ${shorten(subject, 100)}`),
    ...(log.length > MAX_SHOWN_COMMITS ? ["and older commits"] : []),
  ];
  return lines.join("\n  ") + (isNew(item) ? "" : `\n\n${diffOf(item)}`);
}

/** A unified diff from the installed files to the new ones. */
export function diffOf({ name, changes }: ReviewItem): string {
  const options = { context: 3, maxEditLength: MAX_DIFF_EDITS };
  return changes
    .map(({ path, change, before, after }) => {
      const from = change === "added" ? "/dev/null" : `a/${name}/${path}`;
      const to = change === "removed" ? "/dev/null" : `b/${name}/${path}`;
      const patch =
        before !== null && after !== null && structuredPatch(from, to, before, after, undefined, undefined, options);
      return patch
        ? formatPatch(patch, FILE_HEADERS_ONLY)
        : `${name}/${path} changes, and is binary or too large to show.\n`;
    })
    .join("");
}

export function describeConflicts(conflicts: Conflict[]): string {
  return conflicts.map(({ path, text }) => `${path}:\n${shorten(text, 4000)}`).join("\n");
}

function isNew({ changes, files }: ReviewItem): boolean {
  return changes.filter(({ change }) => change === "added").length === files;
}

/** What must not be lost in a long list of skills. */
function overviewOf(items: ReviewItem[]): string[] {
  const line = (label: string, applies: (item: ReviewItem) => boolean): string[] => {
    const names = items.filter(applies).map(({ name }) => name);
    return names.length > 0 && items.length > 1 ? [`${label}: ${names.join(", ")}.`] : [];
  };
  return [
    ...line("Looks like harm", ({ harms }) => harms.length > 0),
    ...line("With new risk", ({ newFindings }) => newFindings.length > 0),
    ...line("With errors", ({ problems }) => problems.some(({ severity }) => severity === "error")),
  ];
}

function describeFinding({ file, line, why, evidence }: Finding): string {
  return `${file}:${line}: ${why} ${shorten(oneLine(evidence), 100)}`;
}

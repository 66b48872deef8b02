import { existsSync } from "node:fs";
import { posix, resolve } from "node:path";
import { unescape } from "node:querystring";
import { bundledFiles } from "../skills/files";
import type { SkillDocument, SkillFile } from "../skills/skill";
import { codeLines } from "../system/markdown-blocks";
import { type Finding, replaceLines } from "./fix";
import { missingOutside } from "./needs";

// Markdown parsers do not say where a link is, and a fix needs its exact text.
// The first test keeps the look behind from crossing a run of spaces again at each one of them.
const LINK = /(?! )(?<=\]\(|^ {0,3}\[[^\]^]{1,200}\]: +)(?:<([^<>#?]{1,500})|([^\s()<>#?]{1,500}))/g;
const NOT_A_LOCAL_FILE = /^(?:[a-z][\w+.-]*:|[/~])|[{}$*]|\.\.\.|^[^./\\]*$/i;

/** Links from the instructions to files that are not there. */
export function deadLinks(skill: Pick<SkillFile, "realPath" | "file">, { body, bodyLine }: SkillDocument): Finding[] {
  const dead = body.split("\n").flatMap((text, position) => {
    if (!text.includes("]")) return [];
    const prose = text.replace(/`[^`]*`/g, (code) => " ".repeat(code.length));
    return [...prose.matchAll(LINK)]
      .map((match) => ({ text, position, target: (match[1] ?? match[2])!, at: match.index + (match[1] ? 1 : 0) }))
      .filter(({ target }) => !NOT_A_LOCAL_FILE.test(target) && !existsSync(resolve(skill.realPath, unescape(target))));
  });
  if (dead.length === 0) return [];

  const exampleLines = codeLines(body);
  const files = bundledFiles(skill).map(({ path }) => path);
  return dead
    .filter(({ position }) => !exampleLines.has(position))
    .map(({ text, position, target, at }) => {
      const line = bodyLine + position;
      const meant = meantFile(unescape(target), files);
      const corrected = meant && text.slice(0, at) + meant.replaceAll(" ", "%20") + text.slice(at + target.length);
      const fix = corrected ? replaceLines(`Link to ${meant}`, line, 1, corrected) : undefined;
      const message = target.startsWith("../")
        ? missingOutside(skill.realPath, target)
        : `There is no file "${target}".`;
      return { code: "dead-link", severity: "warning", line, message, fix };
    });
}

/** The one file that differs only in case or slashes, or failing that the one file with that name. */
function meantFile(target: string, files: string[]): string | undefined {
  const wanted = posix.normalize(target.replaceAll("\\", "/")).toLowerCase();
  if (wanted.startsWith("../")) return undefined;
  const named = files.filter((path) => posix.basename(path).toLowerCase() === posix.basename(wanted));
  return named.find((path) => path.toLowerCase() === wanted) ?? (named.length === 1 ? named[0] : undefined);
}

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SkillDocument, SkillFile } from "../skills/skill";
import { entriesOf } from "../system/disk";
import { codeLines } from "../system/markdown-blocks";
import { ancestors } from "../system/paths";
import type { Finding } from "./fix";

/** A file in one of the three folders that the specification gives a skill. A pattern or a placeholder is no match. */
const BUNDLED_PATH =
  /(?<=^|[\s"'])(?:\.\/|\$\{CLAUDE_SKILL_DIR\}\/|\{baseDir\}\/)?((?:scripts|references|assets)\/[\w./-]{1,200}\.[a-z]\w{0,4})(?=$|[\s"'#:])/g;
/** The line gives an example, or speaks of a file that is yet to be made or that belongs to the user's project. */
const NOT_BUNDLED =
  /\b(?:e\.g|examples?|such as|creat\w+|generat\w+|(?:write|save|add|copy)\b.{0,40} (?:to|in|as)|repo(?:sitory)?|project)\b/i;
/** A skill may run a script of the plugin or the repository that it lies in, as in `repo/.claude/skills/name`. */
const PARENTS_SEARCHED = 4;

/** Files that the instructions name in backticks as the skill's own, and that are not there. */
export function missingNamedFiles(
  { realPath }: Pick<SkillFile, "realPath">,
  { body, bodyLine }: SkillDocument,
): Finding[] {
  const named = body
    .split("\n")
    .flatMap((text, position) =>
      [...text.matchAll(/(?<!\[)`([^`]+)`/g)]
        .flatMap(([, code]) => [...code!.matchAll(BUNDLED_PATH)])
        .map(([, path]) => ({ path: path!, text, position })),
    );
  const isIn = (folders: string[], path: string): boolean => folders.some((folder) => existsSync(join(folder, path)));
  const above = ancestors(realPath).slice(0, PARENTS_SEARCHED + 1);
  const absent = named.filter(({ path, text }) => !NOT_BUNDLED.test(text) && !isIn(above, path));
  if (absent.length === 0) return [];

  const exampleLines = codeLines(body);
  const parent = dirname(realPath);
  // A file may belong to another skill that the instructions mention.
  const siblings = entriesOf(parent).flatMap(({ name }) => (body.includes(name) ? join(parent, name) : []));
  const reported = new Set<string>();
  return absent.flatMap(({ path, position }) => {
    if (exampleLines.has(position) || reported.has(path) || isIn(siblings, path)) return [];
    reported.add(path);
    const message = `The skill has no file "${path}".`;
    return { code: "missing-file", severity: "warning", line: bodyLine + position, message };
  });
}

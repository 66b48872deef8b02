import { basename } from "node:path";
import { createPatch } from "diff";
import { stringify } from "yaml";
import { applyEdit } from "../../lint/fix";
import { splitEntries } from "../../skills/header-entries";
import { MAX_SKILL_BYTES, readSkill } from "../../skills/read";
import type { Skill } from "../../skills/skill";
import { readBytes } from "../../system/disk";
import { UserError } from "../../system/errors";
import { decodeText } from "../../system/text";

/** Replaces the description's lines and no others. Writes nothing. */
export function editDescription(skill: Skill, description: string): { before: Buffer; after: Buffer; diff: string } {
  const before = readBytes(skill.file, MAX_SKILL_BYTES);
  const read = (content: Buffer): ReturnType<typeof readSkill> => readSkill(skill.name, basename(skill.file), content);
  const document = read(before);
  const lines = decodeText(before).split("\n");
  const start = (document.keyLines.get("description") ?? document.bodyLine) - 1;
  // The header's closing line is not part of the value, and neither are the comments and blank lines after it.
  const value = splitEntries(lines.slice(start, document.bodyLine - 2).join("\n"))[0]?.valueLines ?? [];
  const length = value.findLastIndex((line, index) => index === 0 || !/^#|^\s*$/.test(line)) + 1;
  const insert = stringify({ description }, { lineWidth: 0 }).trimEnd().split("\n");
  const after = applyEdit(before, { line: start + 1, remove: length, insert });

  const edited = read(after);
  if (edited.description !== description || edited.body !== document.body || edited.name !== document.name) {
    const next = `Correct the faults in its header, or paste the description in yourself.`;
    throw new UserError("cannot-edit", `The description in ${skill.file} cannot be replaced safely. ${next}`);
  }
  const diff = createPatch("SKILL.md", decodeText(before), decodeText(after), "current", "proposed", { context: 1 });
  return { before, after, diff: diff.slice(diff.indexOf("---")) };
}

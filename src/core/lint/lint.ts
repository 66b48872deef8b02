import { basename } from "node:path";
import type { Library } from "../project/library";
import { differingFiles } from "../skills/copies";
import { isCopy } from "../skills/namesakes";
import { MAX_SKILL_BYTES, readSkill } from "../skills/read";
import type { Skill, SkillDocument, SkillFile } from "../skills/skill";
import { readBytes } from "../system/disk";
import { decodeText, shorten } from "../system/text";
import type { Finding } from "./fix";
import { fixFor, type SkillText } from "./header-fixes";
import { rejectedKeys, unknownKeys } from "./keys";
import { deadLinks } from "./links";
import { missingNeeds } from "./needs";
import { missingNamedFiles } from "./named-files";
import { accidentalPlaceholders } from "./placeholders";
import { findRivals, type Rival } from "./rivals";

type Place = Pick<SkillFile, "realPath" | "file">;

const rivalsIn = new WeakMap<Library, Map<Skill, Rival>>();

/** Every problem that one file has by itself, each with its fix if it has a safe one. */
export function lintFile(
  place: Place,
  bytes: Uint8Array,
  library?: Library,
): { document: SkillDocument; findings: Finding[] } {
  const folderName = basename(place.realPath);
  const document = readSkill(folderName, basename(place.file), bytes);
  if (document.refused) return { document, findings: document.problems };
  const lines = decodeText(bytes).split("\n");
  const text: SkillText = { document, lines, folderName, isTaken: (name) => library?.get(name) !== undefined };
  const findings = [
    ...document.problems.map((problem) => ({ ...problem, fix: fixFor(problem, text) })),
    ...rejectedKeys(text),
    ...unknownKeys(document),
    ...deadLinks(place, document),
    ...missingNamedFiles(place, document),
    ...accidentalPlaceholders(place, document),
    ...missingNeeds(
      place,
      document,
      (name) => !library || library.skills.some((skill) => skill.name === name || skill.bareName === name),
    ),
  ];
  // Rewriting a line that holds bytes of an unknown encoding would lose them.
  const isLossy = ({ fix }: Finding): boolean => fix?.kind === "edit" && fix.edit.insert.join("").includes("\ufffd");
  return {
    document,
    findings: findings.map((finding) => (isLossy(finding) ? { ...finding, fix: undefined } : finding)),
  };
}

/** The problems that a skill has with the others. */
export function lintAmongOthers(library: Library, skill: Skill, { keyLines }: SkillDocument): Finding[] {
  if (skill.shadowedBy && isCopy(skill)) {
    const files = differingFiles(skill.shadowedBy, skill);
    if (files.length === 0) return [];
    const message = `This copy differs in ${shorten(files.join(", "), 200)} from the one that is served: ${skill.shadowedBy.path}`;
    return [{ code: "copies-differ", severity: "warning", line: keyLines.get("name") ?? 1, message }];
  }
  if (skill.shadowedBy) {
    const message = `A ${skill.shadowedBy.scope} skill has the same name and is served instead: ${skill.shadowedBy.path}`;
    return [{ code: "duplicate-name", severity: "warning", line: keyLines.get("name") ?? 1, message }];
  }
  if (!rivalsIn.has(library)) rivalsIn.set(library, findRivals(library.available));
  const rival = rivalsIn.get(library)!.get(skill)?.skill;
  if (!rival) return [];
  const [code, message] =
    rival.description === skill.description
      ? ["duplicate-description", `"${rival.name}" has the same description. Keep one of the two.`]
      : ["competing-description", `"${rival.name}" competes for the same requests. Say in each when to use the other.`];
  return [{ code, severity: "warning", line: keyLines.get("description") ?? 1, message }];
}

export function findingsOf(library: Library, skill: Skill): Finding[] {
  const { document, findings } = lintFile(skill, readBytes(skill.file, MAX_SKILL_BYTES), library);
  return [...findings, ...lintAmongOthers(library, skill, document)].sort((left, right) => left.line - right.line);
}

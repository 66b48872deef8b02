import { basename } from "node:path";
import type { Library } from "../library";
import { readSkill } from "../skills/read";
import type { Skill, SkillDocument, SkillFile } from "../skills/skill";
import { decodeText } from "../system/text";
import type { Finding } from "./fix";
import { fixFor, type SkillText } from "./header-fixes";
import { rejectedKeys, unknownKeys } from "./keys";
import { deadLinks } from "./links";
import { findRivals, type Rival } from "./rivals";

type Place = Pick<SkillFile, "realPath" | "file">;

const rivalsIn = new WeakMap<Library, Promise<Map<Skill, Rival>>>();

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
  ];
  // Rewriting a line that holds bytes of an unknown encoding would lose them.
  const isLossy = ({ fix }: Finding): boolean => fix?.kind === "edit" && fix.edit.insert.join("").includes("\ufffd");
  return {
    document,
    findings: findings.map((finding) => (isLossy(finding) ? { ...finding, fix: undefined } : finding)),
  };
}

/** The problems that a skill has with the others. */
export async function lintAmongOthers(library: Library, skill: Skill, { keyLines }: SkillDocument): Promise<Finding[]> {
  if (skill.shadowedBy) {
    const message = `A ${skill.shadowedBy.scope} skill has the same name and is served instead: ${skill.shadowedBy.path}`;
    return [{ code: "duplicate-name", severity: "warning", line: keyLines.get("name") ?? 1, message }];
  }
  if (!rivalsIn.has(library)) rivalsIn.set(library, findRivals(library.available));
  const rival = (await rivalsIn.get(library)!).get(skill)?.skill;
  if (!rival) return [];
  const [code, message] =
    rival.description === skill.description
      ? ["duplicate-description", `"${rival.name}" has the same description. Keep one of the two.`]
      : ["competing-description", `"${rival.name}" competes for the same requests. Say in each when to use the other.`];
  return [{ code, severity: "warning", line: keyLines.get("description") ?? 1, message }];
}

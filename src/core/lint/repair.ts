import { existsSync, readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import { writeUserFile } from "../project/user-files";
import { MAX_SKILL_BYTES } from "../skills/read";
import type { Skill } from "../skills/skill";
import { moveSwitches } from "../skills/toggles";
import { readBytes } from "../system/disk";
import { isInside } from "../system/paths";
import { applyEdit, type Finding, type Fix } from "./fix";
import { lintFile } from "./lint";

const MAX_FIXES = 100;

type Place = Pick<Skill, "realPath" | "file">;

export interface Repair {
  code: string;
  title: string;
}

/** Applies a skill's safe fixes, or just those for `codes`, and says which. A plugin's skill is left alone. */
export async function repairSkill(
  project: Project,
  library: Library,
  skill: Skill,
  { codes, dryRun }: { codes?: string[]; dryRun: boolean },
): Promise<Repair[]> {
  if (skill.refused || skill.root.plugin) return [];
  const original = readBytes(skill.file, MAX_SKILL_BYTES);
  const { bytes, repairs } = repairText(skill, original, codes, library);
  if (!dryRun && bytes !== original) await writeUserFile(project, skill.file, bytes);

  for (const { code, fix } of fixable(skill, bytes, codes, library)) {
    if (fix.kind === "rename-file" && !readdirSync(skill.realPath).includes(fix.to)) {
      if (!dryRun) renameSync(skill.file, join(skill.realPath, fix.to));
      repairs.push({ code, title: fix.title });
    } else if (fix.kind === "rename-folder" && canRename(skill, fix.to)) {
      if (!dryRun) await renameFolder(project, library, skill, join(dirname(skill.realPath), fix.to));
      repairs.push({ code, title: fix.title });
      break;
    }
  }
  if (!dryRun && repairs.length > 0) project.changed(skill.realPath);
  return repairs;
}

/** The bytes of a SKILL.md after the fixes that change its text, or just those for `codes`. Nothing is written. */
export function repairText(
  place: Place,
  original: Buffer,
  codes?: string[],
  library?: Library,
): { bytes: Buffer; repairs: Repair[] } {
  const repairs: Repair[] = [];
  // An edit moves lines, so the file is read anew after each.
  let bytes = original;
  while (repairs.length < MAX_FIXES) {
    const findings = fixable(place, bytes, codes, library);
    const next =
      findings.find(({ fix }) => fix.kind === "save-as-utf-8") ?? findings.find(({ fix }) => fix.kind === "edit");
    const changed = next && (next.fix.kind === "edit" ? applyEdit(bytes, next.fix.edit) : asUtf8(bytes));
    if (!changed || changed.equals(bytes)) break;
    bytes = changed;
    repairs.push({ code: next.code, title: next.fix.title });
  }
  return { bytes, repairs };
}

function fixable(place: Place, bytes: Buffer, codes?: string[], library?: Library): (Finding & { fix: Fix })[] {
  return lintFile(place, bytes, library).findings.filter(
    (finding): finding is Finding & { fix: Fix } =>
      // Line edits need UTF-8, so the encoding is corrected whichever fix was asked for.
      finding.fix !== undefined && (!codes || codes.includes(finding.code) || finding.fix.kind === "save-as-utf-8"),
  );
}

function asUtf8(bytes: Buffer): Buffer {
  return bytes[0] === 0xef ? bytes.subarray(3) : Buffer.from(legacyHookDecode(bytes, "utf-8"));
}

/** A folder that is reached only through a link belongs somewhere else, and keeps its name. */
function canRename({ path, realPath, root }: Skill, name: string): boolean {
  return path === realPath && isInside(root.path, dirname(path)) && !existsSync(join(dirname(realPath), name));
}

/** The skill's links and switches, in Skilldeck and in the clients, follow it to its new path. */
async function renameFolder(project: Project, library: Library, skill: Skill, target: string): Promise<void> {
  const { followRename, linksTo } = await import("../clients/follow-move");
  const links = linksTo(project, skill, library.plan.roots);
  renameSync(skill.realPath, target);
  await moveSwitches(project.host, skill.realPath, target);
  await followRename(project, skill, target, links);
}

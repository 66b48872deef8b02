import { existsSync, readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Library } from "../library";
import type { Project } from "../project";
import { MAX_SKILL_BYTES } from "../skills/read";
import type { Skill } from "../skills/skill";
import { togglesFile } from "../skills/toggles";
import { readBytes, writeAtomically } from "../system/disk";
import { isInside } from "../system/paths";
import { applyEdit, type Finding, type Fix } from "./fix";
import { lintFile } from "./lint";

const MAX_FIXES = 100;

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
  const repairs: Repair[] = [];
  const fixable = (bytes: Buffer): (Finding & { fix: Fix })[] =>
    lintFile(skill, bytes, library).findings.filter(
      (finding): finding is Finding & { fix: Fix } =>
        // Line edits need UTF-8, so the encoding is corrected whichever fix was asked for.
        finding.fix !== undefined && (!codes || codes.includes(finding.code) || finding.fix.kind === "save-as-utf-8"),
    );

  // An edit moves lines, so the file is read anew after each.
  let bytes = original;
  while (repairs.length < MAX_FIXES) {
    const findings = fixable(bytes);
    const next =
      findings.find(({ fix }) => fix.kind === "save-as-utf-8") ?? findings.find(({ fix }) => fix.kind === "edit");
    const changed = next && (next.fix.kind === "edit" ? applyEdit(bytes, next.fix.edit) : asUtf8(bytes));
    if (!changed || changed.equals(bytes)) break;
    bytes = changed;
    repairs.push({ code: next.code, title: next.fix.title });
  }
  if (!dryRun && bytes !== original) await writeAtomically(skill.file, bytes);

  for (const { code, fix } of fixable(bytes)) {
    if (fix.kind === "rename-file" && !readdirSync(skill.realPath).includes(fix.to)) {
      if (!dryRun) renameSync(skill.file, join(skill.realPath, fix.to));
      repairs.push({ code, title: fix.title });
    } else if (fix.kind === "rename-folder" && canRename(skill, fix.to)) {
      if (!dryRun) await renameFolder(project, skill, join(dirname(skill.realPath), fix.to));
      repairs.push({ code, title: fix.title });
      break;
    }
  }
  if (repairs.length > 0) project.changed(skill.realPath);
  return repairs;
}

function asUtf8(bytes: Buffer): Buffer {
  return bytes[0] === 0xef ? bytes.subarray(3) : Buffer.from(legacyHookDecode(bytes, "utf-8"));
}

/** Renaming the target of a link would leave the link dangling. */
function canRename({ path, realPath, root }: Skill, name: string): boolean {
  return path === realPath && isInside(root.path, dirname(path)) && !existsSync(join(dirname(realPath), name));
}

/** A skill that was switched off stays off under its new path. */
async function renameFolder(project: Project, { realPath }: Skill, target: string): Promise<void> {
  await togglesFile(project.host).update(({ everywhere, projects }) => {
    for (const switches of [everywhere, ...Object.values(projects)])
      if (realPath in switches) switches[target] = switches[realPath]!;
  });
  renameSync(realPath, target);
}

import { lstatSync, mkdirSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname, relative } from "node:path";
import type { Project } from "../project";
import { MAX_SKILL_BYTES } from "../skills/read";
import { readBytes, writeAtomically } from "../system/disk";
import { UserError } from "../system/errors";
import { isInside, realPath } from "../system/paths";
import { journalFile } from "./journal";
import { editSettings, refuseOutsideLink, rewriteText } from "./settings/file";
import type { Step } from "./switch-plan";

/** Returns whether anything changed, or with `dryRun` would have. */
export async function takeStep(project: Project, step: Step, dryRun: boolean): Promise<boolean> {
  if (step.kind === "settings") return editSettings(project, step.path, step.change, dryRun);
  if (step.kind === "header") await setInHeader(step.path, step.enabled, dryRun);
  else if (step.kind === "link") {
    if (!(await link(project, step.path, step.skill.realPath, dryRun))) return false;
  } else if (!dryRun) {
    await journalFile(project.host).update(({ links }) => {
      unlinkSync(step.path);
      Reflect.deleteProperty(links, step.path);
    });
  }
  if (!dryRun) project.changed(step.path);
  return true;
}

/** Relative within a project, so that the link survives a move or a clone. */
export function linkFolder({ host, folder, isHome }: Project, path: string, target: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const from = realPath(dirname(path));
  const isLocal = !isHome && isInside(folder, from) && isInside(folder, target);
  // A junction needs no special rights on Windows. Elsewhere the type is ignored.
  symlinkSync(isLocal && host.platform !== "win32" ? relative(from, target) : target, path, "junction");
}

async function link(project: Project, path: string, target: string, dryRun: boolean): Promise<boolean> {
  refuseOutsideLink(project, dirname(path));
  if (realPath(path) === target) return false;
  if (lstatSync(path, { throwIfNoEntry: false }))
    throw new UserError("exists", `${path} is something else already. Rename or remove one of the two.`);
  if (dryRun) return true;
  await journalFile(project.host).update(({ links }) => {
    linkFolder(project, path, target);
    links[path] = target;
  });
  return true;
}

async function setInHeader(file: string, enabled: boolean, dryRun: boolean): Promise<void> {
  const edited = await rewriteText(file, readBytes(file, MAX_SKILL_BYTES), (text, newline) => {
    const header = /^---[ \t]*\r?\n(?:.*\r?\n)*?(?=---[ \t]*\r?$)/m.exec(text);
    if (header?.index !== 0) throw new UserError("no-header", `${file} has no header to put the switch in.`);
    const others = header[0].replace(/^(?:disabled:|enabled: *false\b).*\r?\n/gm, "");
    return `${others}${enabled ? "" : `disabled: true${newline}`}${text.slice(header[0].length)}`;
  });
  if (!dryRun) await writeAtomically(file, edited);
}

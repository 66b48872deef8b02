import { existsSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import type { Project } from "../project/project";
import { editUserFile, readUserFile, refuseOutsideLink } from "../project/user-files";
import { editSettings, rewriteText } from "../settings/file";
import { journalFile } from "../settings/journal";
import { globalSkillRoots } from "../skills/skill-folders";
import { UserError } from "../system/errors";
import { exists, isInside, isLink, realPath } from "../system/paths";
import { releaseFromFits } from "./fit";
import type { Step } from "./switch-plan";

type LinkStep = Extract<Step, { skill: unknown }>;

/** Returns the steps that changed anything, or with `dryRun` would have. */
export async function takeSteps(project: Project, steps: Step[], dryRun: boolean): Promise<Step[]> {
  const taken: Step[] = await changeLinks(
    project,
    steps.filter((step) => "skill" in step),
    dryRun,
  );
  for (const step of steps) {
    if ("skill" in step) continue;
    if (step.kind === "header") await setInHeader(project, step.path, step.enabled, dryRun);
    else if (step.kind === "release") {
      if (!dryRun) await releaseFromFits(project, step.client, step.scope, step.subjects);
    } else if (!(await editSettings(project, step.path, step.change, dryRun))) continue;
    taken.push(step);
  }
  return taken;
}

/** Why a step cannot be taken, if it is a link whose place holds something else. */
export function obstructionOf(step: Step): string | undefined {
  const isTaken =
    step.kind === "link" && realPath(step.path) !== step.skill.realPath && exists(step.path) && !isStale(step);
  return isTaken ? `${step.path} is something else already. Rename or remove one of the two.` : undefined;
}

/** Whether the place holds a link that leads nowhere, and that led to this skill before a move or on another machine. */
function isStale({ path, skill }: LinkStep): boolean {
  return isLink(path) && !existsSync(path) && basename(readlinkSync(path)) === basename(skill.realPath);
}

/** Relative within a project and among the global skills, so that the link survives a move, a clone or a backup. */
export function linkFolder({ host, folder, isHome }: Project, path: string, target: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const from = realPath(dirname(path));
  const isGlobal = isHome || globalSkillRoots(host).some((root) => realPath(root.path) === from);
  const isLocal = [from, target].every((end) => isInside(isGlobal ? realPath(host.home) : folder, end));
  // A junction needs no special rights on Windows. Elsewhere the type is ignored.
  symlinkSync(isLocal && host.platform !== "win32" ? relative(from, target) : target, path, "junction");
}

/** All links are recorded in one write, before any is made, so that an interruption leaves none that is not on record. */
async function changeLinks(project: Project, steps: LinkStep[], dryRun: boolean): Promise<LinkStep[]> {
  for (const folder of new Set(steps.map(({ path }) => dirname(path)))) refuseOutsideLink(project, folder);
  const [obstruction] = steps.flatMap((step) => obstructionOf(step) ?? []);
  if (obstruction) throw new UserError("exists", obstruction);
  const needed = steps.filter(({ kind, path, skill }) => kind === "unlink" || realPath(path) !== skill.realPath);
  if (dryRun || needed.length === 0) return needed;
  await journalFile(project.host).update(({ links }) => {
    for (const { kind, path, skill } of needed) {
      if (kind === "link") links[path] = skill.realPath;
      else {
        unlinkSync(path);
        Reflect.deleteProperty(links, path);
      }
    }
  });
  for (const step of needed) {
    if (isStale(step)) unlinkSync(step.path);
    if (step.kind === "link") linkFolder(project, step.path, step.skill.realPath);
    project.changed(step.path);
  }
  return needed;
}

async function setInHeader(project: Project, file: string, enabled: boolean, dryRun: boolean): Promise<void> {
  const change = (bytes: Buffer | undefined): Promise<Buffer> =>
    rewriteText(file, bytes ?? Buffer.alloc(0), (text, newline) => {
      const header = /^---[ \t]*\r?\n(?:.*\r?\n)*?(?=---[ \t]*\r?$)/m.exec(text);
      if (header?.index !== 0) throw new UserError("no-header", `${file} has no header to put the switch in.`);
      const others = header[0].replace(/^(?:disabled:|enabled: *false\b).*\r?\n/gm, "");
      return `${others}${enabled ? "" : `disabled: true${newline}`}${text.slice(header[0].length)}`;
    });
  if (dryRun) await change(readUserFile(file));
  else if (await editUserFile(project, file, change)) project.changed(file);
}

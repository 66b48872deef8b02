import { basename, dirname } from "node:path";
import type { Config, ConfigLayer } from "../../core/config/config";
import { repairSkill } from "../../core/lint/repair";
import type { Library } from "../../core/project/library";
import type { Project } from "../../core/project/project";
import { statusOf } from "../../core/semantic-setup/status";
import { inspectModel } from "../../core/semantic/model";
import { routesByMeaning } from "../../core/semantic/setting";
import { isError, type Skill } from "../../core/skills/skill";
import { nextStep } from "../../core/system/next-step";
import { count } from "../../core/system/text";
import { type Check, type Finding, listed, verdictOn, WARNING, withPlace } from "./check";

export const freshnessCheck: Check = async (project, { progress }) => {
  const { skills, notices } = await project.library({ progress });
  const roots = new Set(skills.map(({ root }) => root.path));
  const found = `Found ${count(skills.length, "skill")} in ${count(roots.size, "folder")}.`;
  const findings = notices.map(({ path, message }) => ({ subject: basename(path), message, path }));
  return {
    ok: true,
    detail: found,
    ...(notices.length > 0 && { ...WARNING, detail: `The search met ${count(notices.length, "problem")}. ${found}` }),
    ...(skills.length === 0 && {
      next: "Write a skill, or install some.",
      next_steps: [nextStep("createSkill"), nextStep("addSkills")],
    }),
    ...listed(findings, ({ path, message }) => `${path}: ${message}`),
  };
};

/** Most clients load a skill whose name or length bends the specification. `clientsCheck` fails if one does not. */
const TOLERATED = /^name-|-too-long$/;

export const specCheck: Check = async (project) => {
  const library = await project.library();
  const faulty = library.skills.filter(({ problems }) => problems.some(isError));
  if (faulty.length === 0) return { ok: true, detail: "Every skill follows the Agent Skills specification." };
  const findings = faulty.flatMap(errorsIn);
  const broken = faulty.filter((skill) => errorsIn(skill).some(({ fails }) => fails)).length;
  const others = faulty.length - broken;
  const canFix = await hasSafeFix(project, library, faulty);
  const sentences = [
    broken > 0 && `${count(broken, "skill has", "skills have")} a broken file, which clients may skip.`,
    others > 0 &&
      `${count(others, "skill breaks", "skills break")} the Agent Skills specification, which a strict client does not accept.`,
  ];
  return {
    ...verdictOn(findings),
    detail: sentences.filter(Boolean).join(" "),
    next: canFix
      ? "Skilldeck can list every problem, and repair the simple ones."
      : "Correct the lines that are listed.",
    next_steps: [nextStep("validateSkills"), ...(canFix ? [nextStep("fixSkills")] : [])],
    ...listed(findings, withPlace),
  };
};

async function hasSafeFix(project: Project, library: Library, skills: Skill[]): Promise<boolean> {
  for (const skill of skills)
    if ((await repairSkill(project, library, skill, { dryRun: true })).length > 0) return true;
  return false;
}

function errorsIn({ name, file, problems, enabled, shadowedBy }: Skill): Finding[] {
  return problems.filter(isError).map(({ code, line, message }) => {
    const fails = enabled && !shadowedBy && !TOLERATED.test(code);
    return { subject: name, message, file, line, fails };
  });
}

export const configCheck: Check = async (project) => {
  const library = await project.library();
  const { layers, problems, warnings } = library.config;
  if (problems.length > 0) {
    return {
      ok: false,
      detail: "A config file cannot be read, so no script runs.",
      next: "Correct the line that is listed.",
      ...listedInConfig(problems),
    };
  }
  const unknown = layers.flatMap((layer) => unknownSets(library, layer));
  if (unknown.length > 0) {
    return {
      ok: false,
      detail: "A config file names a set of skills that does not exist.",
      next: "Correct the set's name.",
      next_steps: [nextStep("listSets", { all: true }, "List the Sets")],
      ...listed(unknown, withPlace),
    };
  }
  if (warnings.length > 0) {
    return {
      ...WARNING,
      detail: `${count(warnings.length, "setting has", "settings have")} no effect, and may be misspelled or misplaced.`,
      next: "Correct the line that is listed.",
      ...listedInConfig(warnings),
    };
  }
  const waiting = layers.filter(
    ({ trusted, settings: { registry, gc, tools } }) => !trusted && (registry ?? gc ?? tools?.env ?? tools?.cwd),
  );
  return {
    ok: true,
    detail:
      layers.length === 0
        ? "There is no config file, so the defaults apply."
        : `Read ${count(layers.length, "config file")}.`,
    ...(waiting[0] && {
      next: `The settings that give scripts more access apply once you trust ${dirname(waiting[0].file)}.`,
      next_steps: [nextStep("trustProject")],
    }),
    ...listed(
      layers.map(({ file, trusted }) => {
        const message = trusted
          ? "It applies."
          : "It is not trusted, so it can restrict your settings but not loosen them.";
        return { subject: basename(file), message, file };
      }),
      withPlace,
    ),
  };
};

function listedInConfig(problems: Config["problems"]): ReturnType<typeof listed> {
  const findings = problems.map((problem) => ({ subject: basename(problem.file), ...problem }));
  return listed(findings, withPlace);
}

function unknownSets({ sets }: Library, { file, settings }: ConfigLayer): Finding[] {
  return [...(settings.enabledSets ?? []), ...(settings.defaultSet ? [settings.defaultSet] : [])]
    .filter((name) => !sets.has(name))
    .map((name) => ({ subject: basename(file), message: `There is no set named "${name}".`, file }));
}

export const semanticCheck: Check = async (project) => {
  const library = await project.library();
  const inspection = await inspectModel(project.host, { thorough: routesByMeaning(library.config) });
  const { state, summary } = await statusOf(library, inspection);
  if (state !== "missing" && state !== "damaged") return { ok: true, detail: summary };
  return { ...WARNING, detail: summary, next: "Restore the model.", next_steps: [nextStep("turnSemanticOn")] };
};

import { dirname } from "node:path";
import { type ConfigLayer, describeConfigProblem } from "../core/config/config";
import type { Library } from "../core/library";
import { count } from "../core/system/text";
import type { Check } from "./check";

export const freshnessCheck: Check = async (project, { progress }) => {
  const { skills, notices } = await project.library({ progress });
  const roots = new Set(skills.map(({ root }) => root.path));
  return {
    ok: true,
    detail: `${count(skills.length, "skill")} in ${count(roots.size, "folder")}, checked against the disk just now.`,
    next: skills.length === 0 ? 'Write a skill with "skilldeck new", or install some with "skilldeck add".' : undefined,
    items: notices.map(({ path, message }) => `${path}: ${message}`),
  };
};

export const specCheck: Check = async (project) => {
  const { skills } = await project.library();
  const errorsOf = skills.map(({ file, problems }) =>
    problems.filter(({ severity }) => severity === "error").map(({ line, message }) => `${file}:${line}: ${message}`),
  );
  const broken = errorsOf.filter((errors) => errors.length > 0).length;
  if (broken === 0) return { ok: true, detail: "Every skill follows the Agent Skills spec." };
  return {
    ok: false,
    detail: `${count(broken, "skill breaks", "skills break")} the Agent Skills spec. Some clients skip such a skill.`,
    next: '"skilldeck validate" lists each problem, and --fix repairs the simple ones.',
    items: errorsOf.flat(),
  };
};

export const configCheck: Check = async (project) => {
  const library = await project.library();
  const { layers, problems } = library.config;
  if (problems.length > 0) {
    return {
      ok: false,
      detail: "A config file cannot be read, so no script runs.",
      next: "Correct the line named.",
      items: problems.map(describeConfigProblem),
    };
  }
  const unknown = layers.flatMap((layer) => unknownSets(library, layer));
  if (unknown.length > 0) {
    return {
      ok: false,
      detail: "A config names a set that does not exist.",
      next: 'See "skilldeck sets --all".',
      items: unknown,
    };
  }
  const waiting = layers.filter(
    ({ trusted, settings: { registry, gc, tools } }) => !trusted && (registry ?? gc ?? tools?.env ?? tools?.cwd),
  );
  return {
    ok: true,
    detail:
      layers.length === 0 ? "No config file; the defaults apply." : `${count(layers.length, "config file")} read.`,
    next: waiting[0] && `Settings that widen access wait for "skilldeck trust" in ${dirname(waiting[0].file)}.`,
    items: layers.map(({ file, trusted }) => (trusted ? file : `${file} (not trusted, so it only narrows)`)),
  };
};

function unknownSets({ sets }: Library, { file, settings }: ConfigLayer): string[] {
  return [...(settings.enabledSets ?? []), ...(settings.defaultSet ? [settings.defaultSet] : [])]
    .filter((name) => !sets.has(name))
    .map((name) => `${file}: "${name}"`);
}

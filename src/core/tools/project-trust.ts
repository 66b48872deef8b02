import type { ConfigLayer } from "../config/config";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import { displayPath } from "../system/paths";
import { oneLine } from "../system/text";
import { isLeftOut, MAX_BOUND_ENTRIES } from "./content";
import type { ProjectVenv } from "./project-venv";
import { walkSkill } from "./walk";

/** The keys that can do more than narrow, and what each does once it is trusted. */
const POWERS = {
  tools: "decides which scripts run, where, with which interpreter and with which of your variables",
  agents: "runs approved tools with its own arguments",
  dirs: "reads skills from these folders",
  registry: "moves the ledger, caches and reports",
  gc: "deletes old ledger records and reports",
  evals: "says where and how skills are tested",
} as const;

interface OutsideLink {
  link: string;
  target: string;
}

/** Those that lead to a skill, and those inside one. */
export function outsideLinks(project: Project, { notices, plan, skills, config }: Library): OutsideLink[] {
  // A folder in `dirs` is trusted with the config that names it, and must lapse with it.
  const added = new Set(plan.roots.flatMap(({ path, added }) => (added ? path : [])));
  const links = notices.flatMap(({ path, target }) => (target && !added.has(path) ? { link: path, target } : []));
  const registry = project.registry(config);
  for (const skill of skills.filter(({ scope }) => scope === "workspace")) {
    let entries = 0;
    const walk = walkSkill(
      skill,
      plan,
      (path, entry) => ++entries > MAX_BOUND_ENTRIES || isLeftOut(skill, path, entry, registry),
    );
    for (const entry of walk)
      if (entry.kind === "link" && !entry.followed) links.push({ link: entry.link, target: entry.real });
  }
  return links;
}

export function describeTrust(
  { folder, host }: Project,
  layers: ConfigLayer[],
  links: OutsideLink[],
  venvs: ProjectVenv[],
): string {
  const shown = (path: string): string => oneLine(displayPath(path, folder, host.home));
  const powersOf = ({ settings }: ConfigLayer): string[] =>
    Object.entries(POWERS).flatMap(([key, effect]) => {
      const value = settings[key as keyof typeof POWERS];
      return value === undefined ? [] : `  "${key}" ${effect}: ${JSON.stringify(value)}`;
    });
  return [
    ...layers.flatMap((layer) => [`${shown(layer.file)} will apply in full.`, ...powersOf(layer)]),
    ...venvs.map(
      (venv) => `Python scripts will run with ${shown(venv.python)}, and so with all that is installed there.`,
    ),
    ...links.map(({ link, target }) => `${shown(link)} will be followed to ${shown(target)}.`),
    "A change to a file, or to where a link leads, ends its trust.",
  ].join("\n");
}

import * as z from "zod";
import { type ConfigLayer, describeConfigProblem } from "../core/config/config";
import { trustFile } from "../core/config/trust";
import type { Library } from "../core/library";
import type { Project } from "../core/project";
import { projectFolders } from "../core/skills/roots";
import { requireConsent } from "../core/system/caller";
import { UserError } from "../core/system/errors";
import { displayPath, isInside } from "../core/system/paths";
import { oneLine } from "../core/system/text";
import { isLeftOut, MAX_BOUND_ENTRIES } from "../core/tools/content";
import { walkSkill } from "../core/tools/walk";
import { defineOperation } from "./operation";

/** The keys that can do more than narrow, and what each does once it is trusted. */
const POWERS = {
  tools: "decides which scripts run, where, and with which of your variables",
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

const dryRunInput = z.object({ dryRun: z.boolean().default(false) });

/** Binds the project's config files and outside links as they stand. Returns those that were not trusted before. */
export const trustProject = defineOperation(dryRunInput, async (project, { dryRun }, caller) => {
  if (project.options.restricted) throw new UserError("restricted", "Trust the workspace in VS Code first.", 2);
  const library = await project.library();
  const { layers, problems } = project.config();
  if (problems[0]) {
    throw new UserError(
      "invalid-config",
      `Nothing was trusted. Fix this first: ${describeConfigProblem(problems[0])}`,
      2,
    );
  }
  const untrusted = layers.filter(({ trusted }) => !trusted);
  const links = outsideLinks(project, library);
  if (!dryRun && untrusted.length + links.length > 0) {
    const detail = describeTrust(project, untrusted, links);
    await requireConsent(caller, { title: `Trust "${project.name}"?`, detail, action: "Trust" });
    const store = trustFile(project.host);
    await store.update((trust) => {
      for (const { file, digest } of untrusted) trust.configs[file] = digest;
      for (const { link, target } of links) trust.links[link] = target;
    });
    project.changed(store.path);
  }
  return { configs: untrusted.map(({ file }) => file), links, dry_run: dryRun };
});

/** Returns what was trusted until now. */
export const revokeTrust = defineOperation(dryRunInput, async (project, { dryRun }) => {
  const store = trustFile(project.host);
  const { layers, trust } = project.config();
  const top = projectFolders(project.folder, project.host).at(-1)!;
  const configs = layers.map(({ file }) => file).filter((file) => file in trust.configs);
  const links = Object.entries(trust.links).flatMap(([link, target]) => (isInside(top, link) ? { link, target } : []));
  if (!dryRun && configs.length + links.length > 0) {
    await store.update((stored) => {
      for (const file of configs) Reflect.deleteProperty(stored.configs, file);
      for (const { link } of links) Reflect.deleteProperty(stored.links, link);
    });
    project.changed(store.path);
  }
  return { configs, links, dry_run: dryRun };
});

/** Those that lead to a skill, and those inside one. */
function outsideLinks(project: Project, { notices, plan, skills, config }: Library): OutsideLink[] {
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

function describeTrust({ folder, host }: Project, layers: ConfigLayer[], links: OutsideLink[]): string {
  const shown = (path: string): string => oneLine(displayPath(path, folder, host.home));
  const powersOf = ({ settings }: ConfigLayer): string[] =>
    Object.entries(POWERS).flatMap(([key, effect]) => {
      const value = settings[key as keyof typeof POWERS];
      return value === undefined ? [] : `  "${key}" ${effect}: ${JSON.stringify(value)}`;
    });
  return [
    ...layers.flatMap((layer) => [`${shown(layer.file)} will apply in full.`, ...powersOf(layer)]),
    ...links.map(({ link, target }) => `${shown(link)} will be followed to ${shown(target)}.`),
    "A change to a file, or to where a link leads, ends its trust.",
  ].join("\n");
}

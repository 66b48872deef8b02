/** Works out what to install for a skill, and asks. Only a person's own request leads here. */
import type { Library } from "../../project/library";
import type { Project } from "../../project/project";
import type { Skill } from "../../skills/skill";
import { type Caller, isModel, type Question, requireConsent } from "../../system/caller";
import { UserError } from "../../system/errors";
import type { Host } from "../../system/host";
import { displayPath } from "../../system/paths";
import { count, oneLine, shorten } from "../../system/text";
import { refuseInRestrictedMode } from "../../tools/standing";
import type { Tool } from "../../tools/tool";
import { environmentFolder, readyEnvironment } from "./environment";
import { indexesOf, install, installerFor, type Install } from "./install";
import { isRequirement, type Manifest, manifestOf, normalizedName } from "./manifest";
import { needsOf, type ToolNeeds } from "./needs";

export interface SetupOptions {
  /** More packages, which the person names. */
  packages?: string[];
  /** Lets packages run their own code while they are installed. */
  installScripts?: boolean;
  dryRun?: boolean;
}

export interface PlannedEnvironment {
  ecosystem: Manifest["ecosystem"];
  /** The file that declares the packages. It is empty if they were found by reading the scripts. */
  source: string;
  /** The versions of Python that it accepts. uv picks one that is installed, and downloads none. */
  python?: string;
  packages: string[];
  /** The skill's lock file, which fixes their versions. */
  lock?: string;
  /** Every place that packages may come from, other than PyPI and npm's registry. */
  indexes: string[];
  left_out: string[];
  folder: string;
}

export interface Setup {
  skill: string;
  /** Those that were built, or in a dry run would be. It is empty if nothing had to be installed. */
  environments: PlannedEnvironment[];
  /** The modules that are lacking afterwards, or in a dry run those for which no package is known. */
  lacks: string[];
  /** Programs that the scripts may start, and that are not on PATH. Skilldeck installs none. */
  programs: string[];
}

interface Wanted {
  skill: Skill;
  tools: readonly Tool[];
  /** A declared environment is not built while the scripts can start without it. */
  onlyIfLacking?: boolean;
}

/** What one environment would hold, and whether any script that uses it lacks a package. */
type Group = Install & { lacks: boolean };

export async function setUp(
  project: Project,
  library: Library,
  { skill, tools, onlyIfLacking }: Wanted,
  { packages: added = [], installScripts = false, dryRun = false }: SetupOptions,
  caller: Caller,
): Promise<Setup> {
  refuseInRestrictedMode(project);
  if (isModel(caller)) throw new UserError("not-for-models", "Only the user can install a skill's packages.", 2);
  const { host } = project;
  const needs = await needsOf(project, library, skill, tools);
  const groups = await groupByEnvironment(host, needs, added, installScripts);
  if (added.length > 0) checkAddedPackages(added, groups);
  const isDue = ({ manifest }: Group): boolean =>
    added.length > 0 ||
    (manifest.source !== "" && (installScripts || !readyEnvironment(host, skill.realPath, manifest)));
  const due = groups.filter((group) => group.lacks || (!onlyIfLacking && isDue(group)));
  for (const { manifest } of due) if (manifest.problem) throw new UserError("invalid-file", manifest.problem);
  // A script may lack nothing but the right version of Python.
  const installs = due.filter(({ packages, lacks, manifest }) => packages.length > 0 || (lacks && manifest.python));
  const environments = await Promise.all(installs.map((next) => plannedEnvironment(host, next)));
  const programs = [...new Set(needs.flatMap((need) => need.programs))];
  if (dryRun || installs.length === 0) {
    const lacks = needs.flatMap(({ interpreter, unnamed }) =>
      interpreter?.manifest?.source && installs.length > 0 ? [] : unnamed,
    );
    return { skill: skill.name, environments, lacks: [...new Set(lacks)], programs };
  }
  for (const { manifest } of installs) installerFor(host, manifest.ecosystem);
  await requireConsent(caller, setupQuestion(project, skill, environments, installScripts));
  for (const next of installs) await install(project, skill, next, caller);
  project.changed(installs[0]!.folder);
  const after = await needsOf(project, library, skill, tools);
  return { skill: skill.name, environments, lacks: [...new Set(after.flatMap(({ lacks }) => lacks))], programs };
}

/** Every package and every index is listed, however many there are, since each is something that the person agrees to. */
export function describeEnvironment(environment: PlannedEnvironment): string[] {
  const { ecosystem, source, python, packages, lock, indexes, left_out } = environment;
  const list = (entries: string[]): string =>
    entries.map((entry) => oneLine(entry.replace(/\s+--hash.*/, ""))).join(", ");
  const kind = ecosystem === "python" ? "Python" : "npm";
  const purpose = source ? `for ${oneLine(source)}` : "that its scripts import";
  return [
    `${kind} packages ${purpose}: ${list(packages) || "none"}${python ? `, with Python ${python}` : ""}`,
    ...(lock ? [`  At the versions in ${oneLine(lock)}`] : []),
    ...(indexes.length > 0 ? [`  Not from the default index: ${list(indexes)}`] : []),
    ...(left_out.length > 0 ? [`  Left out, since they are not packages from an index: ${list(left_out)}`] : []),
  ];
}

async function groupByEnvironment(
  host: Host,
  needs: readonly ToolNeeds[],
  added: string[],
  installScripts: boolean,
): Promise<Group[]> {
  const groups = new Map<string, Group>();
  for (const { tool, interpreter, lacks, packages: imported } of needs) {
    // A shell script has no imports to read, and gets whatever the skill declares.
    const manifests = interpreter?.manifest
      ? [interpreter.manifest]
      : [await manifestOf(tool, "python"), await manifestOf(tool, "node")].filter(({ source }) => source);
    for (const manifest of manifests) {
      const folder = environmentFolder(host, tool.folder, manifest);
      const known = groups.get(folder);
      const declared = new Set([...manifest.packages, ...manifest.leftOut].map(normalizedName));
      const undeclared = [...imported, ...added].filter((entry) => !declared.has(normalizedName(entry)));
      const packages = [...new Set([...(known ?? manifest).packages, ...undeclared])];
      groups.set(folder, { manifest, folder, packages, installScripts, lacks: known?.lacks || lacks.length > 0 });
    }
  }
  return [...groups.values()];
}

function checkAddedPackages(added: readonly string[], groups: readonly Group[]): void {
  const [ecosystem, other] = new Set(groups.map(({ manifest }) => manifest.ecosystem));
  if (!ecosystem || other) {
    const message = "To add packages, name one Python or JavaScript tool, so that it is clear which kind they are.";
    throw new UserError("which-tool", message);
  }
  const wrong = added.find((entry) => !isRequirement(entry, ecosystem));
  if (wrong !== undefined) throw new UserError("bad-package", `"${shorten(wrong, 100)}" is not the name of a package.`);
}

async function plannedEnvironment(host: Host, { manifest, packages, folder }: Install): Promise<PlannedEnvironment> {
  const { ecosystem, source, python, lock, leftOut } = manifest;
  const indexes = await indexesOf(host, manifest, packages);
  return { ecosystem, source, python, packages, lock: lock?.source, indexes, left_out: leftOut, folder };
}

function setupQuestion(
  { host }: Project,
  skill: Skill,
  environments: PlannedEnvironment[],
  installScripts: boolean,
): Question {
  const total = new Set(environments.flatMap(({ packages }) => packages)).size;
  const detail = [
    `For ${oneLine(displayPath(skill.realPath, undefined, host.home))}:`,
    ...environments.flatMap(describeEnvironment),
    "",
    "These and what they depend on go into Skilldeck's own folder. The skill and the project do not change.",
    installScripts
      ? "The packages' own install scripts will run, with all of your rights."
      : "No package's install script will run.",
  ];
  return {
    title: `Set up "${skill.name}" with ${count(total, "package")}?`,
    detail: detail.join("\n"),
    action: "Install",
  };
}

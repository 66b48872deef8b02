/** Works out what to install for a skill, and asks. Only a person's own request leads here. */
import type { Library } from "../../project/library";
import type { Project } from "../../project/project";
import type { Skill } from "../../skills/skill";
import { type Caller, isModel, type Question, requireConsent } from "../../system/caller";
import { UserError } from "../../system/errors";
import { displayPath } from "../../system/paths";
import { count, oneLine, shorten } from "../../system/text";
import type { Tool } from "../../tools/tool";
import { environmentFolder, readyEnvironment } from "./environment";
import { indexesOf, install, installerFor, type Install } from "./install";
import { isRequirement, type Manifest, manifestOf, normalizedName } from "./manifest";
import { needsOf } from "./needs";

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

/** With `onlyIfLacking`, a declared environment is not built while the scripts can start without it. */
export async function setUp(
  project: Project,
  library: Library,
  { skill, tools, onlyIfLacking }: { skill: Skill; tools: readonly Tool[]; onlyIfLacking?: boolean },
  { packages: added = [], installScripts = false, dryRun = false }: SetupOptions,
  caller: Caller,
): Promise<Setup> {
  if (project.options.restricted) throw new UserError("restricted", "Trust the workspace in VS Code first.", 2);
  if (isModel(caller)) throw new UserError("not-for-models", "Only the user can install a skill's packages.", 2);
  const { host } = project;
  const needs = await needsOf(project, library, skill, tools);
  const groups = new Map<string, Install & { lacks: boolean }>();
  for (const { tool, interpreter, lacks, packages } of needs) {
    // A shell script has no imports to read, and gets whatever the skill declares.
    const manifests = interpreter?.manifest
      ? [interpreter.manifest]
      : [await manifestOf(tool, "python"), await manifestOf(tool, "node")].filter(({ source }) => source);
    for (const manifest of manifests) {
      const folder = environmentFolder(host, skill.realPath, manifest);
      const group = groups.get(folder) ?? {
        manifest,
        folder,
        packages: [...manifest.packages],
        installScripts,
        lacks: false,
      };
      groups.set(folder, group);
      group.packages.push(...packages, ...added);
      group.lacks ||= lacks.length > 0;
    }
  }
  if (added.length > 0 && new Set([...groups.values()].map(({ manifest }) => manifest.ecosystem)).size !== 1)
    throw new UserError(
      "which-tool",
      "To add packages, name one Python or JavaScript tool, so that it is clear which kind they are.",
    );

  const installs = [...groups.values()].filter((group) => {
    const { manifest } = group;
    const isDue =
      !onlyIfLacking &&
      (added.length > 0 ||
        (manifest.source !== "" && (installScripts || !readyEnvironment(host, skill.realPath, manifest))));
    if (!group.lacks && !isDue) return false;
    if (manifest.problem) throw new UserError("invalid-file", manifest.problem);
    const wrong = added.find((entry) => !isRequirement(entry, manifest.ecosystem));
    if (wrong !== undefined)
      throw new UserError("bad-package", `"${shorten(wrong, 100)}" is not the name of a package.`);
    const declared = new Set([...manifest.packages, ...manifest.leftOut].map(normalizedName));
    group.packages = [
      ...new Set([...manifest.packages, ...group.packages.filter((entry) => !declared.has(normalizedName(entry)))]),
    ];
    return group.packages.length > 0 || (group.lacks && manifest.python !== undefined);
  });
  const environments = await Promise.all(
    installs.map(async ({ manifest, packages, folder }): Promise<PlannedEnvironment> => {
      const { ecosystem, source, python, leftOut } = manifest;
      return {
        ecosystem,
        source,
        python,
        packages,
        indexes: await indexesOf(host, manifest, packages),
        left_out: leftOut,
        folder,
      };
    }),
  );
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
export function describeEnvironment({
  ecosystem,
  source,
  python,
  packages,
  indexes,
  left_out,
}: PlannedEnvironment): string[] {
  const list = (entries: string[]): string =>
    entries.map((entry) => oneLine(entry.replace(/\s+--hash.*/, ""))).join(", ");
  return [
    `${ecosystem === "python" ? "Python" : "npm"} packages${source ? ` for ${oneLine(source)}` : " that its scripts import"}: ${list(packages) || "none"}${python ? `, with Python ${python}` : ""}`,
    ...(indexes.length > 0 ? [`  Not from the default index: ${list(indexes)}`] : []),
    ...(left_out.length > 0 ? [`  Left out, since they are not packages from an index: ${list(left_out)}`] : []),
  ];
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

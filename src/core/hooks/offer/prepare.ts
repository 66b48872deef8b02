import { join } from "node:path";
import { fitsFile } from "../../clients/fit";
import { OWN_SKILL_NAME } from "../../skills/skill";
import { ClientSetup } from "../../clients/setup";
import { ClientStanding } from "../../clients/standing";
import { PROJECT_CONFIG_NAMES, userConfigFile } from "../../config/config";
import { customSetsFile } from "../../config/sets";
import { trustFile } from "../../config/trust";
import { examplesFile } from "../../examples/store";
import { findClient } from "../../known-clients/choose";
import { Project } from "../../project/project";
import { saveLastIndex } from "../../routing/last-index";
import { togglesFile } from "../../skills/toggles";
import { VERSION } from "../../system/host";
import { ancestors } from "../../system/paths";
import { oneLine } from "../../system/text";
import { removeScratch, writeScratch } from "../scratch";
import { hookSettings } from "../settings";
import { NAME_SEPARATOR, type Place, type Snapshot, snapshotFiles, stampFor, type Stamps } from "./snapshot";

/** Up to this many skills, a hook has the time to check every SKILL.md for a change. */
const MAX_CHECKED_SKILLS = 1000;

/** Brings the index up to date, and saves the snapshot from which a client's prompts in one folder are answered. */
export async function prepareOffers(place: Place): Promise<void> {
  const files = snapshotFiles(place);
  try {
    writeScratch(files.snapshot, await takeSnapshot(place, files.index));
  } finally {
    removeScratch(files.refreshing);
  }
}

async function takeSnapshot({ host, clientId, folder }: Place, indexFile: string): Promise<Snapshot> {
  const project = new Project(host, folder);
  const client = findClient(clientId);
  const setup = new ClientSetup(client, project);
  // These are stamped before they are used, so that a change in between makes the snapshot stale and not wrong.
  const binding = stampsOf([
    userConfigFile(host),
    ...ancestors(project.folder).flatMap((above) => PROJECT_CONFIG_NAMES.map((name) => join(above, name))),
    ...[togglesFile, trustFile, customSetsFile, fitsFile].map((open) => open(host).path),
    ...setup.settingsFiles("global"),
    ...setup.settingsFiles("workspace"),
  ]);
  const advisory = stampsOf([examplesFile(host).path]);
  const config = project.config();
  const { offers, learn } = hookSettings(config);
  const shared = { version: VERSION, made: Date.now(), learn, binding, advisory };
  const nothing = { ...shared, offers: false, isSmall: false, unlisted: "", unlistedFolders: [] };
  if (!offers) return nothing;

  const library = await project.library();
  if (library.config.problems.length > 0 || setup.problems.size > 0) return nothing;
  const standing = new ClientStanding(client, project);
  const offered = library.offered.filter(
    (skill) => !skill.onlyWhenNamed && skill.name !== OWN_SKILL_NAME && standing.of(skill) !== "off",
  );
  await saveLastIndex(library.index, offered, indexFile);
  const unlisted = standing.lacking({ skills: library.skills, plan: library.plan, offered });
  const isSmall = library.skills.length <= MAX_CHECKED_SKILLS;
  Object.assign(isSmall ? binding : advisory, stampsOf(library.plan.roots.map(({ path }) => path)));
  if (isSmall) for (const { file, stamp } of library.skills) if (stamp !== "dangling") binding[file] = stamp;
  return {
    ...shared,
    offers: true,
    isSmall,
    unlisted: ["", ...unlisted.map(({ name }) => oneLine(name)), ""].join(NAME_SEPARATOR),
    unlistedFolders: [...new Set(unlisted.map(({ root }) => root.path))],
  };
}

function stampsOf(paths: string[]): Stamps {
  return Object.fromEntries(paths.map((path) => [path, stampFor(path)]));
}

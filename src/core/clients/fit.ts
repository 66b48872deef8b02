import { join } from "node:path";
import * as z from "zod";
import type { Project } from "../project";
import type { Scope, Skill } from "../skills/skill";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";
import { compareText } from "../system/text";
import type { Usage } from "../usage/store";
import type { Forecast } from "./catalog";
import { placeServer } from "./launcher";
import type { SettingSwitch } from "./off-switch";
import { OWN_SKILL_NAME } from "./own-skill";
import { currentRuntime, register, registrationIn, targetOf, targetsOf } from "./registration";
import { differences, differenceSchema, revert } from "./settings/differences";
import { editSettings } from "./settings/file";
import type { Table } from "./settings/values";
import type { ClientView, Seen } from "./survey";
import { settingSteps } from "./switch-plan";

const fitSchema = z.object({
  client: z.string(),
  /** Null if it holds for every project. */
  project: z.string().nullable(),
  skills: z.array(z.string()),
  files: z.record(z.string(), z.array(differenceSchema)),
});
const schema = z.object({ fits: z.array(fitSchema).default(() => []) });

export type Fit = z.output<typeof fitSchema>;

export interface FitPlan {
  client: string;
  scope: Scope;
  skills: { name: string; path: string; uses: number }[];
  /** What the catalog needs afterwards. */
  needed: number;
  /** Whether it also registers the MCP server, through which the skills stay in reach. */
  registers: boolean;
  changes: Map<string, ((settings: Table) => void)[]>;
}

/** Each `budget --fit` that has not been undone, oldest first. */
export function fitsFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(stateFolder(host), "fits.json"), 1, schema);
}

export interface FitRequest {
  view: ClientView;
  offSwitch: SettingSwitch;
  catalog: Forecast;
  /** The skills that Skilldeck's own server can serve, and that may go. */
  reachable: Skill[];
  usage: Map<string, Usage>;
  everywhere: boolean;
}

/** Chooses the least used skills to switch off, and of those equally unused the longest, so that few must go. */
export function planFit({ view, offSwitch, catalog, reachable, usage, everywhere }: FitRequest): FitPlan {
  const { setup } = view;
  const { client, project, host } = setup;
  const served = new Map(reachable.map((skill) => [skill.realPath, skill]));
  const ownCounts = client.catalog?.useCounts?.(host, setup.read);
  const candidates = [...catalog.costs].flatMap(([seen, cost]) => {
    const skill = served.get(seen.found.realPath);
    const isSwitchable = !seen.found.root.plugin || client.plugins?.switchable;
    if (!skill || skill.name === OWN_SKILL_NAME || !isSwitchable) return [];
    const used = usage.get(skill.name);
    const uses = Math.max(used?.uses ?? 0, ownCounts?.get(seen.name) ?? 0);
    return [{ seen, cost, name: skill.name, path: skill.path, uses, last: used?.last ?? "" }];
  });
  candidates.sort(
    (left, right) =>
      left.uses - right.uses ||
      compareText(left.last, right.last) ||
      right.cost - left.cost ||
      compareText(left.name, right.name),
  );
  let { needed } = catalog;
  const chosen: typeof candidates = [];
  for (const candidate of candidates) {
    if (needed <= catalog.limit!) break;
    chosen.push(candidate);
    needed -= candidate.cost;
  }

  const holdsInProject =
    setup.trusted && setup.settingsFiles("workspace").length > 0 && !client.settings?.projectCaveat;
  const scope = holdsInProject && !everywhere ? "workspace" : "global";
  const switched: Seen[] = chosen.map(({ seen }) => seen);
  const changes = new Map(
    settingSteps(setup, offSwitch, switched, false, scope).map(({ path, change }) => [path, [change]]),
  );
  const isReachable = targetsOf(client, project).some(
    (target) =>
      (scope === "workspace" || target.scope === "global") &&
      ["registered", "by-hand"].includes(registrationIn(target, host).state),
  );
  const target = isReachable || chosen.length === 0 ? undefined : targetOf(client, project, "global");
  if (target) {
    const change = (settings: Table): void => register(settings, target, host, currentRuntime());
    changes.set(target.file, [...(changes.get(target.file) ?? []), change]);
  }
  const skills = chosen.map(({ name, path, uses }) => ({ name, path, uses }));
  return { client: client.id, scope, skills, needed, registers: target !== undefined, changes };
}

/** With `dryRun`, only finds out whether every file can be edited. */
export async function applyFit(project: Project, plan: FitPlan, dryRun: boolean): Promise<void> {
  if (plan.registers && !dryRun) await placeServer(project.host);
  const fit: Fit = {
    client: plan.client,
    project: plan.scope === "global" ? null : project.folder,
    skills: plan.skills.map(({ name }) => name),
    files: {},
  };
  const edit = async (): Promise<void> => {
    for (const [file, changes] of plan.changes) {
      const change = (settings: Table): void => {
        const before = structuredClone(settings);
        changes.forEach((one) => one(settings));
        fit.files[file] = differences(before, settings);
      };
      await editSettings(project, file, change, dryRun);
    }
  };
  if (dryRun) return edit();
  // A record that cannot be kept must stop the edits, and edits that fail halfway must still be on record.
  const store = fitsFile(project.host);
  store.read();
  try {
    await edit();
  } finally {
    await store.update(({ fits }) => fits.push(fit));
  }
}

/** Takes back, newest first, the fits that `applies` picks. Returns them. */
export async function undoFits(project: Project, applies: (fit: Fit) => boolean, dryRun: boolean): Promise<Fit[]> {
  const undo = async (value: { fits: Fit[] }): Promise<Fit[]> => {
    const undone = value.fits.filter(applies).reverse();
    for (const { files } of undone) {
      for (const [file, made] of Object.entries(files))
        await editSettings(project, file, (settings) => revert(settings, made), dryRun);
    }
    value.fits = value.fits.filter((fit) => !applies(fit));
    return undone;
  };
  const store = fitsFile(project.host);
  const preview = store.read();
  return dryRun || !preview.fits.some(applies) ? undo(preview) : store.update(undo);
}

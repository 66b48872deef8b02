/** Chooses the skills that a fit moves out of a client's catalog, and writes their switches. */
import type { Project } from "../project/project";
import { differences } from "../settings/differences";
import { editSettings } from "../settings/file";
import type { Table } from "../settings/values";
import { isCopy, qualifiedName } from "../skills/namesakes";
import { OWN_SKILL_NAME, type Skill } from "../skills/skill";
import type { Scope } from "../system/host";
import { compareText } from "../system/text";
import { isCounted, type UsageCounts } from "../usage/store";
import { type Forecast, nameOnlyCost } from "./catalog";
import { type Fit, fitsFile } from "./fit";
import { placeServer } from "./launcher";
import type { SettingSwitch } from "./off-switch";
import { currentRuntime, register, registrationIn, targetOf, targetsOf } from "./registration";
import { settingSteps } from "./switch-plan";
import type { ClientView, Seen } from "./view";

export interface MovedSkill {
  name: string;
  path: string;
  /** With "name-only" the client still lists the name and loads the skill, and only the description goes. */
  state: "name-only" | "off";
  /** False if the user has switched it off in Skilldeck. Such skills go first, and Skilldeck does not offer them. */
  enabled: boolean;
  /** It means nothing unless `counted`. */
  uses: number;
  counted: boolean;
  /** An ISO time. */
  last_used: string | null;
  /** The room that moving it frees, in the catalog's unit. */
  saves: number;
}

export interface FitPlan {
  client: string;
  scope: Scope;
  /** In the order in which they were chosen. */
  skills: MovedSkill[];
  /** What the catalog needs afterwards. */
  needed: number;
  /** Whether it also registers the MCP server, through which the skills stay in reach. */
  registers: boolean;
  changes: Map<string, ((settings: Table) => void)[]>;
}

export interface FitRequest {
  view: ClientView;
  offSwitch: SettingSwitch;
  catalog: Forecast;
  /** The skills that may go: those that Skilldeck can offer in the client's place, and those that are switched off. */
  movable: Set<Skill>;
  usage: UsageCounts;
  everywhere: boolean;
}

interface Candidate extends Omit<MovedSkill, "state" | "saves"> {
  /** A client that lists every copy of a skill has several entries for it. */
  entries: Seen[];
  cost: number;
}

export function planFit(request: FitRequest): FitPlan {
  const { view, offSwitch, everywhere } = request;
  const { setup } = view;
  const { client, project, host } = setup;
  const { chosen, needed } = choose(candidatesOf(request), request);

  const holdsInProject =
    setup.trusted && setup.settingsFiles("workspace").length > 0 && !client.settings?.projectCaveat;
  const scope = holdsInProject && !everywhere ? "workspace" : "global";
  const changes: FitPlan["changes"] = new Map();
  const addChange = (file: string, change: (settings: Table) => void): void =>
    void changes.set(file, [...(changes.get(file) ?? []), change]);
  for (const wanted of ["off", "name-only"] as const) {
    const switched = [...chosen].flatMap(([{ entries }, { state }]) => (state === wanted ? entries : []));
    for (const { path, change } of settingSteps(setup, offSwitch, switched, wanted, scope)) addChange(path, change);
  }

  const skills = [...chosen].map(([{ entries, cost, ...skill }, move]) => ({ ...skill, ...move }));

  const isReachable = targetsOf(client, project).some(
    (target) =>
      (scope === "workspace" || target.scope === "global") &&
      ["registered", "by-hand"].includes(registrationIn(target, host).state),
  );
  const target = isReachable || skills.length === 0 ? undefined : targetOf(client, project, "global");
  if (target) addChange(target.file, (settings) => register(settings, target, host, currentRuntime()));
  return { client: client.id, scope, skills, needed, registers: target !== undefined, changes };
}

/**
 * Records what each edit will change before it makes any, so that an undo finds a fit that was interrupted. With
 * `dryRun`, it only finds out whether every file can be edited.
 */
export async function applyFit(project: Project, plan: FitPlan, dryRun: boolean): Promise<void> {
  const fit: Fit = {
    client: plan.client,
    project: plan.scope === "global" ? null : project.folder,
    skills: plan.skills.map(({ name }) => name),
    files: {},
  };
  const edit = async (isPreview: boolean): Promise<void> => {
    for (const [file, changes] of plan.changes) {
      const change = (settings: Table): void => {
        const before = structuredClone(settings);
        changes.forEach((one) => one(settings));
        fit.files[file] = differences(before, settings);
      };
      await editSettings(project, file, change, isPreview);
    }
  };
  await edit(true);
  if (dryRun) return;
  if (plan.registers) await placeServer(project.host);
  await fitsFile(project.host).update(({ fits }) => fits.push(fit));
  await edit(false);
}

/** The skills that are switched off come first, then the least used, and of those the longest, so that few must go. */
function candidatesOf({ view, catalog, movable, usage }: FitRequest): Candidate[] {
  const { client, host, read } = view.setup;
  const ownCounts = client.catalog?.useCounts?.(host, read) ?? new Map<string, number>();
  const candidates = new Map<Skill, Candidate>();
  for (const [seen, cost] of catalog.costs) {
    const skill = seen.skill && isCopy(seen.skill) ? seen.skill.shadowedBy : seen.skill;
    const isSwitchable = !seen.found.root.plugin || client.plugins?.switchable;
    if (!skill || !movable.has(skill) || skill.name === OWN_SKILL_NAME || !isSwitchable) continue;
    const { name, path, enabled } = skill;
    const used = usage.loads.get(name) ?? usage.loads.get(qualifiedName(skill));
    const candidate = candidates.get(skill) ?? {
      name,
      path,
      enabled,
      entries: [],
      cost: 0,
      uses: Math.max(used?.uses ?? 0, ownCounts.get(seen.name) ?? 0),
      counted: used !== undefined || isCounted(usage, name) || ownCounts.size > 0,
      last_used: used?.last ?? null,
    };
    candidates.set(skill, { ...candidate, entries: [...candidate.entries, seen], cost: candidate.cost + cost });
  }
  return [...candidates.values()].sort(
    (left, right) =>
      Number(left.enabled) - Number(right.enabled) ||
      left.uses - right.uses ||
      compareText(left.last_used ?? "", right.last_used ?? "") ||
      right.cost - left.cost ||
      compareText(left.name, right.name),
  );
}

/** Where a client can list just a name, a skill that is on is switched off only if the names alone are too many. */
function choose(
  candidates: Candidate[],
  { view, offSwitch, catalog }: FitRequest,
): { chosen: Map<Candidate, Pick<MovedSkill, "state" | "saves">>; needed: number } {
  const hasNameOnly = offSwitch.shape === "states" && offSwitch.nameOnly !== undefined;
  const chosen = new Map<Candidate, Pick<MovedSkill, "state" | "saves">>();
  let { needed } = catalog;
  for (const keepsNames of hasNameOnly ? [true, false] : [false]) {
    for (const candidate of candidates) {
      if (needed <= catalog.limit!) break;
      const state = keepsNames && candidate.enabled ? "name-only" : "off";
      const left = state === "off" ? 0 : nameOnlyCost(candidate.entries, view.setup.client.catalog!);
      const saves = candidate.cost - left;
      const gain = saves - (chosen.get(candidate)?.saves ?? 0);
      if (gain <= 0) continue;
      chosen.set(candidate, { state, saves });
      needed -= gain;
    }
  }
  return { chosen, needed };
}

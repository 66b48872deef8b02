import { distance } from "fastest-levenshtein";
import type { Config } from "../config/config";
import type { SkillSets } from "../config/sets";
import { isWorthOffering } from "../routing/offer";
import type { Routed } from "../routing/ranking";
import type { SearchOptions, SkillIndex } from "../routing/skill-index";
import { languageGapNote } from "../semantic/language";
import { routesByMeaning } from "../semantic/setting";
import type { Notice } from "../skills/discover";
import { ambiguousName, isNamedIn, settleNames } from "../skills/namesakes";
import type { SearchPlan } from "../skills/roots";
import type { Skill, SkillFile, SkillSummary } from "../skills/skill";
import { UserError } from "../system/errors";
import { compareText, formatNumber, shorten } from "../system/text";

export const MAX_REQUEST_LENGTH = 200_000;

/** How many places at the head of a full ranking are filled as `route` fills them: by meaning too, and for each job. */
const LEADERS = 5;

export interface LibraryParts {
  files: SkillFile[];
  summaries: SkillSummary[];
  notices: Notice[];
  switches: Map<string, boolean>;
  config: Config;
  sets: SkillSets;
  plan: SearchPlan;
  index: SkillIndex;
}

export interface Narrowing {
  excludeSkills?: string[];
  enabledSets?: string[];
}

export interface RequestOptions extends SearchOptions {
  /** The skills to choose from, instead of all offered ones. */
  among?: Skill[];
}

export interface Ranked {
  /** Best first, with no threshold. Skills that match no word come last. */
  skills: Skill[];
  /** How sure the first one is. From 1 up, it fits. */
  confidence: number;
  /** Whether to offer the first few unasked. False for most follow-ups, such as "yes, go on", and small edits. */
  worthOffering: boolean;
  /** As in `Routed`. */
  note?: string;
}

/** A project's skills at one moment. It never changes: ask the project again for a current one. */
export class Library {
  /** Every skill, broken, shadowed and switched off ones too, in order of precedence. */
  readonly skills: Skill[];
  /** Those that are on, readable and not shadowed. */
  readonly available: Skill[];
  /** Those available that the config lets a model have. */
  readonly offered: Skill[];
  readonly notices: Notice[];
  readonly config: Config;
  readonly sets: SkillSets;
  readonly plan: SearchPlan;
  readonly index: SkillIndex;
  private readonly winners: Map<string, Skill>;
  private folders: Map<string, Skill> | undefined;

  constructor(parts: LibraryParts) {
    ({ notices: this.notices, config: this.config, sets: this.sets, plan: this.plan, index: this.index } = parts);
    const found = parts.files.map((file, position) => skillOf(file, parts.summaries[position]!, parts.switches));
    const precedence = this.config.layers.find(({ scope }) => scope === "user")?.settings.precedence ?? "global";
    this.skills = [
      ...found.filter(({ scope }) => scope === precedence),
      ...found.filter(({ scope }) => scope !== precedence),
    ];
    this.winners = settleNames(this.skills);
    this.available = this.skills.filter((skill) => skill.enabled && !skill.refused && !skill.shadowedBy);
    this.offered = this.config.layers.reduce((skills, { settings }) => this.narrow(skills, settings), this.available);
  }

  /** The skill that goes by `name`, in whatever state. */
  get(name: string): Skill | undefined {
    return this.winners.get(name);
  }

  /** For a person: takes a name, or a folder to single out a shadowed skill. Throws with the nearest names. */
  find(nameOrFolder: string): Skill {
    const skill = this.get(nameOrFolder) ?? this.inFolder(nameOrFolder);
    if (!skill) throw unknownSkill(nameOrFolder, this.skills);
    if (skill.bareName === nameOrFolder) throw ambiguousName(nameOrFolder, this.skills);
    return skill;
  }

  /** Whether `name` is installed, on and allowed by the config. */
  offers(name: string): boolean {
    const skill = this.get(name);
    return skill !== undefined && this.offered.includes(skill);
  }

  narrow(skills: Skill[], { excludeSkills = [], enabledSets = [] }: Narrowing): Skill[] {
    if (excludeSkills.length + enabledSets.length === 0) return skills;
    const excluded = new Set(excludeSkills);
    const members = new Set(enabledSets.flatMap((name) => this.sets.get(name)?.members ?? []));
    return skills.filter(
      (skill) => !isNamedIn(excluded, skill) && (enabledSets.length === 0 || isNamedIn(members, skill)),
    );
  }

  /** Ranks the offered skills, or just those `among` them. */
  async route(
    request: string,
    { top = 8, among = this.offered, examples }: RequestOptions & { top?: number } = {},
  ): Promise<Routed> {
    if (request.length > MAX_REQUEST_LENGTH) {
      const sizes = `${formatNumber(request.length)} characters; the limit is ${formatNumber(MAX_REQUEST_LENGTH)}`;
      throw new UserError("request-too-long", `The request has ${sizes}. Describe the task, and leave out the data.`);
    }
    const routed: Routed = routesByMeaning(this.config)
      ? await (await import("../semantic/route")).routeByMeaning(this.index, request, among, top, { examples })
      : { ...this.index.route(request, among, top, { examples }), mode: "words" };
    const gap = routed.matches.length === 0 && languageGapNote(request, among);
    return gap ? { ...routed, note: routed.note ? `${routed.note} ${gap}` : gap } : routed;
  }

  /**
   * Orders the offered skills, or just those `among` them, for a model to choose from. It leaves out only a skill that
   * the request turns down, and one that must be named and is not. A `limit` makes it cheaper in a large library.
   */
  async rank(
    request: string,
    { limit = Infinity, among = this.offered, examples }: RequestOptions & { limit?: number } = {},
  ): Promise<Ranked> {
    const { matches, nearest, confidence, note } = await this.route(request, { top: LEADERS, among, examples });
    const leaders = [...matches, ...nearest].map(({ skill }) => skill);
    const skills = [...new Set([...leaders, ...this.index.search(request, among, { examples }).order(limit)])].slice(
      0,
      limit,
    );
    return { skills, confidence, worthOffering: matches[0]?.named || isWorthOffering(request, confidence), note };
  }

  private inFolder(folder: string): Skill | undefined {
    this.folders ??= new Map(
      this.skills.toReversed().flatMap((skill) => [skill.path, skill.realPath].map((path) => [path, skill] as const)),
    );
    return this.folders.get(folder);
  }
}

export function unknownSkill(typed: string, skills: readonly Skill[]): UserError {
  const wanted = shorten(typed, 100);
  const lower = wanted.toLowerCase();
  const nearest = [...new Set(skills.map(({ name }) => name))]
    .map((name) => ({ name, gap: name.includes(lower) ? name.length / 100 : distance(lower, name.toLowerCase()) }))
    .sort((left, right) => left.gap - right.gap || compareText(left.name, right.name))
    .slice(0, 3);
  const hint =
    nearest.length > 0 ? `The nearest: ${nearest.map(({ name }) => name).join(", ")}.` : "There are none yet.";
  return new UserError("unknown-skill", `No skill is named "${wanted}". ${hint}`);
}

// Spelled out because spreading two objects is several times slower, which shows at 10,000 skills.
function skillOf(file: SkillFile, summary: SkillSummary, switches: Map<string, boolean>): Skill {
  return {
    root: file.root,
    path: file.path,
    realPath: file.realPath,
    file: file.file,
    stamp: file.stamp,
    name: summary.name,
    description: summary.description,
    onlyWhenNamed: summary.onlyWhenNamed,
    refused: summary.refused,
    problems: summary.problems,
    scope: file.root.scope,
    enabled: switches.get(file.realPath) ?? true,
    shadowedBy: undefined,
  };
}

import * as z from "zod";
import { id, nothing, request } from "./fields";
import type { FindingGroup, Risk } from "./audit";

export type Severity = "error" | "warning" | "info";

/** One line of the list. There can be ten thousand, so what only an opened row shows is in `SkillDetails`. */
export interface SkillRow {
  id: string;
  /** The id of its `SkillGroup`. */
  group: string;
  /** `plugin:skill` for a skill of a plugin. */
  name: string;
  description: string;
  enabled: boolean;
  errors: number;
  warnings: number;
  /** The scope of the skill of the same name that is served instead. */
  shadowedBy?: "global" | "workspace";
  /** The plugin that owns it, which makes it read-only. */
  plugin?: string;
}

/** What takes reading a skill's whole folder, and so is asked only for the rows in view. */
export interface SkillMarks {
  id: string;
  /** Why the audit thinks that it may do harm. Nearly every honest skill has no such finding. */
  harms: string[];
  /** Present if it is in several clients' folders. */
  copies?: { count: number; differ: boolean };
  verdict?: EvalVerdict;
}

export interface SkillUsage {
  /** For how many prompts a hook put it forward. */
  offered: number;
  loaded: number;
  /** An ISO time. */
  lastLoaded: string | null;
  /** The counts cover the last 30 days, and it was not loaded in them. */
  unused: boolean;
}

export interface LibraryUsage {
  /** False until a hook has seen a prompt or a transcript has been read. */
  isCounted: boolean;
  /** By the id of the row. A skill of which there is nothing to say is left out. */
  skills: Record<string, SkillUsage>;
}

export interface EvalVerdict {
  verdict: "PASS" | "FAIL" | "REGRESSION" | "NOT MEASURED";
  date: string;
  /** SKILL.md has changed since. */
  stale: boolean;
}

export interface SkillGroup {
  id: string;
  title: string;
}

/** Something wrong at a place that the host can open. */
export interface Remark {
  severity: Severity;
  message: string;
  /** Such as "SKILL.md:3". */
  where: string;
  place: string;
}

export interface LibraryOutline {
  groups: SkillGroup[];
  /** What is wrong outside any one skill: an unreadable config, a link that leads out of the project. */
  remarks: Remark[];
}

export interface SkillDetails {
  folder: string;
  /** Why no model gets this skill, or gets it only by name, although it is switched on. */
  limitation?: string;
  tokens: { catalog: number; instructions: number };
  harms: FindingGroup[];
  /** What its files can do, in one sentence. */
  abilities: string;
  /** Its further copies, with the files in which each differs from the one in `folder`. */
  copies: { folder: string; place: string; differences: { path: string; ours: string; theirs: string }[] }[];
  problems: Remark[];
  tools: { name: string; path: string; risk: Risk }[];
  files: { path: string; bytes: number; place: string }[];
}

export const skillQueries = {
  skillDetails: z.object({ skill: id }),
  skillsForTask: z.object({ request }),
  skillMarks: z.object({ skills: z.array(id) }),
  usage: nothing,
};

export interface SkillAnswers {
  skillDetails: SkillDetails;
  /** Ids, best first. */
  skillsForTask: string[];
  skillMarks: SkillMarks[];
  usage: LibraryUsage;
}

export const skillActions = {
  switchSkills: z.object({ skills: z.array(id).min(1), enabled: z.boolean(), everywhere: z.boolean().optional() }),
  openSkill: z.object({ skill: id }),
  revealSkill: z.object({ skill: id }),
  deleteSkill: z.object({ skill: id }),
  newSkill: nothing,
  browseSkills: nothing,
  installSkill: nothing,
  openPlace: z.object({ place: id }),
  compareCopies: z.object({ ours: id, theirs: id }),
  reload: nothing,
};

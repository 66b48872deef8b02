import type { Risk } from "./audit";

export type Severity = "error" | "warning" | "info";

/** One line of the list. There can be ten thousand, so what only an opened row shows is in `SkillDetails`. */
export interface SkillRow {
  id: string;
  /** The id of its `SkillGroup`. */
  group: string;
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
  risk: Risk;
  verdict?: EvalVerdict;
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
  /** From the transcripts that the user has had counted. */
  usage?: { uses: number; last: string };
  problems: Remark[];
  tools: { name: string; path: string; risk: Risk }[];
  files: { path: string; bytes: number; place: string }[];
}

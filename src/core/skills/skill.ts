import type { Scope } from "../system/host";

/** The skill that Skilldeck ships, which teaches an agent to use it. */
export const OWN_SKILL_NAME = "skilldeck";

export type Severity = "error" | "warning" | "info";

export interface Problem {
  /** Stable and kebab-case; docs/skills.md lists them. */
  code: string;
  severity: Severity;
  /** 1-based. */
  line: number;
  message: string;
}

/** A folder that is searched for skills. */
export interface SkillRoot {
  path: string;
  scope: Scope;
  /** Named by `--dirs` or a config. Such a folder may itself be a skill. */
  added?: boolean;
  /** Set where a client's plugin manager owns the folder, which makes its skills read-only. */
  plugin?: string;
  /** Whether the user has switched that plugin off, the client's files that can say so, and how to switch it on. */
  pluginSwitch?: { isOff: boolean; files: string[]; howToEnable: string };
}

/** What a walk of the roots learns about a skill without opening it. */
export interface SkillFile {
  root: SkillRoot;
  /** The folder as found under its root, which may be or pass through a link. */
  path: string;
  /** The folder with every link resolved. This is the skill's identity. */
  realPath: string;
  /** The SKILL.md inside `realPath`, spelled as it is on disk. */
  file: string;
  /** Changes whenever the file does. */
  stamp: string;
}

/** What the index keeps of a SKILL.md, so that listing needs no parsing. */
export interface SkillSummary {
  name: string;
  description: string;
  /** `disable-model-invocation`: a model gets this skill only when the request names it. */
  onlyWhenNamed: boolean;
  /** The file was refused, so there are no instructions to serve. `problems` says why. */
  refused: boolean;
  problems: Problem[];
}

export interface SkillDocument extends SkillSummary {
  /** Every header key, as far as it could be read. */
  header: Record<string, unknown>;
  /** The line of each top-level header key. */
  keyLines: Map<string, number>;
  body: string;
  /** The line of the file on which `body` starts. */
  bodyLine: number;
}

export interface Skill extends SkillFile, SkillSummary {
  scope: Scope;
  /** False if the user has switched it off in Skilldeck, or has switched its plugin off. */
  enabled: boolean;
  /** The skill of the same name that is served in place of this one. */
  shadowedBy: Skill | undefined;
  /** The same skill in other clients' folders. Only the copy that is served has this, and it shadows the others. */
  copies?: Skill[];
  /** The name in the header of a plugin's skill, set where that is not unique and `name` is therefore `plugin:skill`. */
  bareName?: string;
}

export function isError({ severity }: Problem): boolean {
  return severity === "error";
}

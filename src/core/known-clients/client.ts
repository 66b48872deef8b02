import type { Host, Scope } from "../system/host";

/** Everything that Skilldeck knows of one AI client. Each client has a file in this folder. */
export interface Client {
  id: string;
  label: string;
  /** Ids that other tools use for it. */
  aliases?: string[];
  /** The release on which the rules were observed. Without it they come from documentation or source code. */
  observedOn?: string;
  /** It is installed if this folder exists, or one of `signs`. */
  home(host: Host): string;
  signs?: { program?: string; extension?: string };
  folders?: SkillFolders;
  /** Absent where nobody knows how it reads a SKILL.md. */
  reading?: ReadingRules;
  settings?: SettingsFiles;
  trust?: TrustRule;
  offSwitch?: OffSwitch;
  /** A setting that turns all skills off when it is false. */
  masterSwitch?: string[];
  /** Where a person finds the switch, if Skilldeck cannot write it. */
  manualSwitch?: string;
  catalog?: CatalogRules;
  plugins?: PluginStore;
  mcp?: McpFiles;
  transcripts?: { folders(host: Host): string[]; file: RegExp };
}

/** The client's own setting at a path of keys, from the nearest file that has it. */
export type Setting = (...keys: string[]) => unknown;

/** Parses one of the client's files. One that is missing or broken is empty. */
export type Read = (file: string) => Record<string, unknown>;

export interface SkillFolders {
  /** Relative to a project. In both lists, the earlier folder wins a name clash. */
  project: string[];
  user(host: Host): string[];
  /** The project folder that only this client reads, if that is not the first. Links go there. */
  own?: string;
  /** The parents of those folders that the environment tells it to ignore. */
  dropped?(host: Host): string[];
  /** The parents of skills folders that it is only said to read. */
  perhaps?: string[];
  /** Folders that its settings add. A relative one starts at the project. */
  configured?(setting: Setting): unknown;
  /** Where it looks for `project`: in the project's folder, in the repository's, or in each from one to the other. */
  reach: "project" | "repository" | "upward";
  /** 1 is `skills/NAME/SKILL.md`. */
  depth: number;
  entersSkills?: boolean;
  entersDotFolders?: boolean;
  maxFolders?: number;
  /** The folder beside each skills folder whose Markdown files it treats as skills too. They lose a name clash. */
  commands?: string;
  /** Which of two skills with one name it takes: the one of that scope, both, or no telling. */
  clash: Scope | "both" | "unknown";
}

export type ValueKind = "absent" | "empty" | "text" | "number" | "boolean" | "date" | "list" | "map";

/** The lists hold the codes of skills' problems, and `linked-file` and `linked-folder` for the two kinds of link. */
export interface ReadingRules {
  skips: string[];
  /** Problems for which it reads the file as if it had no header. */
  dropsHeader?: string[];
  /** For a client that was never run: the problems known to be harmless. Any other leaves the outcome unknown. */
  tolerates?: string[];
  /** "forgiving" makes do with any header. Otherwise it wants YAML, after quoting the values that `quotes` matches. */
  yaml: "forgiving" | { quotes?: RegExp; repeatedKeys?: boolean };
  /** For a header key, the only kinds of value with which the skill loads. */
  accepts?: Record<string, ValueKind[]>;
  knownBy: "name" | "folder";
  name?: { pattern: RegExp; rule: string };
  /** Characters in a name that it turns into hyphens. */
  hyphenates?: RegExp;
  /** In UTF-16 units. */
  maxDescriptionLength?: number;
  /** What makes it load a skill and yet not offer it to the model. */
  hides?: ("disable-model-invocation" | "paths" | "no-description" | "openai.yaml")[];
}

/** Later files override earlier ones. Skilldeck writes to the last that exists, or else to the first. */
export interface SettingsFiles {
  user(host: Host): string[];
  /** Relative to a project. */
  project: string[];
  /** The project's file that is not meant for version control. Where there is one, Skilldeck writes to it. */
  personal?: string;
  /** Those of the user's files that override the project's. */
  overriding?(host: Host): string[];
  /** Why a switch in the project's files may not hold. */
  projectCaveat?: string;
}

export interface TrustRule {
  /** What the client ignores in a project that it does not trust. */
  guards: "settings" | "skills and settings";
  holds(host: Host, folder: string, read: Read): boolean;
}

export type OffSwitch =
  /** A list of names. The lists of all files add up. */
  | { shape: "names"; key: string[]; ignoresCase?: boolean }
  /** A map from name to state. The nearest file decides, and in it the last key that matches. */
  | { shape: "states"; key: string[]; on: string; off: string; hidden?: string; nameOnly?: string; wildcards?: boolean }
  /** A list of `{path, enabled}` and `{name, enabled}`. The last that matches decides. */
  | { shape: "entries"; key: string[] }
  /** `disabled: true` in the skill's own header. */
  | { shape: "header" };

export interface CatalogEntry {
  name: string;
  description: string;
  scope: Scope;
  /** Of the SKILL.md. */
  path: string;
  /** The same, from the skills folder on. */
  shortPath: string;
}

export interface CatalogRules {
  /** Tokens are UTF-8 bytes divided by four, rounded up for each entry. */
  unit: "characters" | "tokens";
  /** It measures in terminal columns, so that a Chinese, Japanese or Korean character is two. */
  countsColumns?: boolean;
  /** Undefined where there is none. */
  limit(setting: Setting, host: Host): number | undefined;
  /** One skill as the model gets it. */
  entry(skill: CatalogEntry): string;
  /** What is left of an entry when there is no room for its description, if that counts against the limit. */
  bareEntry?(skill: CatalogEntry): string;
  /** How many characters of a description it sends at most. */
  descriptionLength?(setting: Setting): number;
  /** Header keys whose text it adds to the description. */
  alsoSends?: string[];
  /** The scope that is listed first. Within a scope, skills go folder by folder unless they go `byName`. */
  first?: Scope;
  byName?: boolean;
  overflow?: "shortens-all" | "keeps-what-fits" | "stops";
  /** The room that the client's own skills take and never give up. */
  reserved?: number;
  /** Its own skills, which come first and share the room. Until it has unpacked them, their descriptions' lengths. */
  bundled?: { folder(host: Host): string; lengths: Record<string, number> };
  /** Its own count of each skill's uses, by which it decides whose description stays. */
  useCounts?(host: Host, read: Read): Map<string, number>;
  /** What a reader of the forecast should know. */
  note?(setting: Setting): string | undefined;
}

export interface PluginStore {
  layout: "installed-list" | "cache-folders";
  folder(host: Host): string;
  /** The path of keys to the setting that is false for a plugin that the user has switched off. */
  switchKey(plugin: string): string[];
  isOn(plugin: string, setting: Setting): boolean;
  /** The command that turns a plugin on, or how else to do it. */
  howToEnable(plugin: string): string;
  /** Whether the client's switch for one skill holds for a plugin's skills too. */
  switchable: boolean;
}

export interface McpFiles {
  /** Candidates, as for settings. */
  user(host: Host): string[];
  project?: string[];
  /** The scope that its bare id means, if not "global". */
  usual?: Scope;
  /** The key of the map of servers. */
  key: string;
  /** Keys that the client wants beside the command. */
  extra?: Record<string, unknown>;
  /** For a client that strips the server's environment: the key that lists the variables to pass on. */
  passedVariables?: string;
  /** "joined" has the arguments in `command` and the variables in `environment`. */
  shape?: "joined";
  /** The file's name or shape is second-hand. */
  unconfirmed?: boolean;
}

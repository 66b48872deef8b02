import type { Host } from "../system/host";

/** Everything that Skilldeck knows of one AI client. The descriptions are in `known/`. */
export interface Client {
  id: string;
  label: string;
  /** Ids that other tools use for it. */
  aliases?: string[];
  folders?: SkillFolders;
}

export interface SkillFolders {
  /** Relative to a project. Of two skills with one name, the one in the earlier folder wins. */
  project: string[];
  user(host: Host): string[];
}

import type { Project } from "../../core/project";
import type { Watcher } from "../../core/system/watcher";
import type { Action, Answers, InputOf, Query } from "../../protocol/messages";
import type { Session } from "../session";
import type { Ids, Places } from "./ids";
import type { SkillList } from "./skill-list";

/** A row of the Audit tab: one tool, or with no `tool` the rest of a skill. */
export interface AuditSubject {
  project: Project;
  skill: string;
  tool?: string;
}

/** What answering the page takes. */
export interface Sidebar {
  session: Session;
  list: SkillList;
  places: Places;
  subjects: Ids<AuditSubject>;
  catalogs: Ids<{ project: Project; client: string }>;
  /** A change to what it watches has the page ask its questions again. */
  watcher: Watcher;
}

export type Handlers = {
  [Name in Query | Action]: (
    sidebar: Sidebar,
    input: InputOf<Name>,
  ) => Name extends Query ? Answers[Name] | Promise<Answers[Name]> : unknown;
};

import type { Watcher } from "../../core/system/watcher";
import type { Action, Answers, InputOf, Query } from "../../protocol/messages";
import type { EngineSession } from "../editor";
import type { Places } from "./ids";
import type { SkillList } from "./skill-list";

/** What the handlers of every tab share. State that only one tab needs stays in that tab's file. */
export interface Sidebar extends EngineSession {
  list: SkillList;
  places: Places;
  /** A change to what it watches makes the page ask its questions again. */
  watcher: Watcher;
}

export type Handlers = {
  [Name in Query | Action]: (
    sidebar: Sidebar,
    input: InputOf<Name>,
  ) => Name extends Query ? Answers[Name] | Promise<Answers[Name]> : unknown;
};

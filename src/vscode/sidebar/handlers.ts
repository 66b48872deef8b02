import type { Action, Answers, InputOf, Query } from "../../protocol/messages";
import type { Session } from "../session";
import type { Places } from "./ids";
import type { SkillList } from "./skill-list";

/** What answering the page takes. */
export interface Sidebar {
  session: Session;
  list: SkillList;
  places: Places;
}

export type Handlers = {
  [Name in Query | Action]: (
    sidebar: Sidebar,
    input: InputOf<Name>,
  ) => Name extends Query ? Answers[Name] | Promise<Answers[Name]> : unknown;
};

/** The pages that open in the editor area. Each calls the extension host's functions that are listed for it here. */
import type { ReviewAnswer, ReviewContext, ReviewItem } from "../core/install/review";
import type { FileChange } from "../core/system/caller";
import type { Found, previewSkill, searchSources, SourceRow } from "../operations/browse/browse";
import type { ResultOf } from "../operations/operation";

export type { Found, SourceRow };

export type PanelName = "browse" | "review" | "question";

/** The texts stay in the extension host, which shows them in the editor's own diff view. */
export interface ChangedFile extends Pick<FileChange, "path" | "change"> {
  canOpen: boolean;
}

export type ReviewedSkill = Omit<ReviewItem, "changes"> & { changes: ChangedFile[] };

export type Preview = ResultOf<typeof previewSkill>;

export interface ReviewHost {
  load(): { skills: ReviewedSkill[]; context: ReviewContext };
  openChange(skill: number, file: number): void;
  answer(answer: ReviewAnswer): void;
}

export interface QuestionHost {
  load(): { title: string; detail: string; action: string; changes: ChangedFile[] };
  openChange(file: number): void;
  answer(agreed: boolean): void;
}

export interface BrowseHost {
  load(): { project: string | undefined; sources: SourceRow[] };
  search(input: { query: string; source?: string; top: number }): ResultOf<typeof searchSources>;
  preview(source: string, id: string): Preview;
  install(source: string, id: string): void;
  openInstalled(source: string, id: string): void;
  /** Fetches sources that `load` has listed. Pressing the button that names them is the user's agreement. */
  fetch(addresses: string[]): void;
  remove(address: string): void;
  /** Asks for an address. */
  add(): void;
}

/** What the extension host can call in any of these pages. */
export interface PanelPage {
  /** Answers given so far may be out of date. */
  stale(): void;
}

/** The functions as the other side has them. */
export type Asynchronous<Functions> = {
  [Name in keyof Functions]: Functions[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Result>
    : never;
};

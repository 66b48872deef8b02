import { homedir } from "node:os";
import { dirname } from "node:path";
import type { Review, ReviewAnswer, ReviewItem } from "../../core/install/review";
import type { FileChange } from "../../core/system/caller";
import { displayPath, isInside } from "../../core/system/paths";
import { count } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import type { ReviewHost } from "../../protocol/panels";
import type { Input, Result, Session } from "../session";
import { askInPanel, openChange, withoutTexts } from "./panel";

export type ReviewedOperation = "addSkills" | "updateSkills" | "undoUpdate";

const CHANGE_NAMES = { added: "added", changed: "modified", deleted: "removed" } as const;

/** Runs an operation that writes skills. Its progress notification ends when the review page opens. */
export async function runWithReview<Name extends ReviewedOperation>(
  session: Session,
  title: string,
  name: Name,
  project: ProjectRef,
  input: Input<Name>,
): Promise<Result<Name>> {
  let running: Promise<Result<Name>>;
  await session.withProgress(
    title,
    (caller) =>
      new Promise<unknown>((endProgress, fail) => {
        const review: Review = (items, context) => {
          endProgress(undefined);
          const place = isInside(project.folder, context.root) && !project.isHome ? dirname(project.folder) : undefined;
          return showReview(items, { ...context, root: displayPath(context.root, place, homedir()) });
        };
        running = session.run(name, project, { ...input, review }, caller);
        running.then(endProgress, fail);
      }),
  );
  return running!;
}

const showReview: Review = async (items, context) => {
  const changes = items.map(changesOf);
  const skills = items.map((item, position) => ({ ...item, changes: changes[position]!.map(withoutTexts) }));
  const title = `${context.action}: ${items.length === 1 ? items[0]!.name : count(items.length, "skill")}`;
  const given = await askInPanel<ReviewHost, ReviewAnswer>("review", title, (answer) => ({
    load: async () => ({ skills, context }),
    openChange(skill, file) {
      const change = changes[skill]![file]!;
      return openChange({ ...change, path: `${items[skill]!.name}/${change.path}` });
    },
    answer,
  }));
  return given ?? { names: [] };
};

function changesOf({ changes }: ReviewItem): FileChange[] {
  return changes.map(({ path, kind, text }) => ({
    path,
    change: CHANGE_NAMES[kind],
    before: text?.before ?? null,
    after: text?.after ?? null,
  }));
}

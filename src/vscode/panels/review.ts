import { homedir } from "node:os";
import { dirname } from "node:path";
import type { Review, ReviewAnswer } from "../../core/install/review";
import { displayPath, isInside } from "../../core/system/paths";
import { count } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import type { ReviewHost } from "../../protocol/panels";
import type { Input, Result, Session } from "../session";
import { askInPanel, openChange, withoutTexts } from "./panel";

export type ReviewedOperation = "addSkills" | "updateSkills" | "undoUpdate";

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
  const skills = items.map((item) => ({ ...item, changes: item.changes.map(withoutTexts) }));
  const title = `${context.action}: ${items.length === 1 ? items[0]!.name : count(items.length, "skill")}`;
  const given = await askInPanel<ReviewHost, ReviewAnswer>("review", title, (answer) => ({
    load: async () => ({ skills, context }),
    openChange(skill, file) {
      const change = items[skill]!.changes[file]!;
      return openChange({ ...change, path: `${items[skill]!.name}/${change.path}` });
    },
    answer,
  }));
  return given ?? { names: [] };
};

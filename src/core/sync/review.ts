/** The question that a person answers before a pull changes their files. */
import { join } from "node:path";
import { isNeverServed } from "../skills/files";
import type { FileChange, Question } from "../system/caller";
import type { Git } from "../system/git";
import { displayPath } from "../system/paths";
import { count, decodeText, paragraphs } from "../system/text";
import type { Merge } from "./pull";

const MAX_SHOWN_FILE_BYTES = 1024 * 1024;
const MAX_SHOWN_BYTES = 16 * 1024 * 1024;

export async function pullQuestion(merges: Merge[], remote: string, home: string): Promise<Question> {
  const changes: FileChange[] = [];
  for (const merge of merges) changes.push(...(await changesOf(merge, home)));
  const deleted = changes.filter(({ change }) => change === "removed");
  const others = changes.filter(({ change }) => change !== "removed");
  const summary = paragraphs([
    `From ${remote}.`,
    deleted.length > 0 &&
      `${count(deleted.length, "file was", "files were")} removed from the backup, and will be deleted on this machine too.`,
  ]);
  return {
    title: `Pull ${count(changes.length, "changed file")}${deleted.length > 0 ? `, and delete ${deleted.length} of them` : ""}?`,
    // A terminal shows the end of a long list, so the deletions come last there.
    detail: paragraphs([summary, [...others, ...deleted].map(({ change, path }) => `${change}: ${path}`).join("\n")]),
    action: deleted.length > 0 ? "Pull and Delete" : "Pull",
    whole: { detail: summary, changes: [...deleted, ...others] },
  };
}

async function changesOf({ comparison, files, changes }: Merge, home: string): Promise<FileChange[]> {
  const idsOf = (path: string): (string | undefined)[] =>
    [comparison.local, files].map((side) => side.get(path)?.split(" ")[1]);
  const shown = changes.filter(({ path }) => !isNeverServed(path));
  const texts = await readTexts(
    comparison.git,
    [...new Set(shown.flatMap(({ path }) => idsOf(path)))].filter((id) => id !== undefined),
  );
  return changes.map(({ path, change }) => {
    const [before = null, after = null] = idsOf(path).map((id) => (id === undefined ? "" : texts.get(id)));
    const place = displayPath(join(comparison.path, path), undefined, home);
    return { path: place, change: change === "deleted" ? "removed" : change, before, after };
  });
}

/** By object id. What is binary, too large, or not a file is left out. */
async function readTexts(git: Git, ids: string[]): Promise<Map<string, string>> {
  const lines = (list: string[]): string => list.map((id) => `${id}\n`).join("");
  let room = MAX_SHOWN_BYTES;
  const wanted = (await git.run(["cat-file", "--batch-check"], lines(ids)))
    .split("\n")
    .map((line) => line.split(" "))
    .map(([id = "", type, size]) => ({ id, type, size: Number(size) }))
    .filter(({ type, size }) => type === "blob" && size <= MAX_SHOWN_FILE_BYTES && (room -= size) >= 0);
  // With an empty format, each answer is a line break, the bytes, and another line break.
  const output = await git.bytes(["cat-file", "--batch="], lines(wanted.map(({ id }) => id)));
  const texts = new Map<string, string>();
  let offset = 0;
  for (const { id, size } of wanted) {
    const text = decodeText(output.subarray(offset + 1, offset + 1 + size));
    offset += size + 2;
    if (!text.includes("\0")) texts.set(id, text);
  }
  return texts;
}
